// Ranks the paths and tags that allocated from memory pools.

#ifndef STRATA_LISTENERS_ANALYSIS_MEMORY_OWNERS_H_
#define STRATA_LISTENERS_ANALYSIS_MEMORY_OWNERS_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "listeners/table.h"
#include "strata/event_tree.h"
#include "strata/memory_profile.h"

namespace strata::reporting {

using Pools = std::span<const PoolProfile>;

enum class OwnerTable : std::uint8_t {
  // A row per path and tag that has any such bytes.
  kAtPeak,
  kAtOverallPeak,
  kNeverFreed,
  kGrowth,
  // Every figure, by allocated bytes.
  kOwners,  // A row per path and tag.
  kTags,
  kPaths,
};

// Which owners share one last row. By default, none.
struct OwnerLimits {
  double fold = 0;      // As in ReportOptions.
  std::size_t top = 0;  // Unless zero, all after so many.
};

// Largest first. `pools` are some of the tree's, and are never merged.
Table OwnersOf(const EventTree& tree, Pools pools, OwnerTable kind,
               const OwnerLimits& limits);

// The owners of kAtPeak or kAtOverallPeak, as a program gets them within a row.
List PeakList(const EventTree& tree, Pools pools, OwnerTable kind);

}  // namespace strata::reporting

#endif  // STRATA_LISTENERS_ANALYSIS_MEMORY_OWNERS_H_
