#ifndef STRATA_PROFILER_TREE_STREAM_CLOCK_H_
#define STRATA_PROFILER_TREE_STREAM_CLOCK_H_

#include <algorithm>
#include <cstdint>
#include <limits>

#include "profiler/clock/timeline.h"

namespace strata::internal {

// Converts one stream's ticks to nanoseconds that never go back. When the ticks
// do, the stream's time carries on from where it was.
struct StreamClock {
  int64_t FullTick(uint32_t low_half) const {
    return static_cast<int64_t>(epoch_start + low_half);
  }

  // Whether `piece` alone converts `tick`.
  bool Continues(int64_t tick) const {
    return tick >= last_tick && tick < piece.end;
  }

  // Makes Continues(tick) true. Returns whether the clock stepped back.
  bool Seek(const Timeline& timeline, int64_t tick) {
    piece = timeline.PieceAt(tick);
    const int64_t ns = piece.segment.Nanos(tick);
    if (ns + offset_ns < last_ns) offset_ns = last_ns - ns;
    piece.segment.ns += offset_ns;
    const bool stepped_back = tick < last_tick;
    last_tick = tick;
    return stepped_back;
  }

  // This stream's time at a tick that another thread read.
  int64_t NanosAt(const Timeline& timeline, int64_t tick) const {
    return std::max(last_ns, timeline.Nanos(tick) + offset_ns);
  }

  static constexpr int64_t kNever = std::numeric_limits<int64_t>::min();

  uint64_t epoch_start = 0;
  int64_t last_tick = kNever;
  int64_t last_ns = kNever;
  int64_t offset_ns = 0;
  Timeline::Piece piece = {.segment = {}, .end = kNever};  // With the offset.
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_TREE_STREAM_CLOCK_H_
