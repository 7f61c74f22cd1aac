#ifndef STRATA_PROFILER_SYMBOLS_INTERN_TABLE_H_
#define STRATA_PROFILER_SYMBOLS_INTERN_TABLE_H_

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "strata/base.h"

namespace strata::internal {

// Numbers entries from 0 and finds them by hash. An Entry has the fields `hash`
// and `id`, and never moves or changes once added.
//
// Threads: one at a time may Add(); the rest need no lock.
template <typename Entry>
class InternTable {
 public:
  static constexpr uint32_t kCapacity = 1U << 20;

  constexpr InternTable() = default;

  template <typename Matches>
  STRATA_INLINE const Entry* Find(uint64_t hash, const Matches& matches) const {
    // The acquires pair with the releases in Grow() and Insert(). Without them,
    // an index or an entry could be seen before its contents.
    const Index* index = published_.load(std::memory_order_acquire);
    if (index == nullptr) return nullptr;
    const size_t mask = index->mask;
    const Slot* slots = index->slots.get();
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
      const Entry* entry = slots[at].load(std::memory_order_acquire);
      if (entry == nullptr || matches(*entry)) return entry;
    }
  }

  // Requires size() < kCapacity. `before_found` runs once the entry has its
  // number, and before Find() can give it.
  template <typename Callback>
  const Entry& Add(Entry entry, const Callback& before_found) {
    const uint32_t id = size();
    if (index_ == nullptr || id >= index_->mask / kSlotsPerEntry) Grow();
    auto& block = blocks_[id / kBlockSize];
    if (block == nullptr) block = std::make_unique<Entry[]>(kBlockSize);
    entry.id = id;
    const Entry& added = block[id % kBlockSize] = std::move(entry);
    size_.store(id + 1, std::memory_order_release);
    before_found();
    index_->Insert(added);
    return added;
  }
  const Entry& Add(Entry entry) {
    return Add(std::move(entry), [] {});
  }

  uint32_t size() const { return size_.load(std::memory_order_acquire); }
  const Entry& operator[](uint32_t id) const {
    return blocks_[id / kBlockSize][id % kBlockSize];
  }

 private:
  using Slot = std::atomic<const Entry*>;
  static constexpr uint32_t kBlockSize = 256;
  static constexpr size_t kSlotsPerEntry =
      4;  // Collisions cost a misprediction.

  struct Index {
    void Insert(const Entry& entry) {
      size_t at = entry.hash & mask;
      while (slots[at].load(std::memory_order_relaxed) != nullptr) {
        at = (at + 1) & mask;
      }
      slots[at].store(&entry, std::memory_order_release);
    }

    size_t mask = 0;
    std::unique_ptr<Slot[]> slots;
    std::unique_ptr<Index> outgrown;  // A reader may still be in it.
  };

  void Grow() {
    auto index = std::make_unique<Index>();
    index->mask = index_ == nullptr ? 1023 : index_->mask * 2 + 1;
    index->slots = std::make_unique<Slot[]>(index->mask + 1);
    for (uint32_t id = 0; id < size(); ++id) index->Insert((*this)[id]);
    index->outgrown = std::exchange(index_, nullptr);
    index_ = std::move(index);
    published_.store(index_.get(), std::memory_order_release);
  }

  std::atomic<const Index*> published_{nullptr};
  std::atomic<uint32_t> size_{0};
  std::unique_ptr<Index> index_;
  std::array<std::unique_ptr<Entry[]>, kCapacity / kBlockSize> blocks_;
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_SYMBOLS_INTERN_TABLE_H_
