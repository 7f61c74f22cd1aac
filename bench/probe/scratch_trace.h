#ifndef STRATA_BENCH_PROBE_SCRATCH_TRACE_H_
#define STRATA_BENCH_PROBE_SCRATCH_TRACE_H_

#include <filesystem>
#include <memory>
#include <string>
#include <utility>

#include "absl/status/statusor.h"

namespace strata::bench {

// The path for one trace, in a new folder under TMPDIR that goes when this
// does.
class ScratchTrace {
 public:
  static absl::StatusOr<std::unique_ptr<ScratchTrace>> Create();
  ScratchTrace(const ScratchTrace&) = delete;
  ScratchTrace& operator=(const ScratchTrace&) = delete;
  ~ScratchTrace();

  std::string path() const { return folder_ / "bench.strata"; }

 private:
  explicit ScratchTrace(std::filesystem::path folder)
      : folder_(std::move(folder)) {}

  std::filesystem::path folder_;
};

}  // namespace strata::bench

#endif  // STRATA_BENCH_PROBE_SCRATCH_TRACE_H_
