#ifndef STRATA_PROFILER_CLOCK_TICK_SOURCE_H_
#define STRATA_PROFILER_CLOCK_TICK_SOURCE_H_

#include <cstdint>
#include <functional>
#include <string>

#include "profiler/clock/system_clocks.h"
#include "strata/options.h"

namespace strata::internal {

// The clock of one recording. Only the counter's ticks are not nanoseconds.
class TickSource {
 public:
  explicit TickSource(const Options& options);

  int64_t Now() const noexcept {
    if (is_counter_) [[likely]] {
      return CounterTicks();
    }
    return custom_ ? custom_() : MonotonicNanos();
  }

  bool is_counter() const { return is_counter_; }

  // For reports. `ns_per_tick` gives the counter's rate.
  std::string Describe(double ns_per_tick) const;
  // Measures one Now(), in picoseconds. Negative for a custom clock.
  int64_t MeasureReadCost() const;

 private:
  std::function<int64_t()> custom_;
  bool is_counter_ = false;
  bool counter_refused_ = false;
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_CLOCK_TICK_SOURCE_H_
