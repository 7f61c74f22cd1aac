// The figures of whole memory pools.

#ifndef STRATA_LISTENERS_ANALYSIS_MEMORY_POOLS_H_
#define STRATA_LISTENERS_ANALYSIS_MEMORY_POOLS_H_

#include "listeners/table.h"
#include "strata/memory_profile.h"

namespace strata::reporting {

// A row per pool, in their order.
Table PoolsOf(const MemoryProfile& memory);

// One row with the same columns, for all pools together.
Table OverallOf(const MemoryProfile& memory);

}  // namespace strata::reporting

#endif  // STRATA_LISTENERS_ANALYSIS_MEMORY_POOLS_H_
