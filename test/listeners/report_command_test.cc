#include <pthread.h>

#include <cstdint>
#include <functional>
#include <limits>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "strata/report.h"
#include "strata/strata.h"
#include "test/listeners/child_process.h"
#include "test/listeners/report_text.h"
#include "test/listeners/shell_test.h"
#include "test/support/test_recording.h"

namespace strata::test {
namespace {

using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;

// Three steps of 10 ms, then a worker.
void Train(TestRecording& recording) {
  for (int i = 0; i < 3; ++i) {
    STRATA_STEP("train");
    recording.Run("load", 1 * kMs);
    {
      STRATA_SCOPE("conv");
      recording.Advance(2 * kMs);
      recording.Run("gemm", 7 * kMs);
    }
    recording.Run("tiny", 0);
  }
  STRATA_COUNTER("loss", 0.25);
  recording.Spawn([&] {
    pthread_setname_np(pthread_self(), "worker");
    recording.Run("fetch", 5 * kMs);
  });
}

void OddNames(TestRecording& recording) {
  for (const std::string name :
       {"a\"b,c", "l\nm", "\x1b[2J\x7f", "\xc2\x9b", "\xe2\x80\xae\xe2\x80\xac",
        "👍🏽", "\xff\xed\xa0", "=1+1", " +1", "-1", "@x", "\t=1"}) {
    recording.Run(name, kMs);
  }
}

class ReportCommandTest : public ShellTest {
 protected:
  void Record(const std::function<void(TestRecording&)>& work,
              const std::string& name = "t.strata") {
    TestRecording recording({.trace_path = PathOf(name)});
    work(recording);
    recording.profiler().Stop();
    live_ = recording.Snapshot();
  }

  std::string Report(const std::string& options) const {
    return Text("strata report t.strata " + options);
  }
  std::string Query(const std::string& options,
                    const std::string& expression) const {
    return Json("strata report t.strata --format json " + options, expression);
  }
  // Such as "train 3, load 3".
  std::string Counts(const std::string& options) const {
    return Query(options, "', '.join('%(name)s %(count)d' % r for r in rows)");
  }

  const EventTree& live() const { return live_; }

 private:
  EventTree live_;
};

TEST_F(ReportCommandTest, PrintsTheTableThatTheLiveTreeGave) {
  Record(Train);
  const std::string table = FormatReport(live());

  EXPECT_THAT(Report(""), HasSubstr(table.substr(0, table.find("program "))));
}

TEST_F(ReportCommandTest, GivesProgramsEveryPathWithWholeNanoseconds) {
  Record(Train);

  EXPECT_EQ(Counts(""), "'train 3, load 3, conv 3, gemm 3, tiny 3, fetch 1'");
  EXPECT_EQ(Query("",
                  "[rows[2][k] for k in 'path total_ns self_ns mean_ns "
                  "unfinished flops_per_s'.split()]"),
            "[['train', 'conv'], 27000000, 6000000, 9000000, 0, None]");
  EXPECT_EQ(
      Query(
          "",
          "report['view'], report['summary']['calls'], report['diagnostics'], "
          "report['open_scopes'], report['counters'][0]['latest']"),
      "('tree', 16, [], [], 0.25)");
  EXPECT_EQ(Csv("strata report t.strata --format csv",
                "len(rows), [rows[3][k] for k in ('path', 'total_ns', "
                "'flops_per_s')]"),
            "(6, ['train > conv > gemm', '21000000', ''])");
}

TEST_F(ReportCommandTest, GivesNullForANumberThatJsonCannotHold) {
  Record([](TestRecording&) {
    STRATA_COUNTER("sum", std::numeric_limits<double>::max());
    STRATA_COUNTER("sum", std::numeric_limits<double>::max());
  });

  EXPECT_EQ(Query("", "report['counters'][0]['mean']"), "None");
}

TEST_F(ReportCommandTest, FiltersByNameThreadStepTimeAndDepth) {
  Record(Train);

  EXPECT_EQ(Counts("--name 'c*'"), "'train 3, conv 3, gemm 3'");
  EXPECT_EQ(Counts("--view flat --name load --name '*mm'"), "'gemm 3, load 3'");
  EXPECT_EQ(Counts("--thread 'work*'"), "'fetch 1'");
  EXPECT_EQ(Counts("--thread " +
                   Query("--per-thread --name fetch", "rows[0]['thread_id']")),
            "'fetch 1'");
  EXPECT_EQ(Counts("--steps 2-3 --depth 1"), "'train 2'");
  EXPECT_EQ(Counts("--from 9.5ms --to 0.0205s --name conv --depth 2"),
            "'train 1, conv 1'");
  EXPECT_EQ(Counts("--warmup-steps 1 --name load"), "'train 2, load 2'");
}

TEST_F(ReportCommandTest, SortsSiblingsAndKeepsTheTop) {
  Record(Train);

  EXPECT_EQ(Counts("--sort name"),
            "'fetch 1, train 3, conv 3, gemm 3, load 3, tiny 3'");
  EXPECT_EQ(Counts("--top 1"), "'train 3, conv 3, gemm 3'");
  EXPECT_EQ(Counts("--view flat --sort total --top 2"), "'train 3, conv 3'");
  EXPECT_THAT(Report("--view flat --top 2"), HasSubstr("Left out 4 rows"));
}

TEST_F(ReportCommandTest, FiltersEventsBeforeItLimitsThem) {
  Record(Train);

  EXPECT_EQ(Query("--view events --name gemm --max-events 2",
                  "[(r['kind'], r['step'], r['duration_ns']) for r in rows], "
                  "len(report['diagnostics'])"),
            "([('scope', 1, 7000000), ('scope', 2, 7000000)], 1)");
}

TEST_F(ReportCommandTest, SaysWhenAFilterMatchesNothing) {
  Record(Train);

  EXPECT_THAT(Report("--name con >/dev/null"),
              HasSubstr("Nothing matches --name con"));
  EXPECT_THAT(Report("--thread idle"),
              AllOf(HasSubstr("Nothing matches"), HasSubstr("worker")));
  EXPECT_THAT(Report("--steps 9 --view events"), HasSubstr("Nothing matches"));
}

TEST_F(ReportCommandTest, ReportsEachOfSeveralFilesUnderItsProcess) {
  Record(Train);
  Record(OddNames, "u.strata");

  EXPECT_THAT(Report("u.strata"), AllOf(HasSubstr(") in t.strata\n"),
                                        HasSubstr(") in u.strata\n")));
  EXPECT_EQ(Query("u.strata",
                  "[p['calls'] for p in report['summary']['processes']], "
                  "rows[0]['file'], rows[-1]['file']"),
            "([16, 12], 't.strata', 'u.strata')");
}

TEST_F(ReportCommandTest, KeepsOddNamesInJsonOfPrintableAscii) {
  Record(OddNames);

  EXPECT_EQ(Query("", "[r['name'] for r in rows[:8]]"),
            R"(['a"b,c', 'l\nm', '\x1b[2J\x7f', '\x9b', '\u202e\u202c', )"
            R"('\U0001f44d\U0001f3fd', '\\xff\\xed\\xa0', '=1+1'])");
  EXPECT_EQ(Report("--format json | tr -d ' -~'"), "\n");
}

TEST_F(ReportCommandTest, MakesOddNamesHarmlessTextInCsv) {
  Record(OddNames);

  EXPECT_EQ(
      Csv("strata report t.strata --format csv", "[r['path'] for r in rows]"),
      R"(['a"b,c', 'l\\x0am', '\\x1b[2J\\x7f', '\\u{9b}', )"
      R"('\\u{202e}\\u{202c}', '\U0001f44d\U0001f3fd', '\\xff\\xed\\xa0', )"
      R"("'=1+1", "' +1", "'-1", "'@x", '\\x09=1'])");
}

TEST_F(ReportCommandTest, PrintsTheSameUnderADecimalCommaLocale) {
  Record(Train);
  const std::string german = "LOCPATH=$PWD LC_ALL=comma ";
  ASSERT_EQ(Text("localedef -i de_DE -f ISO-8859-1 ./comma && " + german +
                 "locale decimal_point"),
            ",\n");

  for (const char* format : {"text", "json", "csv"}) {
    const std::string command =
        std::string("strata report t.strata --to 0.025s --format ") + format;
    EXPECT_EQ(Text(german + command), Text(command));
  }
}

void Descend(int levels) {
  STRATA_SCOPE("f");
  if (levels > 1) Descend(levels - 1);
}

TEST_F(ReportCommandTest, LeavesOutOnlyThePathsPastTheLimit) {
  Record([](TestRecording&) { Descend(1002); });

  EXPECT_EQ(Query("",
                  "len(rows[999]['path']), rows[1000]['path'], "
                  "rows[-1]['depth'], len(report['diagnostics'])"),
            "(1000, None, 1002, 1)");
}

TEST_F(ReportCommandTest, ShowsTheScopesOpenAtDeathAndWarnsOnStderr) {
  Shell("STRATA=trace=t.strata $APP crash");

  EXPECT_THAT(Report("2>/dev/null | sed -n '/^Open when/,$p'"),
              HasSubstr("└─ doomed"));
  EXPECT_THAT(Report(">/dev/null"), HasSubstr("strata: t.strata: "));
  EXPECT_EQ(Query("", "[s['path'] for s in report['open_scopes']]"),
            "[['request'], ['request', 'doomed']]");
}

TEST_F(ReportCommandTest, NamesTheCauseOfAnUnusableCallWithStatus2) {
  Record(Train);
  Text(": >empty; cp t.strata copy");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "FILE is required"},
      {"missing", "missing"},
      {"empty", "empty"},
      {"t.strata missing", "missing"},
      {"t.strata --view pie", "tree,flat,events"},
      {"t.strata --sort colour", "p99"},
      {"t.strata --from 5", "ms"},
      {"t.strata --from 2s --to 1s", "later"},
      {"t.strata --steps 3-2", "A <= B"},
      {"t.strata --top 0", "--top"},
      {"t.strata -o copy", "names a trace"},
      {"t.strata -o no/folder", "No such file"},
      {"t.strata >/dev/full", "No space left"},
      {"t.strata --format json -o /dev/full", "No space left"},
      {"t.strata >&-", "cannot write"}};

  for (const auto& [arguments, cause] : cases) {
    const Outcome outcome = Shell("strata report " + arguments);
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_THAT(LineWith(outcome.text, "strata: "), HasSubstr(cause));
  }
}

TEST_F(ReportCommandTest, IsNotItselfRecorded) {
  Record(Train);

  EXPECT_EQ(Text("STRATA=tree,wrong,trace=own.strata strata report t.strata"),
            Report(""));
  EXPECT_EQ(Text("ls"), "t.strata\n");
}

TEST_F(ReportCommandTest, ShowsProgressOnlyOnATerminalAndErasesIt) {
  // Random times do not compress, so few scopes make a long trace.
  Record([](TestRecording& recording) {
    std::minstd_rand random;
    for (int i = 0; i < 500'000; ++i) {
      recording.Run("f", static_cast<std::int64_t>(random() >> 6U));
    }
  });

  EXPECT_THAT(Shell("strata report t.strata -o out", Output::kTerminal).text,
              AllOf(HasSubstr("\rreading t.strata ["), EndsWith(" \r")));
  EXPECT_THAT(Report(""), Not(HasSubstr("reading")));
}

}  // namespace
}  // namespace strata::test
