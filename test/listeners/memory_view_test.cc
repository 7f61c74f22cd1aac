#include <cstddef>
#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "strata/event_tree.h"
#include "strata/memory_profile.h"
#include "strata/report.h"
#include "test/listeners/report_text.h"

namespace strata::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

// One pool, in which "train > conv" holds three quarters of the peak.
EventTree OnePool() {
  EventTree tree;
  Add(tree, 1, "train", Calls(2, 4 * kMs, 2 * kMs));
  Add(tree, 2, "conv", Calls(2, 2 * kMs, 2 * kMs));
  tree.memory.overall = {.peak_bytes = 4096,
                         .peak_ns = kMs,
                         .peak_step = 2,
                         .live_bytes = 1024,
                         .mean_bytes = 2048};
  tree.memory.pools = {{tree.memory.overall, "heap"}};
  tree.memory.pools[0].owners = {{.tag = "weights",
                                  .allocated = {1, 1024},
                                  .at_peak = {1, 1024},
                                  .at_overall_peak = {1, 1024},
                                  .never_freed = {1, 1024}},
                                 {.node = 2,
                                  .tag = "im2col",
                                  .allocated = {2, 6144},
                                  .at_peak = {1, 3072},
                                  .at_overall_peak = {1, 3072},
                                  .lifetime_count = 2,
                                  .mean_lifetime_ns = 100,
                                  .max_lifetime_ns = 150}};
  return tree;
}

std::string Memory(const EventTree& tree, std::size_t width = 200) {
  return FormatReport(tree, {.view = View::kMemory, .width = width});
}

// The rows of the table with this title, less its heading and rule.
std::string Row(const std::string& text, const std::string& title,
                std::size_t index = 0) {
  return LineWith(Lines(text.substr(text.find(title))).at(3 + index), "");
}

TEST(MemoryViewTest, SaysSoWhenThereAreNoPools) {
  EXPECT_THAT(Memory({}), HasSubstr("No memory pools were recorded."));
  EXPECT_THAT(FormatReport({}), Not(HasSubstr("memory")));
}

TEST(MemoryViewTest, GivesThePeakAndItsOwnersLargestFirst) {
  const std::string text = Memory(OnePool());

  EXPECT_EQ(LineWith(text, "heap"),
            "heap 4.00 KiB 1.00 ms 2 1.00 KiB 2.00 KiB");
  EXPECT_EQ(Row(text, "held at"), "train > conv im2col 3.00 KiB 75.0% 1");
  EXPECT_EQ(Row(text, "held at", 1), "(no scope) weights 1.00 KiB 25.0% 1");
  EXPECT_EQ(Row(text, "never freed"), "(no scope) weights 1.00 KiB 100% 1");
  EXPECT_THAT(text, Not(HasSubstr("grew")));
  EXPECT_THAT(text, Not(HasSubstr("all pools")));
}

TEST(MemoryViewTest, AddsUpATagAndWeighsItsLifetimesByBlocks) {
  EventTree tree = OnePool();
  tree.memory.pools[0].owners.push_back({.node = 1,
                                         .tag = "im2col",
                                         .allocated = {1, 1024},
                                         .lifetime_count = 1,
                                         .mean_lifetime_ns = 400,
                                         .max_lifetime_ns = 400});

  EXPECT_EQ(Row(Memory(tree), "by tag"),
            "im2col 7.00 KiB 87.5% 3 200 ns 400 ns 3.00 KiB");
}

TEST(MemoryViewTest, NamesTheOwnersThatGrow) {
  EventTree tree = OnePool();
  PoolProfile& pool = tree.memory.pools[0];
  pool.steps_compared = 8;
  pool.steps_grown = 7;
  pool.growth_bytes = pool.owners[1].growth_bytes = 700;

  EXPECT_EQ(Row(Memory(tree), "heap: grew in 7 of 8 steps"),
            "train > conv im2col 700 B 100%");
}

TEST(MemoryViewTest, ShowsMistakesSwapsAndReservesAtAnyWidth) {
  EventTree tree = OnePool();
  PoolProfile& pool = tree.memory.pools[0];
  pool.peak_reserved_bytes = 10240;
  pool.swapped_out = {1, 333};
  pool.unmatched_frees = 5;
  tree.memory.exact = false;

  for (const std::size_t width : {40U, 80U, 200U}) {
    EXPECT_THAT(Memory(tree, width),
                AllOf(HasSubstr("10.0 KiB"), HasSubstr("40.0%"),
                      HasSubstr("333 B"), HasSubstr("unmatched frees"),
                      HasSubstr("~4.00 KiB"), HasSubstr("inexact")));
  }
}

TEST(MemoryViewTest, KeepsACarvedOutPoolFromTheOverallPeak) {
  EventTree tree = OnePool();
  tree.memory.pools.push_back({{}, "device"});
  tree.memory.pools.push_back({{.peak_bytes = 64}, "arena", "heap"});
  tree.memory.pools.back().owners = {{.tag = "inner", .at_peak = {1, 64}}};

  for (const std::string& text : {Memory(tree), FormatReport(tree)}) {
    EXPECT_THAT(text, HasSubstr("carved out of heap"));
    EXPECT_THAT(LineWith(text, "(all pools)"), HasSubstr("4.00 KiB"));
    EXPECT_EQ(Row(text, "overall peak"),
              "train > conv im2col heap 3.00 KiB 75.0% 1");
    EXPECT_EQ(Row(text, "arena: held"), "(no scope) inner 64 B 100% 1");
  }
}

TEST(MemoryViewTest, FoldsSmallOwnersAndAllButFiveAfterTheTree) {
  EventTree tree = OnePool();
  for (const char* tag : {"a", "b", "c", "d", "e"}) {
    tree.memory.pools[0].owners.push_back({.tag = tag, .at_peak = {1, 2}});
  }

  EXPECT_EQ(Row(Memory(tree), "held at", 2), "(5 smaller owners) 10 B 0.2% 5");
  EXPECT_EQ(Row(FormatReport(tree), "held at", 5),
            "(2 smaller owners) 4 B 0.1% 2");
}

TEST(MemoryViewTest, KeepsHostileNamesAsTextWithinTheWidth) {
  const std::string hostile = "\x1b[2J\n\xff" + std::string(300, 'x');
  EventTree tree = OnePool();
  PoolProfile& pool = tree.memory.pools[0];
  pool.name = pool.parent = pool.owners[1].tag = hostile;

  for (const std::size_t width : {40U, 80U, 120U}) {
    const std::string text = Memory(tree, width);
    EXPECT_EQ(text.find_first_of("\x1b\xff"), std::string::npos);
    EXPECT_THAT(text, HasSubstr(R"(\x1b[2J)"));
    for (const std::string& line : Lines(text)) {
      EXPECT_LE(CodePoints(line), width) << line;
    }
  }
}

TEST(MemoryViewTest, GivesATrackersLargestPeakAndKeepsItWhenRoomIsShort) {
  EventTree tree;
  Add(tree, 1, "op", Calls(2, kMs, kMs)).figures.metrics = {
      {"heap allocated", "B", 2, 600},
      {"heap freed", "B", 2, 400},
      {"heap net", "B", 2, 200},
      {"heap peak", "B", 2, 500, 50, 450}};
  const std::string wide = FormatReport(tree);

  EXPECT_THAT(LineWith(wide, "scope"),
              HasSubstr("heap peak net allocated freed"));
  EXPECT_THAT(LineWith(wide, "* op"), HasSubstr("450 B 100 B 300 B 200 B"));
  EXPECT_THAT(FormatReport(tree, {.width = 50}),
              AllOf(HasSubstr("450 B"), Not(HasSubstr("300 B"))));
}

}  // namespace
}  // namespace strata::test
