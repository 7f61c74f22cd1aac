#include "listeners/analysis/metric_columns.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "listeners/table.h"
#include "strata/event_tree.h"

namespace strata::reporting {
namespace {

constexpr std::size_t kMaxColumns = 4;
constexpr int kPriority = 70;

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

}  // namespace

MetricColumns::MetricColumns(const Tree& tree, bool detailed,
                             std::vector<Column>& columns)
    : detailed_(detailed) {
  absl::flat_hash_map<Key, std::size_t> paths;
  for (const Node& node : tree.nodes) {
    for (const Metric& metric : node.figures.metrics) {
      const Key key = {metric.name, metric.unit};
      if (paths[key]++ == 0) keys_.push_back(key);
    }
  }
  std::ranges::sort(keys_, [&](const Key& left, const Key& right) {
    return std::pair(paths.at(left), right) > std::pair(paths.at(right), left);
  });
  keys_.resize(std::min(keys_.size(), kMaxColumns));
  for (const auto& [name, unit] : keys_) {
    columns.push_back(MetricColumn("mean", name, unit));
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
    const auto key = std::ranges::find(keys_, Key(metric.name, metric.unit));
    if (key == keys_.end()) {
      add("mean", metric.unit, MeanOf(metric));
    } else {
      row.cells[first + static_cast<std::size_t>(key - keys_.begin())] =
          MeanOf(metric);
    }
    if (detailed_ && metric.count > 0) {
      add("total", metric.unit, {metric.sum});
      add("min", metric.unit, {metric.min});
      add("max", metric.unit, {metric.max});
      add("latest", metric.unit, {metric.latest});
    }
  }
}

Cell MeanOf(const Metric& metric) {
  if (metric.count == 0) return kUnknown;
  return {metric.sum / static_cast<double>(metric.count)};
}

}  // namespace strata::reporting
