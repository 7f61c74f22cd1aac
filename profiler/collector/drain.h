#ifndef STRATA_PROFILER_COLLECTOR_DRAIN_H_
#define STRATA_PROFILER_COLLECTOR_DRAIN_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "profiler/clock/calibrator.h"
#include "profiler/recorder/recording.h"
#include "profiler/recorder/stream.h"
#include "profiler/tree/stream_folder.h"
#include "profiler/tree/tree_builder.h"
#include "strata/internal/writer.h"

namespace strata::internal {

// Moves what the threads of one recording have written into a TreeBuilder.
//
// Threads: one at a time.
class Drain {
 public:
  // Begins the builder's recording.
  Drain(std::shared_ptr<Recording> recording, TreeBuilder& builder);

  // Folds all that was written before the call. `after_fold` runs after each
  // piece, and may use the builder.
  void Pass(absl::FunctionRef<void()> after_fold);
  // Ends the builder's recording. Call after Stop() and a last Pass().
  void Finish();

  // The moment up to which the last Pass() read.
  int64_t Now() const;
  Recording& recording() const { return *recording_; }
  std::string DescribeClock() const;

 private:
  struct Source {
    std::shared_ptr<Stream> stream;
    StreamFolder* folder = nullptr;
    const Word* end = nullptr;  // Where this pass stops.
    bool retired = false;       // Nothing will follow `end`.
    bool drained = false;
  };

  void AdoptNewStreams();
  void TakeLosses(Stream& stream);
  // Returns whether it folded anything.
  bool FoldFrom(Source& source, absl::FunctionRef<void()> after_fold);

  const std::shared_ptr<Recording> recording_;
  TreeBuilder& builder_;
  std::optional<Calibrator> calibrator_;  // For the tick counter.
  std::optional<int64_t> pass_tick_;
  std::vector<Source> sources_;
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_COLLECTOR_DRAIN_H_
