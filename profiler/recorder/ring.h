#ifndef STRATA_PROFILER_RECORDER_RING_H_
#define STRATA_PROFILER_RECORDER_RING_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "profiler/recorder/chunk_pool.h"
#include "strata/internal/writer.h"

namespace strata::internal {

// A circle of chunks with one writer and one reader and no lock. It grows only
// while the reader lags, so a quiet thread keeps two chunks.
class Ring {
 public:
  // The writer appends at `writer.cursor`, up to chunk_end().
  explicit Ring(Writer& writer) : writer_(writer) {}
  Ring(const Ring&) = delete;
  Ring& operator=(const Ring&) = delete;
  ~Ring() { Close(); }

  // For the writer, while there is no reader. Open() fails without memory.
  bool Open(std::shared_ptr<ChunkPool> pool, uint32_t stream, uint32_t thread,
            uint32_t thread_name) noexcept;
  void Close() noexcept;

  // For the writer.

  Word* chunk_end() const { return write_->words + Chunk::kWords; }
  Chunk& current_chunk() const { return *write_; }
  uint64_t chunks_sealed() const { return sealed_; }
  // The chunks that the reader has not finished, the current one included.
  size_t chunks_in_use() const {
    // Acquire, paired with the release in ReleaseFinished(). Without it, the
    // writer could overwrite words that the reader has yet to load.
    return sealed_ + 1 - released_.load(std::memory_order_acquire);
  }
  // Moves to an empty chunk. Fails if that takes memory and there is none.
  bool Advance() noexcept;

  // For the reader.

  // The end of what has been written so far.
  const Word* PublishedEnd() const {
    // Acquire, paired with the release in Publish().
    return __atomic_load_n(&writer_.cursor, __ATOMIC_ACQUIRE);
  }
  // The next unread words before `end`, all in one chunk. Empty if none.
  std::span<const Word> Peek(const Word* end);
  void Consume(size_t words) { read_offset_ += words; }
  uint64_t read_chunk() const { return finished_; }
  size_t read_offset() const { return read_offset_; }
  // The chunks that Peek() has left behind and the writer may not yet reuse.
  size_t chunks_held() const {
    return finished_ - released_.load(std::memory_order_relaxed);
  }
  void ReleaseFinished();

 private:
  // Makes `write_` the stream's next chunk.
  void Claim(uint32_t stream, uint32_t thread, uint32_t thread_name);

  Writer& writer_;
  std::shared_ptr<ChunkPool> pool_;
  Chunk* write_ = nullptr;
  size_t size_ = 0;
  uint64_t sealed_ = 0;

  alignas(64) std::atomic<uint64_t> released_{0};
  Chunk* unreleased_ = nullptr;
  Chunk* read_ = nullptr;
  uint64_t finished_ = 0;
  size_t read_offset_ = 0;
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_RECORDER_RING_H_
