#ifndef STRATA_LISTENERS_ANALYSIS_COUNTER_VIEW_H_
#define STRATA_LISTENERS_ANALYSIS_COUNTER_VIEW_H_

#include <span>

#include "listeners/table.h"
#include "strata/event_tree.h"

namespace strata::reporting {

// A row per counter, in the order given.
Table CounterView(std::span<const Metric> counters);

}  // namespace strata::reporting

#endif  // STRATA_LISTENERS_ANALYSIS_COUNTER_VIEW_H_
