#include <cstdint>
#include <memory>
#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "strata/event_tree.h"
#include "strata/report.h"
#include "test/listeners/report_text.h"

namespace strata::test {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::StartsWith;

std::string Flat(const EventTree& tree) {
  return FormatReport(tree, {.view = View::kFlat});
}

TEST(FlatViewTest, CountsTheTimeOfRecursionOnce) {
  for (const std::uint32_t calls : {11U, 100'000U}) {
    EventTree tree;
    for (std::uint32_t depth = 1; depth <= calls; ++depth) {
      Add(tree, depth, "recurse", Calls(1, 1000 * kMs, 0));
    }
    Add(tree, calls + 1, "child", Leaf(1000 * kMs));

    EXPECT_THAT(LineWith(Flat(tree), "recurse"),
                StartsWith(calls == 11 ? "recurse 11 1.00 s 0 ns"
                                       : "recurse 100,000 1.00 s 0 ns"));
  }
}

TEST(FlatViewTest, CountsAgainBelowAnAsynchronousEdge) {
  EventTree tree;
  Add(tree, 1, "sort", Calls(1, 10 * kMs, 6 * kMs));
  Add(tree, 2, "task", Calls(1, 20 * kMs, 0)).asynchronous = true;
  Add(tree, 3, "sort", Leaf(20 * kMs));
  Add(tree, 2, "sort", Leaf(4 * kMs));

  EXPECT_THAT(LineWith(Flat(tree), "sort"), StartsWith("sort 3 30.0 ms"));
}

TEST(FlatViewTest, CountsACallWhoseOuterCallWasWarmup) {
  EventTree tree;
  Add(tree, 1, "walk", {}).warmup = std::make_shared<Figures>(Leaf(9 * kMs));
  Add(tree, 2, "walk", Leaf(2 * kMs));

  EXPECT_THAT(LineWith(Flat(tree), "walk"), StartsWith("walk 1 2.00 ms"));
  EXPECT_THAT(LineWith(Flat(tree), "walk"), EndsWith("9.00 ms"));
}

TEST(FlatViewTest, MergesLabelsOfOneNameAndKeepsWhatTheyShare) {
  EventTree tree;
  Add(tree, 1, "", Leaf(10 * kMs)).label = {"fc", "Dense", "", {}, kForward};
  Add(tree, 1, "", Leaf(30 * kMs)).label = {"fc", "Dense", "", {}, kBackward};

  EXPECT_EQ(LineWith(Flat(tree), "fc"),
            "fc Dense 2 40.0 ms 40.0 ms 100% 20.0 ms 10.0 ms 30.0 ms");
}

TEST(FlatViewTest, MarksASumThatLacksAnUntimedPart) {
  EventTree tree;
  Add(tree, 1, "op", Leaf(kMs));
  Add(tree, 1, "op", {.count = 1});

  EXPECT_EQ(LineWith(Flat(tree), "op"),
            "op 2 ~1.00 ms ~1.00 ms ~100% ~1.00 ms ? ?");
}

TEST(FlatViewTest, SortsBySelfTimeAndFoldsTheSmallest) {
  EventTree tree;
  Add(tree, 1, "outer", Calls(1, 1000 * kMs, 98 * kMs));
  Add(tree, 2, "a", Leaf(kMs));
  Add(tree, 2, "b", Leaf(kMs));
  Add(tree, 2, "inner", Leaf(900 * kMs));

  const auto lines = Lines(Flat(tree));

  EXPECT_THAT(lines.at(2), StartsWith("inner"));
  EXPECT_THAT(lines.at(3), StartsWith("outer"));
  EXPECT_THAT(lines.at(4), HasSubstr("(2 smaller names)"));
}

}  // namespace
}  // namespace strata::test
