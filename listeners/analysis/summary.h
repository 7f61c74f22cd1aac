#ifndef STRATA_LISTENERS_ANALYSIS_SUMMARY_H_
#define STRATA_LISTENERS_ANALYSIS_SUMMARY_H_

#include "listeners/table.h"
#include "strata/event_tree.h"

namespace strata::reporting {

// A table with no rows: the clock, the profiler's own cost and the diagnostics.
Table SummaryOf(const EventTree& tree);

}  // namespace strata::reporting

#endif  // STRATA_LISTENERS_ANALYSIS_SUMMARY_H_
