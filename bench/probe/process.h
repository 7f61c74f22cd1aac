#ifndef STRATA_BENCH_PROBE_PROCESS_H_
#define STRATA_BENCH_PROBE_PROCESS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace strata::bench {

// Runs a command, found on PATH, and returns all that it printed.
//
// Failure: Unavailable if there is no such program or it exits with
//          kUnavailable; otherwise an error with its output.
absl::StatusOr<std::string> RunProcess(std::vector<std::string> command);

}  // namespace strata::bench

#endif  // STRATA_BENCH_PROBE_PROCESS_H_
