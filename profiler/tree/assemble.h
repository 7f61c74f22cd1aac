#ifndef STRATA_PROFILER_TREE_ASSEMBLE_H_
#define STRATA_PROFILER_TREE_ASSEMBLE_H_

#include <vector>

#include "profiler/tree/cell.h"
#include "profiler/tree/tree_state.h"
#include "strata/event_tree.h"

namespace strata::internal {

// The tree of the paths that `cells` are on, with the cells of each merged.
Tree Assemble(const TreeState& state, std::vector<const Cell*> cells);

}  // namespace strata::internal

#endif  // STRATA_PROFILER_TREE_ASSEMBLE_H_
