#ifndef STRATA_PROFILER_TREE_ORDERED_MERGE_H_
#define STRATA_PROFILER_TREE_ORDERED_MERGE_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <utility>
#include <vector>

#include "strata/base.h"

namespace strata::internal {

// Puts records from several threads back in the order of the numbers, from 1,
// that they drew from a shared atomic count. Ticks cannot do this: two cores
// may read them in the opposite order to that of their stores.
template <typename Item>
class OrderedMerge {
 public:
  // Past this many waiting items, the missing ones are no longer waited for.
  static constexpr size_t kMaxWaiting = size_t{1} << 22;

  // Calls `emit` on each item whose turn has come. Returns false if this one's
  // turn had passed; it is emitted all the same.
  template <typename Emit>
  STRATA_INLINE bool Push(int64_t sequence, const Item& item,
                          const Emit& emit) {
    if (sequence < next_) {
      emit(item);
      return false;
    }
    if (sequence == next_) {
      emit(item);
      ++next_;
    } else {
      Wait(sequence, item);
    }
    if (waiting_ > 0) EmitReady(emit);
    return true;
  }

  // Whether this number's turn has come and nothing waits. If so it counts as
  // pushed, and the caller emits its item.
  bool TakeTurn(int64_t sequence) {
    if (sequence != next_ || waiting_ > 0) return false;
    ++next_;
    return true;
  }

  // For when some numbers will never come: gives up on those that the items
  // which were waiting at the last call still wait for. With `all`, on every
  // one.
  template <typename Emit>
  void SkipMissing(bool all, const Emit& emit) {
    const int64_t limit = std::exchange(overdue_, highest_waiting_);
    while (waiting_ > 0 && (all || runs_.front()->front().sequence <= limit)) {
      EmitFirst(emit);
    }
    EmitReady(emit);
  }
  bool has_waiting() const { return waiting_ > 0; }

  // Emits whatever waits, and expects number 1 next.
  template <typename Emit>
  void Finish(const Emit& emit) {
    while (waiting_ > 0) EmitFirst(emit);
    next_ = 1;
    highest_waiting_ = overdue_ = 0;
  }

 private:
  struct Waiting {
    int64_t sequence;
    Item item;
  };
  // A thread's items come in ascending order, so there are few of these.
  using Run = std::deque<Waiting>;

  static bool StartsLater(const std::unique_ptr<Run>& a,
                          const std::unique_ptr<Run>& b) {
    return a->front().sequence > b->front().sequence;
  }

  void Wait(int64_t sequence, const Item& item) {
    if (last_run_ != nullptr && last_run_->back().sequence < sequence) {
      last_run_->push_back({sequence, item});
    } else {
      last_run_ =
          runs_.emplace_back(std::make_unique<Run>(1, Waiting{sequence, item}))
              .get();
      std::ranges::push_heap(runs_, StartsLater);
    }
    ++waiting_;
    highest_waiting_ = std::max(highest_waiting_, sequence);
  }

  template <typename Emit>
  void EmitReady(const Emit& emit) {
    while (waiting_ > 0 && (runs_.front()->front().sequence <= next_ ||
                            waiting_ > kMaxWaiting)) {
      EmitFirst(emit);
    }
  }

  template <typename Emit>
  void EmitFirst(const Emit& emit) {
    std::ranges::pop_heap(runs_, StartsLater);
    Run& run = *runs_.back();
    next_ = run.front().sequence + 1;
    emit(run.front().item);
    run.pop_front();
    --waiting_;
    if (!run.empty()) {
      std::ranges::push_heap(runs_, StartsLater);
      return;
    }
    if (last_run_ == &run) last_run_ = nullptr;
    runs_.pop_back();
  }

  int64_t next_ = 1;
  size_t waiting_ = 0;
  int64_t highest_waiting_ = 0;
  int64_t overdue_ = 0;
  std::vector<std::unique_ptr<Run>> runs_;  // A heap, by their first items.
  Run* last_run_ = nullptr;
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_TREE_ORDERED_MERGE_H_
