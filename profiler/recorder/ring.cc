#include "profiler/recorder/ring.h"

#include <atomic>
#include <cstddef>
#include <functional>
#include <span>
#include <utility>

#include "profiler/recorder/chunk_pool.h"
#include "strata/internal/writer.h"

namespace strata::internal {

bool Ring::Open() noexcept {
  write_ = TakeChunk();
  if (write_ == nullptr) return false;
  write_->next = write_;
  size_ = 1;
  sealed_ = 0;
  released_.store(0, std::memory_order_relaxed);
  read_ = write_;
  read_offset_ = 0;
  Publish(writer_, write_->words);
  return true;
}

void Ring::Close() noexcept {
  for (; size_ > 0; --size_) GiveChunk(std::exchange(write_, write_->next));
  write_ = nullptr;
}

bool Ring::Advance() noexcept {
  if (chunks_in_use() == size_) {
    Chunk* added = TakeChunk();
    if (added == nullptr) return false;
    added->next = std::exchange(write_->next, added);
    ++size_;
  }
  write_->committed = static_cast<size_t>(writer_.cursor - write_->words);
  write_ = write_->next;
  ++sealed_;
  Publish(writer_, write_->words);
  // What PrefetchAhead() would have fetched, had this chunk been adjacent.
  constexpr size_t kAheadWords = 256;
  for (size_t word = 0; word < kAheadWords; word += 8) {
    PrefetchAhead(write_->words + word - kAheadWords);
  }
  return true;
}

std::span<const Word> Ring::Peek(const Word* end) {
  constexpr std::less<const Word*> kBefore;
  // A chunk that does not hold `end` is one that the writer has left.
  while (kBefore(end, read_->words) ||
         kBefore(read_->words + Chunk::kWords, end)) {
    if (read_offset_ < read_->committed) {
      return {read_->words + read_offset_, read_->words + read_->committed};
    }
    read_ = read_->next;
    read_offset_ = 0;
    released_.fetch_add(1, std::memory_order_release);
  }
  const Word* begin = read_->words + read_offset_;
  if (end <= begin) return {};
  return {begin, end};
}

}  // namespace strata::internal
