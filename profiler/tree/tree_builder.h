#ifndef STRATA_PROFILER_TREE_TREE_BUILDER_H_
#define STRATA_PROFILER_TREE_TREE_BUILDER_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "profiler/clock/timeline.h"
#include "profiler/symbols/symbols.h"
#include "profiler/tree/stream_folder.h"
#include "profiler/tree/threads.h"
#include "profiler/tree/tree_state.h"
#include "strata/event.h"
#include "strata/event_tree.h"

namespace strata::internal {

// Builds an EventTree, and the events for listeners, from streams of words.
// It reads no clock and knows no thread: all it learns comes through its
// methods, and the same calls give the same tree.
//
// Threads: one at a time.
class TreeBuilder {
 public:
  explicit TreeBuilder(Symbols& symbols) : state_(symbols) {}

  // The tree accumulates over any number of recordings. Ticks are those of the
  // recording in progress.
  void BeginRecording(const FoldOptions& options, int64_t tick);
  // Ends every stream. What is still open becomes unfinished.
  void EndRecording(int64_t tick);
  void AddSegment(const Segment& segment) { state_.timeline.Append(segment); }

  // `id` must be above all earlier ones. The result lasts until its stream or
  // the recording ends.
  StreamFolder& AddStream(uint32_t id, ThreadKey thread);
  // Its thread has exited.
  void EndStream(uint32_t id);
  // Between recordings, for threads that exited unseen.
  void RetireThreads(absl::FunctionRef<bool(uint32_t id)> has_exited) {
    state_.threads.RetireIf(has_exited);
  }

  void AddDiagnostic(DiagnosticKind kind, int64_t count = 1,
                     std::string_view example = {}) {
    state_.diagnostics.Add(kind, count, example);
  }
  void AddStall(int64_t ns) { stall_ns_ += ns; }

  void set_wants_events(bool wanted) { state_.wants_events = wanted; }
  // What folding has made since the caller last cleared it.
  std::vector<Event>& events() { return state_.events; }

  // `tick` is now, and is ignored between recordings.
  void Reset(int64_t tick);
  // Leaves the summary's clock and collector time to the caller.
  EventTree Snapshot(int64_t tick, std::optional<double> clock_read_ns) const;

 private:
  void CutOpenScopes(const StreamFolder& stream, std::optional<int64_t> tick);
  int64_t RecordedNanos(int64_t tick) const;

  TreeState state_;
  std::map<uint32_t, StreamFolder> streams_;
  std::optional<int64_t> start_tick_;  // Nothing between recordings.
  int64_t earlier_recordings_ns_ = 0;
  int64_t stall_ns_ = 0;
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_TREE_TREE_BUILDER_H_
