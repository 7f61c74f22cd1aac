#ifndef STRATA_PROFILER_TREE_TREE_STATE_H_
#define STRATA_PROFILER_TREE_TREE_STATE_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "profiler/clock/timeline.h"
#include "profiler/symbols/symbols.h"
#include "profiler/tree/cell.h"
#include "profiler/tree/diagnostics.h"
#include "profiler/tree/links.h"
#include "profiler/tree/ordered_merge.h"
#include "profiler/tree/paths.h"
#include "profiler/tree/tally.h"
#include "profiler/tree/threads.h"
#include "strata/event.h"
#include "strata/event_tree.h"

namespace strata::internal {

// The options that shape the tree.
struct FoldOptions {
  int64_t warmup_steps = 0;
  int64_t warmup_calls = 0;
  size_t max_paths = 0;
};

// A call of a scope or span that has begun.
struct OpenCall {
  Execution execution;
  CallWork work;
  SiteId site = kOtherSite;
  int64_t before_reset_ns = 0;  // The time that a Reset() cut off.
  bool carried_over = false;
  // Nested in an overflow node, whose time includes it.
  bool absorbed = false;
};

struct OpenSpan : OpenCall {
  int64_t begin_ns = 0;
};

// What the streams of one profiler share: the tree so far, and whatever one
// stream leaves for another to find.
class TreeState {
 public:
  static constexpr size_t kMaxOpenSpans = 1'000'000;
  // Threads that share a path each have a cell for it.
  static constexpr size_t kCellsPerPath = 4;

  explicit TreeState(Symbols& table) : symbols(table) {}

  // Finds or adds the cell for a call of `site` under `parent`, and decides
  // whether the call is warm-up. `key` stands for the site and kind in the
  // parent's ChildTable, which gets it once nothing is left to decide.
  struct Placement {
    Cell* cell = nullptr;
    bool warmup_call = false;
    bool absorbed = false;
  };
  STRATA_INLINE Placement Place(ThreadCells& thread, Cell& parent, uint32_t key,
                                SiteId site, NodeKind kind,
                                bool is_span = false) {
    if (Cell* known = parent.children.Find(key)) [[likely]] {
      return {known};
    }
    return PlaceSlowly(thread, parent, key, site, kind, is_span);
  }

  // The cell of a call that began on any thread, which may have exited since.
  Cell& CellOf(const Execution& execution) {
    return threads.CellOf(threads.Locate(execution.thread), execution.node);
  }

  // Adds a call that has ended to `cell`. If it was not timed, `time` is zero.
  STRATA_INLINE void FinishCall(Cell& cell, const OpenCall& call, bool timed,
                                CallTime time, int64_t end_ns) {
    Tally& tally = cell.tally(call.execution.warmup);
    if (call.carried_over) [[unlikely]] {
      tally.AddPartial(Tally::Part::kCarriedOver, timed, time);
      return;
    }
    if (timed) {
      tally.AddTimed(time, end_ns);
    } else {
      tally.AddUntimed();
    }
    if (!call.work.empty() && !tally.AddWork(call.work, timed, time.total_ns)) {
      diagnostics.Add(DiagnosticKind::kTooManyVariants);
    }
  }
  void AddMeasurement(Cell& cell, const Execution& execution, SiteId metric,
                      double value, int64_t at_ns);
  void AddCounterValue(SiteId counter, int64_t sequence, double value,
                       const Execution& within, int64_t at_ns);
  // Stops waiting for counter values that are missing.
  void FinishCounters();
  void ClearCounters();
  std::vector<Metric> Counters() const;

  // Appends an event about `execution`, for the caller to complete.
  Event& Emit(EventKind kind, const Execution& execution, SiteId site);

  Symbols& symbols;
  FoldOptions options;
  Timeline timeline;
  Paths paths;
  Threads threads;
  Diagnostics diagnostics;

  Links links;
  absl::flat_hash_map<LinkKey, OpenSpan> open_spans;
  // The last link read from each stream that is still being read.
  absl::flat_hash_map<uint32_t, uint64_t> last_links;
  uint32_t last_stream_id = 0;
  uint64_t last_execution = 0;
  // Calls up to this one are no longer in the figures.
  uint64_t last_execution_before_reset = 0;
  int64_t outstanding_measurements = 0;

  bool wants_events = false;
  std::vector<Event> events;

 private:
  struct CounterSample {
    double value;
    int64_t at_ns;
    Execution within;
  };
  struct Counter {
    const Label* label = nullptr;  // Its name, without the unit.
    MetricTally tally;
    OrderedMerge<CounterSample> merge;
  };

  Placement PlaceSlowly(ThreadCells& thread, Cell& parent, uint32_t key,
                        SiteId site, NodeKind kind, bool is_span);
  bool IsUsable(SiteId metric, double value);
  void ApplyCounterSample(Counter& counter, const CounterSample& sample);

  std::map<SiteId, Counter> counters_;
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_TREE_TREE_STATE_H_
