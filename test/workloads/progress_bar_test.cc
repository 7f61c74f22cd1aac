#include "bench/workloads/progress_bar.h"

#include <algorithm>
#include <sstream>
#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace demo {
namespace {

using ::testing::EndsWith;
using ::testing::StartsWith;

// The loss of each step is its number.
std::string Draw(bool is_terminal, int steps) {
  std::ostringstream out;
  {
    ProgressBar bar(out, is_terminal, steps);
    for (int step = 1; step <= steps; ++step) bar.Update(step, step);
  }
  return out.str();
}

TEST(ProgressBarTest, RedrawsOneLineOnATerminal) {
  EXPECT_EQ(Draw(/*is_terminal=*/true, 2),
            "\r[###############               ]  50%  step 1/2  loss 1.000 "
            "\r[##############################] 100%  step 2/2  loss 2.000 \n");
}

TEST(ProgressBarTest, PrintsTenPlainLinesWithTheMeanLossElsewhere) {
  const std::string text = Draw(/*is_terminal=*/false, 1000);

  EXPECT_EQ(std::ranges::count(text, '\n'), 10);
  EXPECT_THAT(text, StartsWith(" 10%  step 100/1000  loss 50.500\n"));
  EXPECT_THAT(text, EndsWith("100%  step 1000/1000  loss 950.500\n"));
}

}  // namespace
}  // namespace demo
