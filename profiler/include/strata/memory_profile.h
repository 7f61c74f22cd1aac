// The part of an EventTree that comes from memory pools. Sizes are in bytes,
// and an empty optional means unknown.

#ifndef STRATA_MEMORY_PROFILE_H_
#define STRATA_MEMORY_PROFILE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace strata {

struct BlockTotal {
  std::int64_t blocks = 0;
  std::int64_t bytes = 0;

  friend bool operator==(const BlockTotal&, const BlockTotal&) = default;
};

// The blocks that one path allocated with one tag, in one pool.
struct MemoryOwner {
  // An index into EventTree::nodes. The root's is for blocks allocated outside
  // any scope, or declared at the start.
  std::size_t node = 0;
  std::string_view tag = {};

  BlockTotal allocated = {};
  BlockTotal at_peak = {};          // Of its pool.
  BlockTotal at_overall_peak = {};  // Zero in a pool that has a parent.
  // Live at the end, or when their pool was destroyed.
  BlockTotal never_freed = {};
  // Over MemoryUse::steps_compared of its pool.
  std::int64_t growth_bytes = 0;

  // Of those that were allocated and freed within the recording.
  std::int64_t lifetime_count = 0;
  std::optional<double> mean_lifetime_ns = {};
  std::optional<std::int64_t> max_lifetime_ns = {};
};

// How much a pool held, or all pools together.
struct MemoryUse {
  std::int64_t peak_bytes = 0;
  // When the peak was first reached, from the start of the recording, and the
  // innermost step of the thread that reached it.
  std::optional<std::int64_t> peak_ns = {};
  std::optional<std::int64_t> peak_step = {};
  std::int64_t live_bytes = 0;
  std::optional<double> mean_bytes = {};  // Weighted by time.

  // Live bytes are compared from the start of each step, of any name, to the
  // next. The first step after warm-up is left out, since it fills caches.
  std::int64_t steps_compared = 0;
  std::int64_t steps_grown = 0;
  std::int64_t growth_bytes = 0;  // Over all of them.
};

struct PoolProfile : MemoryUse {
  std::string_view name = {};
  std::string_view parent = {};  // Empty unless it is carved out of another.

  std::optional<std::int64_t> reserved_bytes = {};
  std::optional<std::int64_t> peak_reserved_bytes = {};
  BlockTotal swapped_in = {};
  BlockTotal swapped_out = {};

  // Frees of no live block: one from before the recording, or a second free.
  std::int64_t unmatched_frees = 0;
  // Allocations at a live address. The earlier block is taken as freed.
  std::int64_t double_allocations = 0;
  std::int64_t failed_allocations = 0;

  std::vector<MemoryOwner> owners = {};  // In the order first seen.
};

struct MemoryProfile {
  std::vector<PoolProfile> pools = {};  // In the order first seen.
  MemoryUse overall = {};               // Of the pools without a parent.
  // False if records were dropped, or are missing from a trace.
  bool exact = true;
  // A filter ended the figures early: `never_freed` is what was live there.
  bool ends_early = false;
};

}  // namespace strata

#endif  // STRATA_MEMORY_PROFILE_H_
