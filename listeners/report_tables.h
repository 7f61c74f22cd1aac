// Chooses the tables of a report, and prints them.

#ifndef STRATA_LISTENERS_REPORT_TABLES_H_
#define STRATA_LISTENERS_REPORT_TABLES_H_

#include <iosfwd>
#include <span>
#include <vector>

#include "listeners/table.h"
#include "strata/event_tree.h"
#include "strata/report.h"

namespace strata::reporting {

// Appends the chosen view: one table, one for each thread, or those of memory.
void AppendView(const EventTree& tree, const ReportOptions& options,
                std::vector<Table>& tables);
// Appends what ends every report of a tree: its counters, the scopes that a
// crash left open, and last its summary.
void AppendFooter(const EventTree& tree, std::vector<Table>& tables);

void PrintTables(std::ostream& out, std::span<const Table> tables,
                 const ReportOptions& options);

}  // namespace strata::reporting

#endif  // STRATA_LISTENERS_REPORT_TABLES_H_
