#include "listeners/analysis/metric_columns.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "listeners/table.h"
#include "strata/event_tree.h"

namespace strata::reporting {
namespace {

constexpr std::size_t kMaxColumns = 4;
constexpr int kPriority = 70;

// What a MemoryTracker measures: "<pool> peak" and so on, in bytes.
struct PoolFigure {
  std::string_view suffix;
  int priority;
};
constexpr auto kPoolFigures = std::to_array<PoolFigure>(
    {{" peak", 82}, {" net", 45}, {" allocated", 35}, {" freed", 15}});
constexpr const PoolFigure* kPeak = kPoolFigures.data();
constexpr std::size_t kMaxPoolColumns = 4 * kPoolFigures.size();

// Null for any other metric.
const PoolFigure* FindPoolFigure(std::string_view name, std::string_view unit) {
  for (const PoolFigure& figure : kPoolFigures) {
    if (unit == "B" && name.ends_with(figure.suffix)) return &figure;
  }
  return nullptr;
}

std::string_view PoolOf(std::string_view name) {
  return name.substr(0, name.rfind(' '));
}

Column MetricColumn(std::string_view statistic, std::string_view name,
                    std::string_view unit) {
  return {
      .key = std::string("metric.").append(name).append(".").append(statistic),
      .heading = std::string(statistic).append(" ").append(name),
      .unit = unit,
      .priority = kPriority,
      .spills = true,
  };
}

// Of the pool's columns, only the first needs to name it if it is `alone`.
Column PoolColumn(std::string_view name, bool alone, bool detailed) {
  const PoolFigure* figure = FindPoolFigure(name, "B");
  Column column = MetricColumn(figure == kPeak ? "max" : "mean", name, "B");
  column.heading = alone && figure != kPeak ? figure->suffix.substr(1) : name;
  column.priority = figure->priority;
  column.spills = detailed || figure == kPeak;
  return column;
}

}  // namespace

MetricColumns::MetricColumns(const Tree& tree, bool detailed,
                             std::vector<Column>& columns)
    : detailed_(detailed) {
  absl::flat_hash_map<Key, std::size_t> paths;
  std::vector<Key> of_pools;
  for (const Node& node : tree.nodes) {
    for (const Metric& metric : node.figures.metrics) {
      const Key key = {metric.name, metric.unit};
      if (paths[key]++ > 0) continue;
      const bool of_pool = FindPoolFigure(metric.name, metric.unit) != nullptr;
      (of_pool ? of_pools : keys_).push_back(key);
    }
  }
  std::ranges::sort(keys_, [&](const Key& left, const Key& right) {
    return std::pair(paths.at(left), right) > std::pair(paths.at(right), left);
  });
  keys_.resize(std::min(keys_.size(), kMaxColumns));
  for (const auto& [name, unit] : keys_) {
    columns.push_back(MetricColumn("mean", name, unit));
  }

  std::ranges::sort(of_pools, {}, [](const Key& key) {
    return std::tuple(PoolOf(key.first), FindPoolFigure(key.first, key.second));
  });
  of_pools.resize(std::min(of_pools.size(), kMaxPoolColumns));
  for (const Key& key : of_pools) {
    const auto& [first, unit] = of_pools.front();
    const bool alone = FindPoolFigure(first, unit) == kPeak &&
                       PoolOf(first) == PoolOf(of_pools.back().first);
    columns.push_back(PoolColumn(key.first, alone, detailed));
    keys_.push_back(key);
  }
}

void MetricColumns::Fill(const Figures& figures, Row& row) const {
  const std::size_t first = row.cells.size();
  row.cells.resize(first + keys_.size());
  for (const Metric& metric : figures.metrics) {
    const auto add = [&](std::string_view statistic, std::string_view unit,
                         const Cell& cell) {
      row.fields.push_back({MetricColumn(statistic, metric.name, unit), cell});
    };
    const bool is_peak =
        metric.count > 0 && FindPoolFigure(metric.name, metric.unit) == kPeak;
    const Cell shown = is_peak ? Cell{metric.max} : MeanOf(metric);
    const auto key = std::ranges::find(keys_, Key(metric.name, metric.unit));
    if (key == keys_.end()) {
      add(is_peak ? "max" : "mean", metric.unit, shown);
    } else {
      row.cells[first + static_cast<std::size_t>(key - keys_.begin())] = shown;
    }
    if (detailed_ && metric.count > 0) {
      add("total", metric.unit, {metric.sum});
      add("min", metric.unit, {metric.min});
      add(is_peak ? "mean" : "max", metric.unit,
          is_peak ? MeanOf(metric) : Cell{metric.max});
      add("latest", metric.unit, {metric.latest});
    }
  }
}

Cell MeanOf(const Metric& metric) {
  if (metric.count == 0) return kUnknown;
  return {metric.sum / static_cast<double>(metric.count)};
}

}  // namespace strata::reporting
