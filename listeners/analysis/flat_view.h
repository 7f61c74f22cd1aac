#ifndef STRATA_LISTENERS_ANALYSIS_FLAT_VIEW_H_
#define STRATA_LISTENERS_ANALYSIS_FLAT_VIEW_H_

#include "listeners/analysis/view_options.h"
#include "listeners/table.h"
#include "strata/event_tree.h"

namespace strata::reporting {

// A row per name of a scope or span, by falling self time. Labels that differ
// only in their Op share a row. A call nested synchronously in another of its
// name adds nothing to the total.
Table FlatView(const Tree& tree, const ViewOptions& options);

}  // namespace strata::reporting

#endif  // STRATA_LISTENERS_ANALYSIS_FLAT_VIEW_H_
