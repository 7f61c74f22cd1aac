#include "strata/cpu_time.h"

#include "profiler/clock/system_clocks.h"
#include "strata/instrument.h"

namespace strata {

void ThreadCpuTime::Start() noexcept {
  start_ns_ = internal::ThreadCpuNanos().value_or(-1);
}

void ThreadCpuTime::Stop() noexcept {
  stop_ns_ = internal::ThreadCpuNanos().value_or(-1);
}

void ThreadCpuTime::Report(Measurements& measurements) const noexcept {
  if (start_ns_ < 0 || stop_ns_ < start_ns_) return;
  measurements.Add("cpu time", stop_ns_ - start_ns_, "ns");
}

}  // namespace strata
