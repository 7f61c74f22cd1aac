#include "strata/cpu_time.h"

#include <cstdint>
#include <ctime>
#include <thread>

#include "gtest/gtest.h"
#include "strata/strata.h"
#include "test/support/test_recording.h"

namespace strata::test {
namespace {

int64_t OwnCpuNanos() {
  timespec now = {};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * kSecond + now.tv_nsec;
}

void UseCpu(int64_t ns) {
  for (const int64_t until = OwnCpuNanos() + ns; OwnCpuNanos() < until;) {
  }
}

TEST(ThreadCpuTimeTest, CountsThisThreadsWorkAndNotItsWaiting) {
  TestRecording recording;
  const int64_t before = OwnCpuNanos();
  {
    STRATA_SCOPE("scope", ThreadCpuTime{});
    UseCpu(kMillisecond);
    std::jthread(UseCpu, 20 * kMillisecond).join();
  }
  const int64_t around = OwnCpuNanos() - before;

  const Metric metric = At(recording.Snapshot(), {"scope"}).metrics.at(0);
  EXPECT_EQ(metric.name, "cpu time");
  EXPECT_EQ(metric.unit, "ns");
  EXPECT_GE(metric.sum, kMillisecond);
  EXPECT_LE(metric.sum, around);
}

}  // namespace
}  // namespace strata::test
