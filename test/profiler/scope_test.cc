// What the macros record.

#include <atomic>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "strata/profiler.h"
#include "strata/strata.h"
#include "test/profiler/header_only_layer.h"
#include "test/support/test_recording.h"

namespace strata::test {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::IsEmpty;

TEST(ScopeTest, NestsUnderTheInnermostOpenScope) {
  TestRecording recording;
  {
    STRATA_SCOPE("outer");
    recording.Advance(5);
    recording.Run("a", 10);
    recording.Run("b", 20);
  }
  recording.Run("a", 1);

  const EventTree tree = recording.Snapshot();
  EXPECT_THAT(Paths(tree), ElementsAre("outer", "outer/a", "outer/b", "a"));
  EXPECT_EQ(At(tree, {"outer"}).total_ns, 35);
  EXPECT_EQ(At(tree, {"outer"}).self_ns, 5);
  EXPECT_THAT(Messages(tree), IsEmpty());
}

TEST(ScopeTest, SeveralMayShareABlockOrALine) {
  TestRecording recording;
  // clang-format off
  { STRATA_SCOPE("a"); STRATA_SCOPE("b"); STRATA_STEP("c"); }
  // clang-format on
  EXPECT_THAT(Paths(recording.Snapshot()), ElementsAre("a", "a/b", "a/b/c"));
}

TEST(ScopeTest, EveryKindOfNameMeetsInOneNode) {
  TestRecording recording;
  const Name interned("same");
  const char* pointer = "same";
  const char unterminated[4] = {'s', 'a', 'm', 'e'};
  // clang-format off
  { STRATA_SCOPE("sa" "me"); }
  { STRATA_SCOPE(interned); }
  { STRATA_SCOPE(pointer); }
  { STRATA_SCOPE(unterminated); }
  { STRATA_SCOPE("sa" + std::string("me")); }
  { STRATA_SCOPE(std::string_view("sameness").substr(0, 4)); }
  // clang-format on
  const EventTree tree = recording.Snapshot();
  EXPECT_THAT(Paths(tree), ElementsAre("same"));
  EXPECT_EQ(At(tree, {"same"}).count, 6);
}

TEST(ScopeTest, AnArrayOrAChoiceOfLiteralsIsNoLiteral) {
  TestRecording recording;
  char buffer[8] = "a";
  for (const char letter : {'x', 'y'}) {
    buffer[0] = letter;
    const char(&constant)[8] = buffer;
    STRATA_SCOPE(constant);
    STRATA_SCOPE("x"[0] == letter ? "on" : "no");
  }
  EXPECT_THAT(Paths(recording.Snapshot()),
              ElementsAre("x", "x/on", "y", "y/no"));
}

TEST(ScopeTest, NamesOfAnyLengthThatDifferInOneByteStayApart) {
  TestRecording recording;
  size_t names = 0;
  for (int round = 0; round < 2; ++round) {
    names = 0;
    for (size_t size = 1; size <= 50; ++size) {
      for (size_t at = 0; at < size; ++at, ++names) {
        recording.Run(std::string(size, 'a').replace(at, 1, "b"), 1);
      }
    }
  }
  const EventTree tree = recording.Snapshot();
  ASSERT_EQ(tree.root().children.size(), names);
  for (const size_t child : tree.root().children) {
    EXPECT_EQ(tree.nodes[child].figures.count, 2);
  }
}

TEST(ScopeTest, AnInlineFunctionKeepsItsNamesInEveryFile) {
  TestRecording recording;
  RunHeaderOnlyLayer();
  RunHeaderOnlyLayerElsewhere();
  const EventTree tree = recording.Snapshot();
  EXPECT_THAT(Paths(tree), ElementsAre("forward", "forward/backward"));
  EXPECT_EQ(At(tree, {"forward"}).count, 2);
}

TEST(ScopeTest, TakesAnArrayOfUnknownBoundAndAnAtomicNumber) {
  TestRecording recording;
  const std::atomic<int> flops = 3;
  {
    STRATA_SCOPE(kNameDefinedElsewhere, Op{.flops = flops});
  }
  EXPECT_EQ(At(recording.Snapshot(), {"elsewhere"}).flops, 3);
}

TEST(ScopeTest, ANullNameIsEmpty) {
  TestRecording recording;
  const char* null = nullptr;
  recording.Run(null, 1);
  EXPECT_EQ(At(recording.Snapshot(), {""}).count, 1);
}

TEST(ScopeTest, KeepsEachNodesOwnSourceLocation) {
  TestRecording recording;
  const uint32_t line = __LINE__;
  {
    STRATA_SCOPE("gemm");
    STRATA_SCOPE("gemm");
  }
  const EventTree tree = recording.Snapshot();
  const Node inner = NodeAt(tree, {"gemm", "gemm"});
  ASSERT_EQ(inner.locations.size(), 1);
  EXPECT_EQ(inner.locations[0].line, line + 3);
  EXPECT_EQ(inner.locations[0].function, "TestBody");
  EXPECT_THAT(std::string(inner.locations[0].file), EndsWith("scope_test.cc"));
}

TEST(ScopeTest, EvaluatesNoArgumentWhileNothingRecords) {
  int evaluated = 0;
  const auto run = [&evaluated] {
    const auto name = [&evaluated] { return std::to_string(++evaluated); };
    STRATA_SCOPE(name(), Op{.flops = ++evaluated});
    STRATA_STEP(name());
    STRATA_MARK(name());
    STRATA_COUNTER("counter", ++evaluated);
  };
  run();
  EXPECT_EQ(evaluated, 0);

  TestRecording recording;
  SetEnabled(false);
  run();
  EXPECT_EQ(evaluated, 0);
  SetEnabled(true);
  run();
  EXPECT_EQ(evaluated, 5);
}

TEST(ScopeTest, AScopeOpenAtAPauseStillEnds) {
  TestRecording recording;
  {
    STRATA_SCOPE("open");
    recording.profiler().SetEnabled(false);
    EXPECT_FALSE(IsRecording());
    recording.Run("missed", 7);
  }
  const EventTree tree = recording.Snapshot();
  EXPECT_THAT(Paths(tree), ElementsAre("open"));
  EXPECT_EQ(At(tree, {"open"}).count, 1);
  EXPECT_EQ(At(tree, {"open"}).total_ns, 7);
}

TEST(ScopeTest, ADetailLevelSilencesWhatIsFiner) {
  const auto paths_at = [](Detail detail) {
    TestRecording recording({.detail = detail});
    {
      STRATA_STEP("step");
      STRATA_SCOPE("layer");
      STRATA_OP_SCOPE("op");
    }
    return Paths(recording.Snapshot());
  };
  // Another profiler that wants everything changes nothing.
  const TestRecording other;
  EXPECT_EQ(paths_at(Detail::kOperators).size(), 3);
  EXPECT_THAT(paths_at(Detail::kLayers), ElementsAre("step", "step/layer"));
  EXPECT_THAT(paths_at(Detail::kSteps), ElementsAre("step"));
}

TEST(ScopeTest, TheDetailLevelChangesWhileRunning) {
  TestRecording recording;
  for (const Detail detail : {Detail::kLayers, Detail::kOperators}) {
    SetDetail(detail);
    STRATA_OP_SCOPE("op");
  }
  EXPECT_EQ(At(recording.Snapshot(), {"op"}).count, 1);
}

TEST(ScopeTest, EndsAsAnExceptionUnwinds) {
  TestRecording recording;
  const auto fail = [&recording] {
    STRATA_STEP("outer");
    STRATA_SCOPE("inner", Op{.flops = 1});
    recording.Advance(4);
    throw std::runtime_error("fault");
  };
  EXPECT_THROW(fail(), std::runtime_error);
  recording.Run("after", 1);

  const EventTree tree = recording.Snapshot();
  EXPECT_THAT(Paths(tree), ElementsAre("outer", "outer/inner", "after"));
  EXPECT_EQ(At(tree, {"outer", "inner"}).max_ns, 4);
  EXPECT_THAT(Messages(tree), IsEmpty());
}

TEST(OpTest, TypePhaseBackendAndIdTellNodesApart) {
  TestRecording recording;
  const Op ops[] = {{},
                    {.type = "Conv"},
                    {.phase = kBackward},
                    {.backend = "Conv"},
                    {.id = 0},
                    {.type = "Conv",
                     .phase = kForward,
                     .backend = "CpuAcc",
                     .id = UINT64_MAX}};
  for (int round = 0; round < 2; ++round) {
    for (const Op& op : ops) {
      STRATA_SCOPE("layer", op);
    }
  }
  recording.Run("layer", 0);

  const EventTree tree = recording.Snapshot();
  ASSERT_EQ(tree.root().children.size(), 6);
  EXPECT_EQ(tree.nodes[1].figures.count, 3);
  EXPECT_EQ(tree.nodes[6].label,
            (Label{"layer", "Conv", "CpuAcc", UINT64_MAX, kForward}));
}

TEST(OpTest, SumsWorkAndLeavesTheRestUnknown) {
  TestRecording recording;
  for (const size_t n : {10, 20}) {
    STRATA_SCOPE("gemm", Op{.flops = 2 * n});
  }
  const Figures figures = At(recording.Snapshot(), {"gemm"});
  EXPECT_EQ(figures.flops, 60);
  EXPECT_EQ(figures.bytes, std::nullopt);
}

TEST(OpTest, KeepsEachCombinationOfShapesAndParametersApart) {
  TestRecording recording;
  for (const size_t batch : {8, 1, 8}) {
    STRATA_SCOPE("conv",
                 Op{.inputs = {{{batch, 3}, "f32"}, {{3, 4}, "i8", "weights"}},
                    .outputs = {{{}, "bfloat16x"}},
                    .params = {{"stride", 2}, {"pad", "same"}, {"eps", 0.1F}}});
    recording.Advance(static_cast<int64_t>(batch));
  }
  const Figures figures = At(recording.Snapshot(), {"conv"});
  ASSERT_EQ(figures.variants.size(), 2);
  EXPECT_EQ(
      ToString(*figures.variants[0].variant),
      "f32[8,3], weights i8[3,4] -> bfloat16x[] stride=2 pad=same eps=0.1");
  EXPECT_EQ(figures.variants[0].count, 2);
  EXPECT_EQ(figures.variants[0].total_ns, 16);
}

TEST(OpTest, TakesListsMadeAtRunTime) {
  TestRecording recording;
  const std::vector<Tensor> inputs = {{std::vector<int>(9, 2), "f16"}};
  const OpLists lists = {.inputs = inputs};
  {
    STRATA_SCOPE("concat", Op{.lists = &lists});
  }
  EXPECT_EQ(
      ToString(*At(recording.Snapshot(), {"concat"}).variants.at(0).variant),
      "f16[2,2,2,2,2,2,2,2,...]");
}

TEST(MarkTest, CountsUnderTheOpenScopeAndTakesNoTime) {
  TestRecording recording;
  {
    STRATA_SCOPE("load");
    for (int i = 0; i < 2; ++i) STRATA_MARK("miss");
    recording.Advance(9);
  }
  const EventTree tree = recording.Snapshot();
  const Node mark = NodeAt(tree, {"load", "miss"});
  EXPECT_EQ(mark.kind, NodeKind::kMark);
  EXPECT_EQ(mark.figures.count, 2);
  EXPECT_EQ(mark.figures.total_ns, std::nullopt);
  EXPECT_EQ(At(tree, {"load"}).self_ns, 9);
}

TEST(CounterTest, KeepsRangeAndLatestWithItsUnit) {
  TestRecording recording;
  for (const int value : {3, -1, 2}) STRATA_COUNTER("queue", value, "items");
  const EventTree tree = recording.Snapshot();
  ASSERT_EQ(tree.counters.size(), 1);
  EXPECT_THAT(tree.counters[0],
              testing::FieldsAre("queue", "items", 3, 4, -1, 3, 2));
}

}  // namespace
}  // namespace strata::test
