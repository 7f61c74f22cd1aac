#ifndef STRATA_LISTENERS_ANALYSIS_OPEN_SCOPES_VIEW_H_
#define STRATA_LISTENERS_ANALYSIS_OPEN_SCOPES_VIEW_H_

#include "listeners/table.h"
#include "strata/event_tree.h"

namespace strata::reporting {

// Each thread's stack where a trace ends, if its program died or still runs.
// Any other tree gives no rows.
Table OpenScopesView(const EventTree& tree);

}  // namespace strata::reporting

#endif  // STRATA_LISTENERS_ANALYSIS_OPEN_SCOPES_VIEW_H_
