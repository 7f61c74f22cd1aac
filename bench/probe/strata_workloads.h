#ifndef STRATA_BENCH_PROBE_STRATA_WORKLOADS_H_
#define STRATA_BENCH_PROBE_STRATA_WORKLOADS_H_

#include <span>
#include <string_view>

#include "bench/probe/model.h"

namespace strata::bench {

// The state of the profiler while a workload runs.
enum class Setup { kRecording, kStopped, kPaused, kMonotonicClock, kListener };

struct StrataWorkload {
  std::string_view name;
  ShapeFunction shape;
  Setup setup = Setup::kRecording;
  bool measures = false;  // Whether each call has one measurement.
};

// The paths that "strata/many_paths" makes, and "strata/few_paths".
inline constexpr int kManyPaths = 16'384;
inline constexpr int kFewPaths = 4;

std::span<const StrataWorkload> StrataWorkloads();

}  // namespace strata::bench

#endif  // STRATA_BENCH_PROBE_STRATA_WORKLOADS_H_
