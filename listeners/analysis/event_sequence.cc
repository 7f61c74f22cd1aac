#include "listeners/analysis/event_sequence.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "listeners/analysis/memory_log.h"
#include "listeners/analysis/wording.h"
#include "listeners/table.h"
#include "strata/event.h"
#include "strata/label.h"

namespace strata::reporting {
namespace {

std::vector<Column> Columns() {
  return {
      {"start_ns", "start", "ns", Notation::kTimestamp, 90},
      {"duration_ns", "duration", "ns", Notation::kScaled, Column::kEssential},
      {"value", "value", "", Notation::kScaled, 60, /*spills=*/true},
      {"step", "step", "", Notation::kNonZero, 50},
      {"thread", "thread", "", Notation::kText, 70},
      {"thread_id", "", "", Notation::kIdentifier, Column::kHidden},
      {"kind", "", "", Notation::kText, Column::kHidden},
  };
}

std::string_view KindOf(const Event& first) {
  if (first.kind == EventKind::kCounter) return "counter";
  if (first.kind == EventKind::kMark) return "mark";
  return first.kind == EventKind::kSpanBegin ? "span" : "scope";
}

}  // namespace

void EventSequence::Add(const Event& event) {
  if (IsMemoryEvent(event)) return;
  const bool wanted = !options_.step || event.step == *options_.step;
  const bool is_end =
      event.kind == EventKind::kScopeEnd || event.kind == EventKind::kSpanEnd;
  if (!is_end && event.kind != EventKind::kMeasurement) {
    if (wanted && Admit()) Keep(event);
    return;
  }
  const auto call = calls_.find(event.execution);
  if (call == calls_.end()) {
    if (!is_end && wanted && kept_ == options_.max_events) ++left_out_;
    return;
  }
  Entry& entry = entries_[call->second];
  if (is_end) {
    entry.ended = true;
    entry.duration_ns = event.duration_ns;
  } else if (Admit()) {
    entry.measurements.push_back(
        {{.key = std::string("metric.").append(event.metric),
          .heading = std::string(event.metric),
          .unit = event.unit},
         {event.value}});
  }
}

bool EventSequence::Admit() {
  if (kept_ == options_.max_events) {
    ++left_out_;
    return false;
  }
  ++kept_;
  return true;
}

void EventSequence::Keep(const Event& event) {
  Lane& lane =
      lanes_.try_emplace(event.thread, Lane{lanes_.size()}).first->second;
  // A counter has the depth of the scope around it. Going by depth too closes
  // the scopes whose end never came, such as those open at a stop.
  const std::uint32_t depth =
      event.depth + (event.kind == EventKind::kCounter ? 1 : 0);
  while (!lane.open.empty()) {
    const Entry& around = entries_[lane.open.back()];
    if (!around.ended && around.first.depth < depth) break;
    lane.open.pop_back();
  }
  const std::size_t index = entries_.size();
  entries_.push_back(
      {.first = event, .lane = lane.number, .depth = lane.open.size()});
  if (event.kind == EventKind::kScopeBegin) lane.open.push_back(index);
  if (event.kind == EventKind::kScopeBegin ||
      event.kind == EventKind::kSpanBegin) {
    calls_[event.execution] = index;
  }
}

Row EventSequence::ToRow(const Entry& entry, std::int64_t origin_ns,
                         bool detailed) {
  const Event& event = entry.first;
  Row row = {.name = std::string(event.label->name),
             .qualifier = Qualifier(*event.label),
             .depth = entry.depth,
             .asynchronous = event.kind == EventKind::kSpanBegin,
             .fields = entry.measurements};
  Cell duration;
  Cell value;
  if (event.kind == EventKind::kCounter) {
    AppendWord(row.qualifier, "counter");
    value = {.value = event.value, .unit = event.unit};
  } else if (event.kind == EventKind::kMark) {
    AppendWord(row.qualifier, "mark");
  } else {
    duration =
        entry.ended ? CellOf(entry.duration_ns) : Cell{Null{"unfinished"}};
  }
  if (event.warmup && entry.depth == 0) AppendWord(row.qualifier, "warm-up");
  row.cells = {event.time_ns ? Cell{*event.time_ns - origin_ns} : kUnknown,
               duration,
               value,
               event.step == 0 ? Cell{} : Cell{event.step},
               Cell{event.thread_name},
               Cell{std::int64_t{event.thread}},
               Cell{KindOf(event)}};
  if (detailed) {
    if (event.variant != nullptr) {
      row.remarks.push_back(ToString(*event.variant));
    }
    if (event.location != nullptr) {
      row.remarks.push_back(Describe(*event.location));
    }
  }
  return row;
}

Table EventSequence::ToTable(bool detailed) const {
  std::int64_t origin_ns = std::numeric_limits<std::int64_t>::max();
  std::vector<std::vector<const Entry*>> lanes(lanes_.size());
  for (const Entry& entry : entries_) {
    origin_ns = std::min(origin_ns, entry.first.time_ns.value_or(origin_ns));
    lanes[entry.lane].push_back(&entry);
  }

  Table table = {
      .view = "events", .name_heading = "event", .columns = Columns()};
  if (options_.step) table.title = "Step " + std::to_string(*options_.step);
  for (const std::vector<const Entry*>& lane : lanes) {
    for (const Entry* entry : lane) {
      table.rows.push_back(ToRow(*entry, origin_ns, detailed));
    }
  }
  if (left_out_ > 0) {
    table.diagnostics.push_back(LeftOutEvents(left_out_, options_.max_events));
  } else if (table.rows.empty()) {
    table.remarks = {"No events were recorded."};
  }
  return table;
}

}  // namespace strata::reporting
