#ifndef STRATA_PROFILER_CLOCK_SYSTEM_CLOCKS_H_
#define STRATA_PROFILER_CLOCK_SYSTEM_CLOCKS_H_

#include <cstdint>
#include <ctime>
#include <optional>

#include "strata/internal/writer.h"

namespace strata::internal {

inline std::optional<int64_t> ReadSystemClock(clockid_t clock) noexcept {
  timespec now = {};
  if (clock_gettime(clock, &now) != 0) return std::nullopt;
  return int64_t{now.tv_sec} * 1'000'000'000 + now.tv_nsec;
}

inline int64_t MonotonicNanos() noexcept {
  return ReadSystemClock(CLOCK_MONOTONIC).value_or(0);
}

inline std::optional<int64_t> ThreadCpuNanos() noexcept {
  return ReadSystemClock(CLOCK_THREAD_CPUTIME_ID);
}

inline int64_t CounterTicks() noexcept {
  const SplitTick tick = ReadTickCounter();
  return static_cast<int64_t>(uint64_t{tick.high} << 32 | tick.low);
}

}  // namespace strata::internal

#endif  // STRATA_PROFILER_CLOCK_SYSTEM_CLOCKS_H_
