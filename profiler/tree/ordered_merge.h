#ifndef STRATA_PROFILER_TREE_ORDERED_MERGE_H_
#define STRATA_PROFILER_TREE_ORDERED_MERGE_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

namespace strata::internal {

// Puts records from several threads back in the order of the numbers, from 1,
// that they drew from a shared atomic count. Ticks cannot do this: two cores
// may read them in the opposite order to that of their stores.
template <typename Item>
class OrderedMerge {
 public:
  // Past this many waiting items, the missing ones are no longer waited for.
  static constexpr size_t kMaxWaiting = size_t{1} << 20;

  // Calls `emit` on each item whose turn has come. Returns false if this one's
  // turn had passed; it is emitted all the same.
  template <typename Emit>
  bool Push(int64_t sequence, const Item& item, const Emit& emit) {
    if (sequence < next_) {
      emit(item);
      return false;
    }
    if (sequence == next_) {
      emit(item);
      ++next_;
    } else {
      waiting_.push({sequence, item});
    }
    while (!waiting_.empty() && (waiting_.top().sequence <= next_ ||
                                 waiting_.size() > kMaxWaiting)) {
      EmitFirst(emit);
    }
    return true;
  }

  // Emits whatever waits, and expects number 1 next.
  template <typename Emit>
  void Finish(const Emit& emit) {
    while (!waiting_.empty()) EmitFirst(emit);
    next_ = 1;
  }

 private:
  struct Waiting {
    bool operator>(const Waiting& other) const {
      return sequence > other.sequence;
    }
    int64_t sequence;
    Item item;
  };

  template <typename Emit>
  void EmitFirst(const Emit& emit) {
    next_ = waiting_.top().sequence + 1;
    emit(waiting_.top().item);
    waiting_.pop();
  }

  int64_t next_ = 1;
  std::priority_queue<Waiting, std::vector<Waiting>, std::greater<>> waiting_;
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_TREE_ORDERED_MERGE_H_
