#include "profiler/tree/tree_builder.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "profiler/symbols/symbols.h"
#include "profiler/tree/assemble.h"
#include "profiler/tree/cell.h"
#include "profiler/tree/diagnostics.h"
#include "profiler/tree/stream_folder.h"
#include "profiler/tree/tally.h"
#include "profiler/tree/threads.h"
#include "profiler/tree/tree_state.h"
#include "strata/event_tree.h"

namespace strata::internal {
namespace {

CallTime TimeSoFar(const OpenSpan& span, int64_t now_ns) {
  const int64_t ns = std::max<int64_t>(now_ns - span.begin_ns, 0);
  return {ns, ns};
}

// Fills in what is a sum over all nodes.
void CountCalls(EventTree& tree, const TreeState& state,
                std::optional<double> clock_read_ns, Diagnostics& diagnostics) {
  int64_t clock_reads = 0;
  for (const Node& node : tree.nodes) {
    const Figures none;
    const Figures& warmup = node.warmup != nullptr ? *node.warmup : none;
    const int64_t calls = node.figures.count + warmup.count;
    const PathNode& path = state.paths[node.id];
    if (path.label == kOtherSite && !path.is_overflow) {
      diagnostics.Add(DiagnosticKind::kTooManyNames, calls);
    }
    if (node.kind == NodeKind::kMark) {
      clock_reads += calls;
    } else {
      clock_reads += 2 * (node.figures.timed + warmup.timed);
      tree.summary.calls += calls;
    }
  }
  if (clock_read_ns) {
    tree.summary.estimated_cost_ns =
        std::llround(static_cast<double>(clock_reads) * *clock_read_ns);
  }
}

}  // namespace

void TreeBuilder::BeginRecording(const FoldOptions& options, int64_t tick) {
  if (options.warmup_calls > state_.options.warmup_calls) {
    state_.threads.ClearChildTables();
  }
  state_.options = options;
  state_.timeline = {};
  start_tick_ = tick;
}

void TreeBuilder::EndRecording(int64_t tick) {
  for (const auto& [id, stream] : streams_) CutOpenScopes(stream, tick);
  streams_.clear();
  state_.last_links.clear();
  const int64_t now_ns = state_.timeline.Nanos(tick);
  for (const auto& [key, span] : state_.open_spans) {
    state_.CellOf(span.execution)
        .tally(span.execution.warmup)
        .AddPartial(Tally::Part::kUnfinished, true, TimeSoFar(span, now_ns));
    state_.links.Renew(key, span.execution);
  }
  state_.open_spans.clear();
  state_.FinishCounters();
  earlier_recordings_ns_ = RecordedNanos(tick);
  start_tick_.reset();
}

StreamFolder& TreeBuilder::AddStream(uint32_t id, ThreadKey thread) {
  state_.last_stream_id = id;
  state_.last_links[id] = 0;
  return streams_.try_emplace(id, state_, id, thread).first->second;
}

void TreeBuilder::EndStream(uint32_t id) {
  const auto ended = streams_.extract(id);
  if (ended.empty()) return;
  CutOpenScopes(ended.mapped(), std::nullopt);
  state_.last_links.erase(id);
  // A thread that records while it exits gets a second stream.
  const uint32_t thread = ended.mapped().thread().id;
  if (std::none_of(streams_.upper_bound(id), streams_.end(),
                   [thread](const auto& later) {
                     return later.second.thread().id == thread;
                   })) {
    state_.threads.Retire(thread);
  }
}

void TreeBuilder::CutOpenScopes(const StreamFolder& stream,
                                std::optional<int64_t> tick) {
  stream.VisitOpenScopes(
      tick, [](Cell& cell, bool warmup, bool timed, CallTime time) {
        cell.tally(warmup).AddPartial(Tally::Part::kUnfinished, timed, time);
      });
}

int64_t TreeBuilder::RecordedNanos(int64_t tick) const {
  if (!start_tick_) return earlier_recordings_ns_;
  return earlier_recordings_ns_ +
         std::max<int64_t>(0, state_.timeline.Nanos(tick) -
                                  state_.timeline.Nanos(*start_tick_));
}

void TreeBuilder::Reset(int64_t tick) {
  state_.threads.ClearFigures();
  state_.threads.ClearChildTables();
  state_.paths.RestartWarmup();
  state_.ClearCounters();
  state_.diagnostics = {};
  state_.outstanding_measurements = 0;
  for (auto& [id, stream] : streams_) stream.CarryOver(tick);
  const int64_t now_ns = state_.timeline.Nanos(tick);
  for (auto& [key, span] : state_.open_spans) {
    span.carried_over = true;
    span.before_reset_ns += now_ns - std::exchange(span.begin_ns, now_ns);
  }
  state_.last_execution_before_reset = state_.last_execution;
  if (start_tick_) start_tick_ = tick;
  earlier_recordings_ns_ = 0;
  stall_ns_ = 0;
}

EventTree TreeBuilder::Snapshot(int64_t tick,
                                std::optional<double> clock_read_ns) const {
  // What is open goes in cells of its own, beside those of its thread.
  std::map<const ThreadCells*, std::map<NodeId, Cell>> open;
  const auto add_open = [&](ThreadKey thread, NodeId node, bool warmup,
                            bool timed, CallTime time) {
    Cell& cell = open[state_.threads.Find(thread)][node];
    cell.node = node;
    cell.tally(warmup).AddPartial(Tally::Part::kUnfinished, timed, time);
  };
  for (const auto& entry : streams_) {
    const StreamFolder& stream = entry.second;
    stream.VisitOpenScopes(
        tick, [&](const Cell& cell, bool warmup, bool timed, CallTime time) {
          add_open(stream.thread(), cell.node, warmup, timed, time);
        });
  }
  const int64_t now_ns = state_.timeline.Nanos(tick);
  for (const auto& [key, span] : state_.open_spans) {
    add_open(span.execution.thread, span.execution.node, span.execution.warmup,
             true, TimeSoFar(span, now_ns));
  }

  EventTree tree;
  std::vector<const Cell*> all_cells;
  state_.threads.ForEach([&](const ThreadCells& thread) {
    std::vector<const Cell*> cells;
    for (const auto& [key, cell] : thread.cells) {
      if (!cell->empty()) cells.push_back(cell.get());
    }
    for (const auto& [node, cell] : open[&thread]) cells.push_back(&cell);
    if (cells.empty()) return;
    all_cells.insert(all_cells.end(), cells.begin(), cells.end());
    tree.threads.push_back({Assemble(state_, std::move(cells)), thread.key.id,
                            state_.symbols.site(thread.key.name).label.name,
                            std::max<int64_t>(thread.thread_count, 1),
                            thread.exited});
  });
  std::ranges::sort(tree.threads, {}, &ThreadTree::id);
  for (const auto& [node, cell] : open[nullptr]) all_cells.push_back(&cell);
  static_cast<Tree&>(tree) = Assemble(state_, std::move(all_cells));

  tree.counters = state_.Counters();
  tree.summary.running = start_tick_.has_value();
  tree.summary.recorded_ns = RecordedNanos(tick);
  tree.summary.stall_ns = stall_ns_;
  Diagnostics diagnostics = state_.diagnostics;
  diagnostics.Add(DiagnosticKind::kOutstandingMeasurements,
                  state_.outstanding_measurements);
  CountCalls(tree, state_, clock_read_ns, diagnostics);
  tree.diagnostics = diagnostics.List();
  return tree;
}

}  // namespace strata::internal
