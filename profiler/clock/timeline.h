#ifndef STRATA_PROFILER_CLOCK_TIMELINE_H_
#define STRATA_PROFILER_CLOCK_TIMELINE_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <iterator>
#include <limits>

#include "profiler/base/wide_integers.h"

namespace strata::internal {

// A straight line from ticks to nanoseconds, from `tick` on.
struct Segment {
  static constexpr int kRateShift = 32;
  static constexpr int64_t kUnitRate = int64_t{1} << kRateShift;

  int64_t Nanos(int64_t at) const {
    return ns + static_cast<int64_t>(Int128{at - tick} * rate >> kRateShift);
  }

  int64_t tick = 0;
  int64_t ns = 0;
  int64_t rate = kUnitRate;  // Nanoseconds a tick, in fixed point.
};

// Converts ticks to nanoseconds. Segments are only appended, so that a tick has
// one value for good. With none appended, ticks are nanoseconds.
class Timeline {
 public:
  // A segment and the first tick past it.
  struct Piece {
    Segment segment;
    int64_t end = std::numeric_limits<int64_t>::max();
  };

  // `segment` must not start before the last one.
  void Append(const Segment& segment) {
    if (segments_.size() == kKeptSegments) segments_.pop_front();
    segments_.push_back(segment);
  }

  bool empty() const { return segments_.empty(); }

  Piece PieceAt(int64_t tick) const {
    if (segments_.empty()) return {};
    if (tick >= segments_.back().tick || segments_.size() == 1) {
      return {segments_.back()};
    }
    const auto next =
        std::ranges::upper_bound(std::next(segments_.begin()), segments_.end(),
                                 tick, {}, &Segment::tick);
    return {*std::prev(next), next->tick};
  }

  int64_t Nanos(int64_t tick) const {
    return PieceAt(tick).segment.Nanos(tick);
  }

 private:
  // An hour's worth. An older tick is read off the oldest that is left.
  static constexpr size_t kKeptSegments = 4096;

  std::deque<Segment> segments_;
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_CLOCK_TIMELINE_H_
