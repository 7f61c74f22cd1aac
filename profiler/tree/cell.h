#ifndef STRATA_PROFILER_TREE_CELL_H_
#define STRATA_PROFILER_TREE_CELL_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "profiler/tree/tally.h"
#include "strata/base.h"
#include "strata/label.h"

namespace strata::internal {

struct Cell;

// Maps the tags that have begun under a cell to the cells they lead to. A
// lookup is one multiplication and, mostly, one load, in any order of calls.
class ChildTable {
 public:
  // Null if absent.
  STRATA_INLINE Cell* Find(uint32_t key) const {
    for (uint32_t at = Home(key);; at = (at + 1) & mask_) {
      const Slot& slot = slots_[at];
      if (slot.key == key) [[likely]] {
        return slot.cell;
      }
      if (slot.cell == nullptr) return nullptr;
    }
  }

  // `key` must be absent, and not zero.
  void Add(uint32_t key, Cell* cell) {
    if (2 * (size_ + 1) > mask_) Grow();
    uint32_t at = Home(key);
    while (owned_[at].cell != nullptr) at = (at + 1) & mask_;
    owned_[at] = {key, cell};
    ++size_;
  }

 private:
  struct Slot {
    uint32_t key;
    Cell* cell;
  };
  static constexpr Slot kNoSlots = {0, nullptr};

  STRATA_INLINE uint32_t Home(uint32_t key) const {
    return static_cast<uint32_t>(key * 0x9e3779b97f4a7c15U >> 40) & mask_;
  }

  void Grow() {
    const size_t old_count = owned_ == nullptr ? 0 : mask_ + 1;
    const uint32_t mask = mask_ == 0 ? 3 : mask_ * 2 + 1;
    const auto old = std::exchange(owned_, std::make_unique<Slot[]>(mask + 1));
    slots_ = owned_.get();
    mask_ = mask;
    size_ = 0;
    for (const Slot& slot : std::span(old.get(), old_count)) {
      if (slot.cell != nullptr) Add(slot.key, slot.cell);
    }
  }

  const Slot* slots_ = &kNoSlots;
  uint32_t mask_ = 0;
  uint32_t size_ = 0;
  std::unique_ptr<Slot[]> owned_;
};

// One path on one thread.
struct Cell {
  Tally& tally(bool is_warmup) {
    if (!is_warmup) return measured;
    if (warmup == nullptr) warmup = std::make_unique<Tally>();
    return *warmup;
  }
  bool empty() const { return measured.empty() && warmup == nullptr; }
  void Merge(const Cell& other) {
    measured.Merge(other.measured);
    if (other.warmup != nullptr) tally(true).Merge(*other.warmup);
  }

  ChildTable children;
  NodeId node = kRootNode;
  // Stands for a Context on `node`: it has no figures, and its children are
  // asynchronous.
  bool is_context = false;
  Tally measured;
  std::unique_ptr<Tally> warmup;
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_TREE_CELL_H_
