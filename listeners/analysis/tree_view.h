#ifndef STRATA_LISTENERS_ANALYSIS_TREE_VIEW_H_
#define STRATA_LISTENERS_ANALYSIS_TREE_VIEW_H_

#include <cstdint>

#include "listeners/analysis/view_options.h"
#include "listeners/table.h"
#include "strata/event_tree.h"

namespace strata::reporting {

// A row per path, in depth-first order. Top-level shares are of `recorded_ns`,
// or of their sum where threads make that more.
Table TreeView(const Tree& tree, std::int64_t recorded_ns,
               const ViewOptions& options);

}  // namespace strata::reporting

#endif  // STRATA_LISTENERS_ANALYSIS_TREE_VIEW_H_
