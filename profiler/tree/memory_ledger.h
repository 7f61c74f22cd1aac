#ifndef STRATA_PROFILER_TREE_MEMORY_LEDGER_H_
#define STRATA_PROFILER_TREE_MEMORY_LEDGER_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "profiler/symbols/symbols.h"
#include "profiler/tree/memory_level.h"
#include "profiler/tree/ordered_merge.h"
#include "profiler/tree/pool_ledger.h"
#include "strata/base.h"
#include "strata/memory_profile.h"

namespace strata::internal {

class TreeState;

// Orders the memory records of all threads for the pools' ledgers: within a
// pool by sequence number, which is exact, and between pools by time. For the
// latter, they wait until every stream has been read to the same moment.
class MemoryLedger {
 public:
  explicit MemoryLedger(TreeState& state) : state_(state) {}

  // `fill` sets every field of a MemoryItem. Mostly it does so where the item
  // will stay, as copying fields just stored would wait for them.
  template <typename Fill>
  STRATA_INLINE void Push(SiteId site, int64_t sequence, const Fill& fill) {
    Pool& pool = last_pool_ != nullptr && site == last_site_
                     ? *last_pool_
                     : PendingPool(site);
    if (pool.merge.TakeTurn(sequence)) {
      MemoryItem& item = pool.ready.emplace_back();
      fill(item);
      pool.KeepInOrder(item);
    } else {
      MemoryItem item;
      fill(item);
      PushOutOfTurn(pool, sequence, item);
    }
    if (++pending_ == kMaxPending) Settle();
  }
  bool has_pending() const { return pending_ > 0; }
  // Every stream has been read to the same moment.
  void Settle();
  // No more will come for now: missing records are not waited for.
  void Finish();

  void BeginRecording();
  void EndRecording(int64_t ns);
  // Records are missing here.
  void NoteGap();
  void Reset(std::optional<int64_t> ns);
  // Owners' nodes are ids, not yet indices. `ns` is now, if it is recording.
  MemoryProfile ToProfile(std::optional<int64_t> ns, int64_t recorded_ns) const;

 private:
  struct Pool {
    Pool(TreeState& state, SiteId site, MemoryLevel& overall)
        : ledger(state, site, overall) {}
    // The sequence is the truth where ticks disagree with it.
    void KeepInOrder(MemoryItem& item) {
      item.ns = last_ns = std::max(last_ns, item.ns);
    }
    auto MakeReady() {
      return [this](const MemoryItem& item) {
        KeepInOrder(ready.emplace_back(item));
      };
    }

    PoolLedger ledger;
    OrderedMerge<MemoryItem> merge;
    std::vector<MemoryItem> ready;
    size_t applied = 0;
    int64_t last_ns = MemoryLevel::kNoTime;
    bool is_pending = false;
    bool follows_gap = false;  // Its next sequence number is unknown.
  };

  // Only reached with rings far larger than the default, or very many.
  static constexpr size_t kMaxPending = size_t{1} << 21;

  // Accounts for the time and the steps since its last event.
  void CatchUp(MemoryLevel& level, int64_t ns) const;
  // Finds or adds it, for the next Settle().
  Pool& PendingPool(SiteId site);
  void PushOutOfTurn(Pool& pool, int64_t sequence, const MemoryItem& item);

  TreeState& state_;
  MemoryLevel overall_;
  std::deque<Pool> pools_;
  absl::flat_hash_map<SiteId, Pool*> by_site_;
  SiteId last_site_ = kOtherSite;
  Pool* last_pool_ = nullptr;
  std::vector<Pool*> pending_pools_;
  size_t pending_ = 0;
  bool had_gap_ = false;
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_TREE_MEMORY_LEDGER_H_
