#ifndef STRATA_LISTENERS_ANALYSIS_METRIC_COLUMNS_H_
#define STRATA_LISTENERS_ANALYSIS_METRIC_COLUMNS_H_

#include <string_view>
#include <utility>
#include <vector>

#include "listeners/table.h"
#include "strata/event_tree.h"

namespace strata::reporting {

// Places the instruments' measurements in a table. Those on most paths get a
// column with their mean, and the rest go with their rows as fields. A peak of
// memory shows its maximum instead.
class MetricColumns {
 public:
  // Appends its columns to `columns`.
  MetricColumns(const Tree& tree, bool detailed, std::vector<Column>& columns);

  // Appends a cell for each of its columns to `row`, and fields.
  void Fill(const Figures& figures, Row& row) const;

 private:
  using Key = std::pair<std::string_view, std::string_view>;  // Name and unit.

  bool detailed_;
  std::vector<Key> keys_;
};

// Unknown if the metric has no values.
Cell MeanOf(const Metric& metric);

}  // namespace strata::reporting

#endif  // STRATA_LISTENERS_ANALYSIS_METRIC_COLUMNS_H_
