#ifndef STRATA_PROFILER_RECORDER_CHUNK_POOL_H_
#define STRATA_PROFILER_RECORDER_CHUNK_POOL_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "profiler/base/file.h"
#include "strata/internal/writer.h"

namespace strata::internal {

// A piece of a ring. No record spans two. In a ring file it describes itself,
// and its words end at the first zero that starts no body.
struct Chunk {
  static constexpr size_t kBytes = size_t{32} << 10;
  static constexpr size_t kHeaderBytes = 64;
  static constexpr size_t kWords = (kBytes - kHeaderBytes) / sizeof(Word);

  // Makes it free, and all zeros up to `used_words`.
  void Scrub(size_t used_words);

  // Zero while it is free. Set after the fields below, and cleared before them.
  uint32_t stream;
  uint32_t thread;
  uint32_t thread_name;
  uint32_t committed;  // Words written. Set when the writer moves on.
  uint64_t sequence;   // From 0 in its stream.
  // What the stream has dropped in all, if it dropped any while in this chunk.
  int64_t dropped_scopes;
  int64_t dropped_records;
  Chunk* next;
  Chunk* next_mapping;     // In the first chunk of each, for its pool.
  uint32_t thread_exited;  // Not zero in the last chunk of one that has.
  alignas(kHeaderBytes) Word words[kWords];
};
static_assert(sizeof(Chunk) == Chunk::kBytes);

// Takes the place of a ring file's first chunk.
struct RingFileHeader {
  uint64_t recording;   // As in its trace.
  int64_t alive_tick;   // When the collector last ran.
  uint32_t incomplete;  // Not zero if some chunks are not in the file.
};
static_assert(sizeof(RingFileHeader) <= offsetof(Chunk, next));

// Chunks straight from the kernel, so that a host's allocator never sees them.
// A ring holds its pool, so no chunk is unmapped under a preempted writer.
//
// Threads: any.
class ChunkPool {
 public:
  // For recordings with no ring file. Never destroyed.
  static std::shared_ptr<ChunkPool> Anonymous();
  // A pool in `file`, whose contents outlive the process. It stays locked for
  // as long as the process has it mapped. Null if it cannot be set up.
  static std::shared_ptr<ChunkPool> InFile(File file, uint64_t recording);

  ChunkPool() = default;
  ChunkPool(const ChunkPool&) = delete;
  ChunkPool& operator=(const ChunkPool&) = delete;
  ~ChunkPool();

  // Null if there is no memory. In a file, chunks come and go scrubbed.
  Chunk* Take() noexcept;
  void Give(Chunk* chunk) noexcept;

  // Null unless it is in a file.
  RingFileHeader* header() const { return header_; }
  // Chunks stay usable, but no longer matter to anyone.
  void RemoveFile();

 private:
  bool Grow() noexcept;
  void AddMapping(void* mapping);
  void* MapMoreOfFile(size_t bytes);

  File file_;
  RingFileHeader* header_ = nullptr;
  Chunk* mappings_ = nullptr;
  std::span<Chunk> untouched_;
  Chunk* free_ = nullptr;
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_RECORDER_CHUNK_POOL_H_
