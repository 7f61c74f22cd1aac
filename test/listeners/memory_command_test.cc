#include <csignal>
#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "test/listeners/child_process.h"
#include "test/listeners/report_text.h"
#include "test/listeners/shell_test.h"

namespace strata::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class MemoryCommandTest : public ShellTest {
 protected:
  // Records the growing program, and returns a command that reports on it.
  std::string Report(const std::string& options) const {
    Text("test -e t.strata || STRATA=trace=t.strata $APP grow");
    return "strata report t.strata " + options;
  }
};

TEST_F(MemoryCommandTest, NamesWhatHeldTheMemoryOfAKilledProgramByDefault) {
  const Outcome outcome = Shell("exec strata run -- $APP outgrow");

  EXPECT_EQ(outcome.signal, SIGKILL);
  EXPECT_EQ(LineWith(outcome.text, "kv cache"),
            "decode > attention kv cache 7.00 MiB 73.7% 7");
  EXPECT_EQ(LineWith(outcome.text, "weights"), "load weights 2.00 MiB 21.1% 1");
  EXPECT_THAT(Text("strata report run.strata --view memory"),
              AllOf(HasSubstr("heap: grew in 7 of 9 steps"),
                    HasSubstr("not freed when the program died")));
}

TEST_F(MemoryCommandTest, GivesAProgramEachPoolWithItsOwners) {
  EXPECT_EQ(Json(Report("--view memory --format json"),
                 "[(r['pool'], r['peak_bytes'], r['live_bytes'], "
                 "r['unmatched_frees'], [(o['path'], o['tag'], o['bytes']) "
                 "for o in r['at_peak']]) for r in rows], "
                 "report['overall'][0]['peak_bytes'], "
                 "[o['path'] for o in report['paths']], len(report['tags'])"),
            "([('heap', 9961472, 0, 0, "
            "[(['decode', 'attention'], 'kv cache', 7340032), "
            "(['load'], 'weights', 2097152), "
            "(['decode', 'sample'], '=logits\\x1b[2J', 524288)])], 9961472, "
            "[['decode', 'attention'], ['decode', 'sample'], ['load']], 3)");
  EXPECT_EQ(
      Csv(Report("--view memory --format csv"),
          "[(r['peak_bytes'], r['details'].split(';')[0]) for r in rows]"),
      "[('9961472', 'at_peak=decode > attention, pool=heap, "
      "tag=kv cache, bytes=7340032, blocks=7')]");
}

TEST_F(MemoryCommandTest, GivesEmptyRowsWithoutPools) {
  Text("STRATA=trace=t.strata $APP");

  EXPECT_EQ(Json(Report("--view memory --format json"),
                 "report['view'], rows, report['owners']"),
            "('memory', [], [])");
}

TEST_F(MemoryCommandTest, ListsTheLogUpToItsLimitWithNoFormula) {
  EXPECT_EQ(Csv(Report("--view memory-log --max-events 4 --format csv"),
                "[(r['name'], r['annotation'] or r['tag'][:3]) for r in rows]"),
            "[('alloc', 'wei'), ('note', 'loaded'), ('alloc', 'kv '), "
            "('alloc', \"'=l\")]");
}

TEST_F(MemoryCommandTest, TakesTopAndRefusesWhatDoesNotApply) {
  EXPECT_THAT(Text(Report("--view memory --top 1")),
              HasSubstr("(2 smaller owners)"));
  for (const std::string option :
       {"--name a", "--sort peak", "--depth 1", "--per-thread"}) {
    EXPECT_EQ(Shell(Report("--view memory " + option)).status, 2) << option;
  }
}

TEST_F(MemoryCommandTest, TheVariableChoosesTheViewTheLogOrTheShortForm) {
  EXPECT_THAT(Text("STRATA=memory $APP grow"),
              AllOf(HasSubstr("never freed"), Not(HasSubstr("of parent"))));
  EXPECT_THAT(Text("STRATA=memory_log $APP grow"),
              AllOf(HasSubstr("loaded"), Not(HasSubstr("held at"))));
  EXPECT_THAT(Text("STRATA=tree $APP grow"),
              AllOf(HasSubstr("held at"), Not(HasSubstr("never freed"))));
}

}  // namespace
}  // namespace strata::test
