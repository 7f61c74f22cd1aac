// Chooses the tables that say what memory pools held, and for whom.

#ifndef STRATA_LISTENERS_ANALYSIS_MEMORY_VIEW_H_
#define STRATA_LISTENERS_ANALYSIS_MEMORY_VIEW_H_

#include <vector>

#include "listeners/analysis/memory_owners.h"
#include "listeners/table.h"
#include "strata/event_tree.h"

namespace strata::reporting {

// For a person: the pools, then each table that has something to say.
void AppendMemoryView(const EventTree& tree, const OwnerLimits& limits,
                      std::vector<Table>& tables);

// For a program: always the same tables, with every row.
void AppendMemoryRecords(const EventTree& tree, std::vector<Table>& tables);

// The pools' peaks and the largest owners then. Nothing if there are no pools.
void AppendMemoryBrief(const EventTree& tree, std::vector<Table>& tables);

}  // namespace strata::reporting

#endif  // STRATA_LISTENERS_ANALYSIS_MEMORY_VIEW_H_
