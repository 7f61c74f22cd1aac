#include "profiler/tree/memory_ledger.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "profiler/symbols/symbols.h"
#include "profiler/tree/memory_level.h"
#include "profiler/tree/pool_ledger.h"
#include "profiler/tree/tree_state.h"
#include "strata/event_tree.h"
#include "strata/memory_profile.h"

namespace strata::internal {

MemoryLedger::Pool& MemoryLedger::PendingPool(SiteId site) {
  Pool*& pool = by_site_[site];
  if (pool == nullptr) {
    pool = &pools_.emplace_back(state_, site, overall_);
    pool->follows_gap = had_gap_;
    pool->ledger.level().RestartSteps(overall_.baseline_step - 2);
  }
  if (!std::exchange(pool->is_pending, true)) pending_pools_.push_back(pool);
  last_site_ = site;
  return *(last_pool_ = pool);
}

void MemoryLedger::PushOutOfTurn(Pool& pool, int64_t sequence,
                                 const MemoryItem& item) {
  if (!pool.merge.Push(sequence, item, pool.MakeReady())) {
    state_.diagnostics.Add(DiagnosticKind::kOutOfOrder);
  }
}

void MemoryLedger::Settle() {
  constexpr size_t kPrefetched = 64;
  std::vector<Pool*> heap = std::exchange(pending_pools_, {});
  pending_ = 0;
  last_pool_ = nullptr;
  std::erase_if(heap, [this](Pool* pool) {
    if (had_gap_) {
      pool->merge.SkipMissing(std::exchange(pool->follows_gap, false),
                              pool->MakeReady());
    }
    pool->is_pending = had_gap_ && pool->merge.has_waiting();
    if (pool->is_pending) pending_pools_.push_back(pool);
    return pool->ready.empty();
  });
  const auto next_ns = [](const Pool* pool) {
    return pool->ready[pool->applied].ns;
  };
  const auto is_later = [&](const Pool* a, const Pool* b) {
    return next_ns(a) > next_ns(b);
  };
  const int64_t origin_ns = state_.timeline.Nanos(state_.first_tick);
  std::ranges::make_heap(heap, is_later);
  while (!heap.empty()) {
    std::ranges::pop_heap(heap, is_later);
    Pool& pool = *heap.back();
    const int64_t until_ns =
        heap.size() > 1 ? next_ns(heap.front()) : INT64_MAX;
    const size_t count = pool.ready.size();
    for (; pool.applied < count && next_ns(&pool) <= until_ns; ++pool.applied) {
      if (pool.applied % kPrefetched == 0) {
        pool.ledger.Prefetch(
            std::span(pool.ready)
                .subspan(pool.applied,
                         std::min(kPrefetched, count - pool.applied)));
      }
      pool.ledger.Apply(pool.ready[pool.applied], origin_ns);
    }
    if (pool.applied < count) {
      std::ranges::push_heap(heap, is_later);
    } else {
      pool.ready.clear();
      pool.applied = 0;
      heap.pop_back();
    }
  }
}

void MemoryLedger::Finish() {
  for (Pool& pool : pools_) {
    pool.merge.Finish(pool.MakeReady());
    if (!std::exchange(pool.is_pending, true)) pending_pools_.push_back(&pool);
  }
  Settle();
}

void MemoryLedger::BeginRecording() {
  for (Pool& pool : pools_) {
    pool.ledger.ForgetBlocks();
    pool.ledger.level().RestartSteps(state_.last_step_ordinal);
    pool.ledger.level().last_ns = pool.last_ns = MemoryLevel::kNoTime;
  }
  overall_.RestartSteps(state_.last_step_ordinal);
  overall_.last_ns = MemoryLevel::kNoTime;
}

void MemoryLedger::CatchUp(MemoryLevel& level, int64_t ns) const {
  const int64_t from_ns = state_.MemoryFromNanos();
  ns = std::min(ns, state_.MemoryToNanos());
  if (ns < from_ns) return;
  // A range with no event in it still has what was live.
  if (level.last_ns == MemoryLevel::kNoTime && level.live != 0) {
    level.last_ns = from_ns;
    level.NotePeak(from_ns - state_.timeline.Nanos(state_.first_tick), 0);
  }
  level.AdvanceTo(ns);
  if (level.follows_steps()) level.NoteStep(state_.last_step_ordinal);
}

void MemoryLedger::EndRecording(int64_t ns) {
  for (Pool& pool : pools_) CatchUp(pool.ledger.level(), ns);
  CatchUp(overall_, ns);
}

void MemoryLedger::NoteGap() {
  had_gap_ = true;
  for (Pool& pool : pools_) pool.follows_gap = true;
}

void MemoryLedger::Reset(std::optional<int64_t> ns) {
  // Between recordings, what is live is no longer known.
  if (!ns) BeginRecording();
  const int64_t now_ns = ns.value_or(MemoryLevel::kNoTime);
  const int64_t since_start_ns =
      now_ns - state_.timeline.Nanos(state_.first_tick);
  for (Pool& pool : pools_) {
    pool.ledger.ClearFigures();
    pool.ledger.level().Restart(now_ns, since_start_ns);
    pool.ledger.level().RestartSteps(state_.last_step_ordinal);
  }
  overall_.Restart(now_ns, since_start_ns);
  overall_.RestartSteps(state_.last_step_ordinal);
}

MemoryProfile MemoryLedger::ToProfile(std::optional<int64_t> ns,
                                      int64_t recorded_ns) const {
  const auto up_to_now = [&](MemoryLevel level) {
    if (ns) CatchUp(level, *ns);
    return level;
  };
  const MemoryLevel overall = up_to_now(overall_);
  if (state_.filter.first_step != INT64_MIN) {
    recorded_ns = overall.last_ns == MemoryLevel::kNoTime
                      ? 0
                      : overall.last_ns - state_.MemoryFromNanos();
  }
  MemoryProfile profile = {
      .overall = overall.ToUse(recorded_ns),
      .exact =
          !had_gap_ &&
          state_.diagnostics.CountOf(DiagnosticKind::kDroppedRecords) == 0 &&
          state_.diagnostics.CountOf(DiagnosticKind::kOutOfOrder) == 0,
      .ends_early = state_.MemoryToNanos() != INT64_MAX};
  for (const Pool& pool : pools_) {
    PoolProfile figures = pool.ledger.ToProfile(up_to_now(pool.ledger.level()),
                                                overall, recorded_ns);
    if (!figures.owners.empty() || figures.peak_reserved_bytes ||
        (figures.unmatched_frees | figures.failed_allocations) != 0) {
      profile.pools.push_back(std::move(figures));
    }
  }
  return profile;
}

}  // namespace strata::internal
