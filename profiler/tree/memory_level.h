#ifndef STRATA_PROFILER_TREE_MEMORY_LEVEL_H_
#define STRATA_PROFILER_TREE_MEMORY_LEVEL_H_

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>

#include "profiler/base/wide_integers.h"
#include "strata/base.h"
#include "strata/memory_profile.h"

namespace strata::internal {

// What an owner held at a moment that keeps moving, such as the peak. It is
// saved only when the owner next changes, so a new peak costs one increment,
// however many owners there are.
class HeldAt {
 public:
  // Call before `live` changes. `moment` counts the moves.
  STRATA_INLINE void Save(uint64_t moment, const BlockTotal& live) {
    if (moment_ == moment) return;
    moment_ = moment;
    held_ = live;
  }
  BlockTotal Get(uint64_t moment, const BlockTotal& live) const {
    return moment_ == moment ? held_ : live;
  }

 private:
  uint64_t moment_ = 0;
  BlockTotal held_;
};

// The running form of a MemoryUse.
struct MemoryLevel {
  static constexpr int64_t kNoTime = std::numeric_limits<int64_t>::min();

  STRATA_INLINE void AdvanceTo(int64_t ns) {
    if (ns <= last_ns) return;
    if (last_ns != kNoTime) byte_ns += Int128{live} * (ns - last_ns);
    last_ns = ns;
  }

  // `ns` is from the start of the recording.
  STRATA_INLINE void NotePeak(int64_t ns, int64_t step) {
    if (live <= peak) return;
    peak = live;
    peak_ns = ns;
    peak_step = step;
    ++peak_moment;
  }

  // Call before an event in the step with this ordinal, or after it, is
  // applied.
  STRATA_INLINE void NoteStep(int64_t ordinal) {
    if (ordinal <= last_step) return;
    if (last_step < baseline_step && ordinal >= baseline_step) {
      baseline_live = live;
      ++baseline_moment;
    } else if (last_step >= baseline_step && live > step_live) {
      ++steps_grown;
    }
    last_step = ordinal;
    step_live = live;
    ++step_moment;
  }

  // Steps count from after `ordinal`, and the first is left to fill caches.
  void RestartSteps(int64_t ordinal) {
    last_step = ordinal;
    baseline_step = ordinal + 2;
    steps_grown = 0;
  }
  // False if no event has had to do with any step.
  bool follows_steps() const { return last_step + 2 > baseline_step; }
  bool compares_steps() const { return last_step > baseline_step; }

  // Figures start again from what is live.
  void Restart(int64_t ns, int64_t since_start_ns) {
    peak = 0;
    byte_ns = 0;
    last_ns = ns;
    ++peak_moment;
    NotePeak(since_start_ns, 0);
  }

  MemoryUse ToUse(int64_t recorded_ns) const {
    MemoryUse use = {.peak_bytes = peak, .live_bytes = live};
    if (peak > 0) use.peak_ns = peak_ns;
    if (peak > 0 && peak_step != 0) use.peak_step = peak_step;
    if (recorded_ns > 0) {
      use.mean_bytes =
          static_cast<double>(byte_ns) / static_cast<double>(recorded_ns);
    }
    if (compares_steps()) {
      use.steps_compared = last_step - baseline_step;
      use.steps_grown = steps_grown;
      use.growth_bytes = step_live - baseline_live;
    }
    return use;
  }

  int64_t live = 0;
  int64_t last_ns = kNoTime;
  Int128 byte_ns = 0;

  int64_t peak = 0;
  int64_t peak_ns = 0;
  int64_t peak_step = 0;
  uint64_t peak_moment = 0;

  int64_t steps_grown = 0;
  int64_t last_step = 0;  // An ordinal, like `baseline_step`.
  int64_t step_live = 0;  // At the start of that step.
  uint64_t step_moment = 0;
  int64_t baseline_step = 0;
  int64_t baseline_live = 0;
  uint64_t baseline_moment = 0;
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_TREE_MEMORY_LEVEL_H_
