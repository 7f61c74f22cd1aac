#include <gtest/gtest.h>

#include <cstdint>
#include <string>

#include "bench/probe/model.h"
#include "bench/probe/session.h"
#include "strata/profiler.h"
#include "test/cost/allocation_counter.h"

namespace strata {
namespace {

TEST(AllocationCounterTest, SeesAnAllocationInsideTheLibrary) {
  const std::int64_t before = AllocationsOnThisThread();

  const Profiler profiler;

  EXPECT_GT(AllocationsOnThisThread(), before);
}

class HotPathTest : public testing::TestWithParam<std::string> {};

TEST_P(HotPathTest, AllocatesNothingOnceWarm) {
  // Each run goes round the smallest ring many times.
  constexpr std::int64_t kCalls = 100'000;
  const auto session =
      bench::OpenStrata("strata/" + GetParam(), {.ring_bytes = 64 << 10});
  bench::Model model;
  const std::int64_t warmup = session->Run(model, kCalls);
  const std::int64_t before = AllocationsOnThisThread();

  const std::int64_t calls = session->Run(model, kCalls);

  EXPECT_EQ(AllocationsOnThisThread() - before, 0);
  session->Verify(warmup + calls);
}

INSTANTIATE_TEST_SUITE_P(Cost, HotPathTest,
                         testing::Values("leaf", "nested", "off", "name",
                                         "short_string", "long_string", "op",
                                         "op_shapes", "sampled_leaf",
                                         "sampled_nested", "instrument",
                                         "cpu_time", "span", "context", "mark",
                                         "counter", "monotonic", "alloc"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace strata
