#ifndef STRATA_PROFILER_TREE_POOL_LEDGER_H_
#define STRATA_PROFILER_TREE_POOL_LEDGER_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "profiler/base/wide_integers.h"
#include "profiler/recorder/record.h"
#include "profiler/symbols/symbols.h"
#include "profiler/tree/links.h"
#include "profiler/tree/memory_level.h"
#include "strata/event.h"
#include "strata/event_tree.h"
#include "strata/memory_profile.h"

namespace strata::internal {

class TreeState;

// A memory record, placed in the tree.
struct MemoryItem {
  int64_t ns = 0;
  uint64_t address = 0;
  int64_t bytes = 0;
  int64_t step_ordinal = 0;  // Of its step, or else of its thread's last.
  uint32_t instance = 0;
  SiteId tag = kOtherSite;
  Execution within;  // For kTrackStop, the call that is measured.
  MemoryOp op = MemoryOp::kAllocate;
};

// The blocks and figures of all pools of one name. It needs memory for live
// blocks and owners only.
class PoolLedger {
 public:
  // Further ones share the tag "(other)" outside any scope.
  static constexpr size_t kMaxOwners = 250'000;

  PoolLedger(TreeState& state, SiteId site, MemoryLevel& overall);

  // Items must come in the order in which they happened. `origin_ns` is the
  // start of the recording.
  void Apply(const MemoryItem& item, int64_t origin_ns);
  // Brings the blocks of items that are about to be applied into the cache.
  void Prefetch(std::span<const MemoryItem> items) const;

  MemoryLevel& level() { return level_; }
  const MemoryLevel& level() const { return level_; }
  // What happened to the blocks since the last recording is unknown.
  void ForgetBlocks();
  // Call before the levels restart.
  void ClearFigures();
  // Owners' nodes are ids, not yet indices.
  PoolProfile ToProfile(const MemoryLevel& level, const MemoryLevel& overall,
                        int64_t recorded_ns) const;

 private:
  struct Block {
    int64_t bytes;
    int64_t ns;  // MemoryLevel::kNoTime if it is older than the recording.
    uint32_t owner;
  };
  // One MemoryPool object.
  struct Instance {
    absl::flat_hash_map<uint64_t, Block> blocks;
    // Allocators may give one address to any number of these and to a block.
    absl::flat_hash_map<uint64_t, int64_t> empty_blocks;
    int64_t reserved = 0;
  };
  struct Owner {
    NodeId node = kRootNode;
    SiteId tag = kOtherSite;
    BlockTotal live = {};
    BlockTotal allocated = {};
    BlockTotal abandoned = {};  // In a pool that was destroyed.
    HeldAt at_peak = {};
    HeldAt at_overall_peak = {};
    HeldAt at_baseline = {};
    HeldAt at_last_step = {};
    int64_t lifetime_count = 0;
    int64_t max_lifetime_ns = 0;
    Int128 lifetime_ns = 0;
  };
  // An open MemoryTracker. Those around it catch up when it stops.
  struct Tracker {
    int64_t allocated = 0;
    int64_t freed = 0;
    int64_t peak = 0;
  };

  Instance& InstanceOf(uint32_t id);
  uint32_t OwnerOf(NodeId node, SiteId tag);
  void Change(Owner& owner, int64_t blocks, int64_t bytes);
  void Allocate(const MemoryItem& item);
  void Free(const MemoryItem& item);
  void FreeAll(const MemoryItem& item);
  void Release(const Block& block, const MemoryItem& item);
  void Reserve(Instance& instance, int64_t bytes);
  Tracker* TrackerOf(const MemoryItem& item);
  void StopTracker(const MemoryItem& item);
  void CountMistake(int64_t& count, DiagnosticKind kind);
  void Emit(EventKind kind, const MemoryItem& item, int64_t bytes,
            std::optional<SiteId> tag, std::optional<int64_t> lifetime_ns = {});

  TreeState& state_;
  const SiteId site_;
  MemoryLevel* const overall_;  // Null if the pool has a parent.
  MemoryLevel level_;
  PoolProfile counts_;  // The fields that need no other form.
  bool kept_ = true;    // Whether a filter keeps the item being applied.

  absl::node_hash_map<uint32_t, Instance> instances_;
  uint32_t last_instance_id_ = 0;
  Instance* last_instance_ = nullptr;
  std::vector<Owner> owners_;
  absl::flat_hash_map<uint64_t, uint32_t> owner_ids_;
  uint64_t last_owner_key_ = UINT64_MAX;
  uint32_t last_owner_ = 0;
  absl::flat_hash_map<uint32_t, std::vector<Tracker>> trackers_;  // By thread.
  std::optional<std::array<SiteId, 4>> tracker_metrics_;
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_TREE_POOL_LEDGER_H_
