#include <csignal>
#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "test/listeners/child_process.h"
#include "test/listeners/report_text.h"

namespace strata::test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

// Folding would make the rows depend on real times.
std::string With(const std::string& options, const std::string& mode = "") {
  const Outcome outcome = RunHost({{"STRATA=" + options + ",fold=0"}, mode});
  EXPECT_EQ(outcome.status, 0) << outcome.text;
  return outcome.text;
}

TEST(StartupTest, IsInertWithoutTheVariableOrWithAnEmptyOne) {
  EXPECT_EQ(RunHost({}).text, "inert\n");
  EXPECT_EQ(RunHost({{"STRATA="}}).text, "inert\n");
  EXPECT_EQ(RunHost({{"STRATA= , "}}).text, "inert\n");
}

TEST(StartupTest, PrintsTheTreeLastWithStaticConstructorsAndDestructorsInIt) {
  const std::string text = With("tree");

  EXPECT_THAT(text, AllOf(StartsWith("recording\n"), HasSubstr("before_main"),
                          HasSubstr("after_main")));
  EXPECT_THAT(LineWith(text, "layer"), HasSubstr("├─ layer 4 "));
}

TEST(StartupTest, PrintsEachChosenViewAndOneFooter) {
  const auto lines = Lines(With(" flat , events = 2 ,"));

  EXPECT_THAT(lines,
              AllOf(Contains("Step 2"), Contains(HasSubstr("of all self")),
                    Not(Contains(HasSubstr("of parent"))),
                    Contains(StartsWith("program")).Times(1)));
}

TEST(StartupTest, AppliesTheOptionsOfTheRecording) {
  EXPECT_THAT(LineWith(With("warmup_steps=1"), "train"), HasSubstr("train 3 "));
  EXPECT_THAT(LineWith(With("warmup_calls=3"), "train"), HasSubstr("train 1 "));
  EXPECT_THAT(LineWith(With("steps=2-3"), "train"), HasSubstr("train 2 "));
  EXPECT_THAT(LineWith(With("steps=2-"), "train"), HasSubstr("train 3 "));
  EXPECT_THAT(LineWith(With("steps=2"), "train"), HasSubstr("train 1 "));
  EXPECT_THAT(With("detail=layers"), Not(HasSubstr("gemm")));
  EXPECT_THAT(With("instruments=cpu+extra"), HasSubstr("chosen"));
  EXPECT_THAT(With("clock=monotonic"), HasSubstr("timed by clock_gettime"));
  EXPECT_THAT(With("max_paths=2"), HasSubstr("(other)"));
  EXPECT_THAT(With("ring=64K,on_full=drop,stall_limit=0.5"),
              StartsWith("recording\n"));
}

TEST(StartupTest, AppliesTheOptionsOfTheReport) {
  EXPECT_THAT(With("threads"), HasSubstr("Thread "));
  EXPECT_THAT(With("verbose"), HasSubstr("host_program.cc:"));
  EXPECT_THAT(With("depth=1"), HasSubstr("(2 deeper paths)"));
  EXPECT_THAT(With("width=50"), HasSubstr("no room for"));
  EXPECT_THAT(With("color=always"), HasSubstr("\x1b["));
  EXPECT_THAT(With("events,max_events=4"), HasSubstr("Left out 10 events"));
}

TEST(StartupTest, NamesAnUnknownOptionAndTheValidOnesAndRunsOn) {
  const Outcome outcome = RunHost({{"STRATA=tre\x1b"}});

  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(
      Lines(outcome.text),
      ElementsAre(AllOf(StartsWith("strata: "), HasSubstr(R"("tre\x1b")"),
                        HasSubstr("tree, flat, events")),
                  "inert"));
}

TEST(StartupTest, IgnoresAWrongValueWithOneMessageAndRecordsWithTheRest) {
  for (const std::string item :
       {"clock=sundial", "tree=1", "events=0", "every=nan", "every", "fold=101",
        "steps=3-2", "steps=-2", "ring=1K", "ring=99999999999G", "width=5",
        "warmup_steps=-1", "depth=99999999999999999999", "instruments=+",
        "trace=", "trace=\"a", "flight=1K", "slow_step=5"}) {
    EXPECT_THAT(Lines(With(item)),
                AllOf(Contains(StartsWith("strata: ")).Times(1),
                      Contains(HasSubstr(item + "\" in STRATA; expected ")),
                      Contains(HasSubstr("gemm"))));
  }
}

TEST(StartupTest, ListsTheOptionsOnRequestWithoutRecording) {
  EXPECT_THAT(RunHost({{"STRATA=help"}}).text,
              AllOf(HasSubstr("clock=auto|tsc|monotonic"), HasSubstr("inert")));
}

TEST(StartupTest, PrintsPeriodicallyForAProgramThatNeverExits) {
  EXPECT_THAT(RunHost({{"STRATA=every=0.01,fold=0"},
                       "serve",
                       Output::kPipe,
                       {{"gemm", SIGKILL}}})
                  .text,
              HasSubstr("recorded so far"));
}

TEST(StartupTest, PrintsNothingFromAForkedChild) {
  EXPECT_THAT(Lines(With("tree", "fork")),
              Contains(StartsWith("program")).Times(1));
}

TEST(StartupTest, KeepsTheStatusOfAnExitFromInsideAScope) {
  const Outcome outcome = RunHost({{"STRATA=tree"}, "exit"});

  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(LineWith(outcome.text, "leaving"), HasSubstr("leaving 0 1 "));
}

TEST(StartupTest, SurvivesAPipeWithNoReader) {
  const Outcome outcome =
      RunHost({{"STRATA=wrong,tree"}, "", Output::kStderrNoReader});

  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.text, "recording\n");
}

TEST(StartupTest, SurvivesAHostThatClosesStderr) {
  EXPECT_EQ(With("tree", "close"), "recording\n");
}

TEST(StartupTest, WritesNothingToAFileThatTookTheNumberOfAClosedStderr) {
  EXPECT_EQ(RunHost({{"STRATA=tree"}, "reuse", Output::kStderrClosed}).text,
            "inert\n");
}

TEST(TerminalTest, GetsColourWhereAPipeDoesNot) {
  EXPECT_THAT(RunHost({{"STRATA=tree"}, "", Output::kTerminal}).text,
              HasSubstr("\x1b["));
  EXPECT_THAT(RunHost({{}, "print", Output::kTerminal}).text,
              HasSubstr("\x1b["));
  EXPECT_THAT(RunHost({{}, "print"}).text,
              AllOf(HasSubstr("train"), Not(HasSubstr("\x1b"))));
}

TEST(TerminalTest, NeverGetsColourWithNoColor) {
  EXPECT_THAT(
      RunHost({{"STRATA=color=always", "NO_COLOR=1"}, "", Output::kTerminal})
          .text,
      AllOf(HasSubstr("train"), Not(HasSubstr("\x1b"))));
}

TEST(TerminalTest, GetsLinesThatFitIt) {
  const Outcome outcome = RunHost({{"TERM=dumb"}, "print", Output::kTerminal});

  EXPECT_THAT(outcome.text, HasSubstr("no room for"));
  for (const std::string& line : Lines(outcome.text)) {
    EXPECT_LE(CodePoints(line.substr(0, line.find('\r'))), 60U) << line;
  }
}

}  // namespace
}  // namespace strata::test
