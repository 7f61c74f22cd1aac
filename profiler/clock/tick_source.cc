#include "profiler/clock/tick_source.h"

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <limits>
#include <string>

#include "absl/strings/str_format.h"
#include "profiler/clock/system_clocks.h"
#include "strata/internal/writer.h"
#include "strata/options.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace strata::internal {
namespace {

#if defined(__x86_64__)

constexpr char kCounterName[] = "tsc";

// The counter must run at one rate in every power state, and the kernel, which
// withdraws it on seeing cores disagree, must still offer it.
bool CounterIsTrustworthy() {
  constexpr unsigned kPowerLeaf = 0x80000007;
  constexpr unsigned kInvariantBit = 1U << 8;
  unsigned unused = 0;
  unsigned features = 0;
  if (__get_cpuid(kPowerLeaf, &unused, &unused, &unused, &features) == 0 ||
      (features & kInvariantBit) == 0) {
    return false;
  }
  std::ifstream offered(
      "/sys/devices/system/clocksource/clocksource0/available_clocksource");
  if (!offered) return true;
  for (std::string name; offered >> name;) {
    if (name == kCounterName) return true;
  }
  return false;
}

#else

constexpr char kCounterName[] = "cntvct";

// Arm's architecture fixes the rate and shares the count between cores.
bool CounterIsTrustworthy() { return kHasTickCounter; }

#endif

}  // namespace

TickSource::TickSource(const Options& options) : custom_(options.custom_clock) {
  if (custom_ || options.clock == ClockSource::kMonotonic) return;
  is_counter_ = options.clock == ClockSource::kCounter ? kHasTickCounter
                                                       : CounterIsTrustworthy();
  counter_refused_ = !is_counter_;
}

std::string TickSource::Describe(double ns_per_tick) const {
  if (custom_) return "custom clock";
  if (counter_refused_) return "clock_gettime (no trustworthy tick counter)";
  if (!is_counter_) return "clock_gettime";
  if (ns_per_tick > 1) {
    return absl::StrFormat("%s at %.1f MHz", kCounterName, 1e3 / ns_per_tick);
  }
  return absl::StrFormat("%s at %.2f GHz", kCounterName, 1 / ns_per_tick);
}

int64_t TickSource::MeasureReadCost() const {
  if (custom_) return -1;
  constexpr int kRounds = 4;
  constexpr int kReads = 256;
  int64_t best = std::numeric_limits<int64_t>::max();
  for (int round = 0; round < kRounds; ++round) {
    const int64_t start = MonotonicNanos();
    for (int read = 0; read < kReads; ++read) Now();
    best = std::min(best, MonotonicNanos() - start);
  }
  return best * 1000 / kReads;
}

}  // namespace strata::internal
