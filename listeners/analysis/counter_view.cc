#include "listeners/analysis/counter_view.h"

#include <span>
#include <string>
#include <utility>

#include "listeners/analysis/metric_columns.h"
#include "listeners/table.h"
#include "strata/event_tree.h"

namespace strata::reporting {

Table CounterView(std::span<const Metric> counters) {
  Table table = {
      .view = "counters",
      .name_heading = "counter",
      .columns = {{.key = "count", .heading = "values", .priority = 10},
                  {.key = "latest", .heading = "latest"},
                  {.key = "mean", .heading = "mean", .priority = 20},
                  {.key = "min", .heading = "min", .priority = 30},
                  {.key = "max", .heading = "max", .priority = 40}},
  };
  for (const Metric& counter : counters) {
    if (counter.count == 0) continue;
    Row row = {.name = std::string(counter.name), .cells = {{counter.count}}};
    for (Cell cell : {Cell{counter.latest}, MeanOf(counter), Cell{counter.min},
                      Cell{counter.max}}) {
      cell.unit = counter.unit;
      row.cells.push_back(cell);
    }
    table.rows.push_back(std::move(row));
  }
  return table;
}

}  // namespace strata::reporting
