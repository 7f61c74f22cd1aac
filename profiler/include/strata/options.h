#ifndef STRATA_OPTIONS_H_
#define STRATA_OPTIONS_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "strata/base.h"

namespace strata {

enum class ClockSource : std::uint8_t {
  kAuto,       // The tick counter where it can be trusted, else kMonotonic.
  kCounter,    // rdtsc or cntvct_el0.
  kMonotonic,  // clock_gettime(CLOCK_MONOTONIC).
};

// What a thread does when its ring has no room.
enum class OnFull : std::uint8_t {
  kWait,  // Waits, and drops only once `stall_limit` has passed.
  kDrop,  // Drops whole subtrees at once.
};

// The settings of one recording, from Profiler::Start() to Stop().
struct Options {
  static constexpr std::int64_t kNoLastStep =
      std::numeric_limits<std::int64_t>::max();

  static constexpr std::size_t kMostPaths = 100'000'000;

  Detail detail = Detail::kOperators;
  // The names for which IsChosen() is true.
  std::vector<std::string> instruments = {};

  // Kept apart as warm-up: whatever runs in the first steps of each name, and
  // the first calls of each path. A scope follows its innermost step.
  std::int64_t warmup_steps = 0;
  std::int64_t warmup_calls = 0;

  // If either is set, only these steps of each name are recorded, with what
  // runs between them. Inclusive, and counted from this Start().
  std::int64_t first_step = 1;
  std::int64_t last_step = kNoLastStep;

  // How often listeners get the tree before Stop(). Zero is never.
  std::chrono::milliseconds report_interval{0};

  // Also records every event to this file, which survives a crash. If it
  // exists, "run.strata" becomes "run.<pid>.strata", then "run.<pid>.2.strata".
  // If it cannot be written, one line on stderr and a diagnostic say why, and
  // the recording goes on without it.
  std::string trace_path = {};
  // If not zero, a flight recorder: only about this many bytes of the latest
  // events are kept, in memory and in `trace_path` if that is set. At least
  // 64 KiB. The tree still covers the whole run.
  std::size_t flight_bytes = 0;
  // With both of those, a step that takes longer saves what is kept, beside the
  // trace as "run.slow-1.strata" and so on. Zero is never.
  std::chrono::nanoseconds slow_step{0};

  ClockSource clock = ClockSource::kAuto;
  // Replaces `clock`, for tests and simulations. Returns nanoseconds, on any
  // thread, and must not throw.
  std::function<std::int64_t()> custom_clock = {};

  // When one thread's ring is full: 64 KiB to 1 GiB. The ends of open scopes,
  // and up to 64 MiB of late measurements, may go past it.
  std::size_t ring_bytes = std::size_t{960} << 10;
  OnFull on_full = OnFull::kWait;
  // How long a thread waits for a collector that makes no progress.
  std::chrono::milliseconds stall_limit{2000};

  // Further paths fold into a node named "(other)" under their parent.
  std::size_t max_paths = 250'000;
};

}  // namespace strata

#endif  // STRATA_OPTIONS_H_
