// The undo bits of Opened, and the changes to a stream that they take back.

#ifndef STRATA_PROFILER_RECORDER_UNDO_H_
#define STRATA_PROFILER_RECORDER_UNDO_H_

#include <cstdint>

#include "profiler/recorder/record.h"
#include "profiler/recorder/stream.h"
#include "profiler/symbols/symbols.h"
#include "strata/internal/entry_points.h"

namespace strata::internal {

inline constexpr Opened kUndoDropping = 1;
inline constexpr Opened kUndoMuting = 2;
inline constexpr Opened kUndoUnmuting = 4;
inline constexpr Opened kUndoStepInRange = 8;
inline constexpr Opened kUndoTimingAll = 16;

// Returns the bit that takes it back, if it was a change.
inline Opened ChangeMuting(Stream& stream, bool muted) {
  if (stream.muted() == muted) return 0;
  stream.SetMuted(muted);
  return muted ? kUndoMuting : kUndoUnmuting;
}

// The number of a step that is beginning, or zero if it is not to be recorded.
// Sets kUndoStepInRange in `undo` if the channel must hear of its end.
inline int64_t NumberStep(Stream& stream, SiteId site, Opened& undo) {
  Sequence* sequence = stream.StepSequence(site);
  if (sequence == nullptr) return 0;
  if (!stream.recording()->has_step_range) {
    stream.last_step() = {TagOf(site) | DetailBit(Detail::kSteps), sequence};
    return sequence->Next();
  }
  const int64_t step = stream.channel().EnterStepIfInRange(*sequence);
  if (step != 0) undo |= kUndoStepInRange;
  return step;
}

}  // namespace strata::internal

#endif  // STRATA_PROFILER_RECORDER_UNDO_H_
