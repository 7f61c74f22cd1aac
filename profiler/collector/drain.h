#ifndef STRATA_PROFILER_COLLECTOR_DRAIN_H_
#define STRATA_PROFILER_COLLECTOR_DRAIN_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "profiler/clock/calibrator.h"
#include "profiler/recorder/recording.h"
#include "profiler/recorder/stream.h"
#include "profiler/trace/entries.h"
#include "profiler/trace/trace_store.h"
#include "profiler/trace/trace_writer.h"
#include "profiler/tree/stream_folder.h"
#include "profiler/tree/tree_builder.h"
#include "strata/event_tree.h"
#include "strata/internal/writer.h"

namespace strata::internal {

// Moves what the threads of one recording have written into a TreeBuilder, and
// puts each thing that it tells the builder in the trace, if there is one.
//
// Threads: one at a time.
class Drain {
 public:
  // Begins the builder's recording. `store` may be null. `cpu_ns` gives the
  // collector's CPU time.
  Drain(std::shared_ptr<Recording> recording, TreeBuilder& builder,
        TraceStore* store, std::function<int64_t()> cpu_ns);

  // Folds all that was written before the call. `after_fold` runs after each
  // piece, and may use the builder and the other methods.
  void Pass(absl::FunctionRef<void()> after_fold);
  // Ends the builder's recording and the trace. Call after Stop() and a last
  // Pass().
  void Finish();

  void Reset();
  void AddDiagnostic(DiagnosticKind kind, int64_t count,
                     std::string_view example = {});
  // In picoseconds, or negative if it is unknown.
  void NoteClockCost(int64_t read_ps);
  // Brings the store up to date, with every stream's state in its last block.
  void Checkpoint();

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
  void Poll(Source& source);
  std::optional<SegmentEntry> Calibrate();
  // Returns whether it folded anything.
  bool FoldFrom(Source& source, absl::FunctionRef<void()> after_fold);
  void EndPass(bool calibrated);

  void Trace(const Entry& entry);
  void TraceStream(const Source& source);
  // Stores the block, after which the rings may reuse what is in it.
  void FlushTrace(int64_t tick);
  void FlushTrace() { FlushTrace(Now()); }
  void TendFlightRecorder(bool stopping);
  void ReportTraceFailure();

  const std::shared_ptr<Recording> recording_;
  TreeBuilder& builder_;
  TraceStore* const store_;
  const std::function<int64_t()> cpu_ns_;
  std::optional<Calibrator> calibrator_;  // For the tick counter.
  std::optional<int64_t> pass_tick_;
  std::vector<Source> sources_;

  std::optional<TraceWriter> trace_;
  int64_t last_flush_ns_ = 0;
  int64_t read_ps_ = -1;
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_COLLECTOR_DRAIN_H_
