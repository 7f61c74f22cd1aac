#include "profiler/clock/calibrator.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <optional>

#include "profiler/clock/system_clocks.h"
#include "profiler/clock/timeline.h"

namespace strata::internal {
namespace {

constexpr int64_t kLongestSegmentNs = 1'000'000'000;

// An error past both of these is no drift: the machine was suspended or moved,
// and one clock jumped.
constexpr int64_t kJumpNs = 1'000'000;
constexpr double kJumpShare = 0.1;

double Ratio(int64_t ns, int64_t ticks) {
  return static_cast<double>(ns) / static_cast<double>(ticks);
}

}  // namespace

ClockPair ClockPair::Read() {
  constexpr int kTries = 3;
  ClockPair best;
  int64_t best_width = std::numeric_limits<int64_t>::max();
  for (int attempt = 0; attempt < kTries; ++attempt) {
    const int64_t before = CounterTicks();
    const int64_t ns = MonotonicNanos();
    const int64_t width = CounterTicks() - before;
    if (width < best_width) {
      best_width = width;
      best = {before + width / 2, ns};
    }
  }
  return best;
}

std::optional<Segment> Calibrator::Observe(ClockPair now) {
  const int64_t start = horizon_;
  horizon_ = std::max(horizon_, now.tick);
  if (now.ns < due_ns_) return std::nullopt;

  const int64_t elapsed_ns = now.ns - base_.ns;
  const int64_t error =
      segment_ ? segment_->Nanos(now.tick) - (now.ns + jumps_ns_) : 0;
  if (std::abs(error) > kJumpNs &&
      std::abs(Ratio(error, elapsed_ns)) > kJumpShare) {
    jumps_ns_ += error;
  } else if (now.tick > base_.tick && elapsed_ns > 0) {
    ns_per_tick_ = Ratio(elapsed_ns, now.tick - base_.tick);
  }
  base_ = now;
  const int64_t period =
      std::clamp<int64_t>(now.ns - origin_.ns, 1, kLongestSegmentNs);
  due_ns_ = now.ns + period;
  if (now.tick <= start) return std::nullopt;

  const int64_t start_ns = segment_ ? segment_->Nanos(start) : origin_.ns;
  const int64_t due_tick =
      now.tick + std::llround(static_cast<double>(period) / ns_per_tick_);
  const double aimed = Ratio(due_ns_ + jumps_ns_ - start_ns, due_tick - start);
  const double rate =
      std::clamp(aimed, ns_per_tick_ * 0.99, ns_per_tick_ * 1.01);
  segment_ = {start, start_ns, std::llround(rate * Segment::kUnitRate)};
  return segment_;
}

}  // namespace strata::internal
