// Measurements, each made by strata_probe in a fresh process. Workloads are
// named as in session.h.
//
// Failure: Unavailable where Tracy or Valgrind is missing. Any other error
//          means that the run went wrong, or did not record every call.

#ifndef STRATA_BENCH_PROBE_CLIENT_H_
#define STRATA_BENCH_PROBE_CLIENT_H_

#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "bench/probe/scratch_trace.h"

namespace strata::bench {

// The most instructions that a scope may add to its thread.
inline constexpr double kMostInstructionsRecording = 35;
inline constexpr double kMostInstructionsOff = 6;

// Per call, with the shape's own loop and calls.
struct CallTimes {
  double wall_ns = 0;    // Of the calling thread, with any waiting.
  double cpu_ns = 0;     // Of all threads.
  double thread_ns = 0;  // The CPU time of the calling thread.
};

absl::StatusOr<CallTimes> MeasureTimes(const std::string& workload,
                                       std::int64_t calls);
// The same with several threads, each of which makes `calls`.
absl::StatusOr<CallTimes> MeasureTimesOnThreads(const std::string& workload,
                                                std::int64_t calls,
                                                int threads);
// One thread, while Strata also writes a trace, which must replay every call.
absl::StatusOr<CallTimes> MeasureTimesToFile(const std::string& workload,
                                             std::int64_t calls);
// What two bare counter reads add to the leaf shape.
absl::StatusOr<CallTimes> MeasureLeafFloor(std::int64_t calls);

// A closed trace that holds exactly `calls`.
struct RecordedTrace {
  std::unique_ptr<ScratchTrace> file;
  double calls = 0;
  double bytes = 0;
};

absl::StatusOr<RecordedTrace> RecordTrace(const std::string& workload,
                                          std::int64_t calls);

// Of reading a whole trace into the tree report.
struct ReplayCost {
  double wall_ns = 0;
  double peak_bytes = 0;       // The resident set of the whole process.
  double pool_peak_bytes = 0;  // What the replay found.
};

absl::StatusOr<ReplayCost> MeasureReplay(const RecordedTrace& trace);

// Instructions per call on the calling thread, by Callgrind, less those of the
// same shape with no scopes.
absl::StatusOr<double> CountAddedInstructions(const std::string& workload,
                                              const std::string& baseline);

// What a recording adds to the resident set, once each thread has made `calls`.
absl::StatusOr<double> MeasureBytes(const std::string& workload,
                                    std::int64_t calls, int threads);

// From a process's first Start() to the end of its first scope.
absl::StatusOr<double> MeasureStartNs();

}  // namespace strata::bench

#endif  // STRATA_BENCH_PROBE_CLIENT_H_
