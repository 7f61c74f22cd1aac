#include "strata/report.h"

#include <ostream>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "listeners/analysis/memory_view.h"
#include "listeners/report_tables.h"
#include "listeners/table.h"
#include "strata/event_tree.h"

namespace strata {

void PrintReport(std::ostream& out, const EventTree& tree,
                 const ReportOptions& options) {
  std::vector<reporting::Table> tables;
  reporting::AppendView(tree, options, tables);
  if (options.view == View::kTree) reporting::AppendMemoryBrief(tree, tables);
  reporting::AppendFooter(tree, tables);
  reporting::PrintTables(out, tables, options);
}

std::string FormatReport(const EventTree& tree, const ReportOptions& options) {
  std::ostringstream out;
  PrintReport(out, tree, options);
  return std::move(out).str();
}

std::ostream& operator<<(std::ostream& out, const EventTree& tree) {
  PrintReport(out, tree);
  return out;
}

}  // namespace strata
