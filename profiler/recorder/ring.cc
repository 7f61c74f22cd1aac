#include "profiler/recorder/ring.h"

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <utility>

#include "profiler/recorder/chunk_pool.h"
#include "strata/internal/writer.h"

namespace strata::internal {

bool Ring::Open(std::shared_ptr<ChunkPool> pool, uint32_t stream,
                uint32_t thread, uint32_t thread_name) noexcept {
  write_ = pool->Take();
  if (write_ == nullptr) return false;
  pool_ = std::move(pool);
  write_->next = write_;
  size_ = 1;
  sealed_ = 0;
  released_.store(0, std::memory_order_relaxed);
  unreleased_ = read_ = write_;
  finished_ = 0;
  read_offset_ = 0;
  Claim(stream, thread, thread_name);
  return true;
}

void Ring::Claim(uint32_t stream, uint32_t thread, uint32_t thread_name) {
  write_->thread = thread;
  write_->thread_name = thread_name;
  write_->committed = 0;
  write_->sequence = sealed_;
  __atomic_store_n(&write_->stream, stream, __ATOMIC_RELEASE);
  Publish(writer_, write_->words);
}

void Ring::Close() noexcept {
  if (size_ == 0) return;
  write_->committed = static_cast<uint32_t>(writer_.cursor - write_->words);
  for (; size_ > 0; --size_) {
    if (pool_->header() != nullptr && write_->stream != 0) {
      write_->Scrub(write_->committed);
    }
    pool_->Give(std::exchange(write_, write_->next));
  }
  write_ = nullptr;
  pool_ = nullptr;
}

bool Ring::Advance() noexcept {
  if (chunks_in_use() == size_) {
    Chunk* added = pool_->Take();
    if (added == nullptr) return false;
    added->next = std::exchange(write_->next, added);
    ++size_;
  }
  write_->committed = static_cast<uint32_t>(writer_.cursor - write_->words);
  const Chunk& left = *std::exchange(write_, write_->next);
  ++sealed_;
  Claim(left.stream, left.thread, left.thread_name);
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
    ++finished_;
  }
  const Word* begin = read_->words + read_offset_;
  if (end <= begin) return {};
  return {begin, end};
}

void Ring::ReleaseFinished() {
  if (unreleased_ == read_) return;
  for (; unreleased_ != read_; unreleased_ = unreleased_->next) {
    if (pool_->header() != nullptr) unreleased_->Scrub(unreleased_->committed);
  }
  released_.store(finished_, std::memory_order_release);
}

}  // namespace strata::internal
