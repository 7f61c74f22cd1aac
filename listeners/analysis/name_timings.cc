#include "listeners/analysis/name_timings.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "listeners/analysis/figure_columns.h"
#include "listeners/analysis/wording.h"
#include "listeners/table.h"
#include "strata/event.h"
#include "strata/event_tree.h"
#include "strata/listeners.h"

namespace strata::reporting {
namespace {

constexpr auto kFigures = std::to_array<FigureChoice>({
    {Figure::kCount, 95},
    {Figure::kTotal, 90},
    {Figure::kMean, Column::kEssential},
    {Figure::kMin, 70},
    {Figure::kMax, 80},
    {Figure::kLatest, 50},
    {Figure::kWarmupCount, 40},
    {Figure::kWarmupTotal, 60},
});

void AddCall(Timing& timing, std::optional<std::int64_t> duration_ns) {
  ++timing.count;
  if (!duration_ns) return;
  const std::int64_t ns = *duration_ns;
  const std::int64_t sum_ns = timing.sum_ns.value_or(0) + ns;
  ++timing.timed;
  timing.sum_ns = sum_ns;
  timing.min_ns = std::min(timing.min_ns.value_or(ns), ns);
  timing.max_ns = std::max(timing.max_ns.value_or(ns), ns);
  timing.latest_ns = ns;
  timing.mean_ns =
      static_cast<double>(sum_ns) / static_cast<double>(timing.timed);
}

Figures ToFigures(const Timing& timing) {
  Figures figures = {.count = timing.count,
                     .total_ns = timing.sum_ns,
                     .total_estimated = timing.timed < timing.count,
                     .min_ns = timing.min_ns,
                     .max_ns = timing.max_ns,
                     .latest_ns = timing.latest_ns,
                     .mean_ns = timing.mean_ns};
  if (figures.total_estimated && timing.mean_ns) {
    figures.total_ns =
        std::llround(*timing.mean_ns * static_cast<double>(timing.count));
    // The untimed calls may hold either extreme.
    figures.min_ns = figures.max_ns = std::nullopt;
  }
  return figures;
}

}  // namespace

void NameTimings::Add(const Event& event) {
  if (event.kind != EventKind::kScopeEnd && event.kind != EventKind::kSpanEnd) {
    return;
  }
  auto found = entries_.find(event.label->name);
  if (found == entries_.end()) {
    if (entries_.size() >= options_.max_names) {
      ++left_out_;
      return;
    }
    found = entries_.try_emplace(event.label->name).first;
  }
  Entry& entry = found->second;
  const bool warmup = event.warmup || entry.warmup.count + entry.steady.count <
                                          options_.warmup_calls;
  AddCall(warmup ? entry.warmup : entry.steady, event.duration_ns);
  if (event.duration_ns) entry.latest_ns = event.duration_ns;
}

NameTimings::Entry NameTimings::Get(std::string_view name) const {
  const auto found = entries_.find(name);
  return found == entries_.end() ? Entry{} : found->second;
}

void NameTimings::Forget(std::string_view name) { entries_.erase(name); }

Table NameTimings::ToTable() const {
  std::vector<std::pair<std::int64_t, std::string_view>> order;
  order.reserve(entries_.size());
  for (const auto& [name, entry] : entries_) {
    order.emplace_back(-ToFigures(entry.steady).total_ns.value_or(0), name);
  }
  std::ranges::sort(order);

  Table table = {.view = "timings",
                 .name_heading = "name",
                 .columns = FigureColumns(kFigures, /*detailed=*/false)};
  for (const auto& [negated_total, name] : order) {
    const Entry& entry = entries_.at(name);
    const Figures warmup = ToFigures(entry.warmup);
    table.rows.push_back(
        {.name = std::string(name),
         .cells = FigureCells(kFigures, ToFigures(entry.steady),
                              HasCalls(warmup) ? &warmup : nullptr, {})});
  }
  if (table.rows.empty()) table.remarks = {"No calls were timed."};
  if (left_out_ > 0) {
    table.diagnostics.push_back(
        "Left out " + Counted(left_out_, "call") + " past the limit of " +
        Counted(static_cast<std::int64_t>(options_.max_names), "name") +
        "; raise max_names to keep more.");
  }
  return table;
}

}  // namespace strata::reporting
