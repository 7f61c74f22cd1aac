#ifndef STRATA_PROFILER_CLOCK_CALIBRATOR_H_
#define STRATA_PROFILER_CLOCK_CALIBRATOR_H_

#include <cstdint>
#include <optional>

#include "profiler/clock/timeline.h"

namespace strata::internal {

// The tick counter and the monotonic clock at one instant.
struct ClockPair {
  // Reads the clock between two reads of the counter, and keeps the tightest
  // of a few tries.
  static ClockPair Read();

  int64_t tick = 0;
  int64_t ns = 0;
};

// Derives a Timeline's segments from pairs, with no wait at start-up. Each
// segment starts where converted ticks end, and is aimed to meet the monotonic
// clock by the time the next is due, so time neither jumps nor drifts.
class Calibrator {
 public:
  explicit Calibrator(ClockPair origin) : origin_(origin), base_(origin) {}

  // Call before converting ticks up to `now`. Returns a segment if one is due.
  std::optional<Segment> Observe(ClockPair now);

  double ns_per_tick() const { return ns_per_tick_; }

 private:
  ClockPair origin_;
  ClockPair base_;  // The pair that the current segment was aimed from.
  std::optional<Segment> segment_;
  double ns_per_tick_ = 1;
  int64_t horizon_ = origin_.tick;  // No later tick has been converted.
  int64_t due_ns_ = 0;
  int64_t jumps_ns_ = 0;  // What the two clocks have jumped apart.
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_CLOCK_CALIBRATOR_H_
