#ifndef STRATA_PROFILER_RECORDER_CHUNK_POOL_H_
#define STRATA_PROFILER_RECORDER_CHUNK_POOL_H_

#include <cstddef>
#include <cstdint>

#include "strata/internal/writer.h"

namespace strata::internal {

// A piece of a ring. No record spans two.
struct Chunk {
  static constexpr size_t kBytes = size_t{32} << 10;
  static constexpr size_t kHeaderBytes = 64;
  static constexpr size_t kWords = (kBytes - kHeaderBytes) / sizeof(Word);

  Chunk* next;
  size_t committed;  // Words written. Set when the writer moves on.
  alignas(kHeaderBytes) Word words[kWords];
};
static_assert(sizeof(Chunk) == Chunk::kBytes);

// Chunks come straight from the kernel, so that a host's allocator never sees
// them, and are reused but never unmapped. Null if there is no memory.
Chunk* TakeChunk() noexcept;
void GiveChunk(Chunk* chunk) noexcept;

}  // namespace strata::internal

#endif  // STRATA_PROFILER_RECORDER_CHUNK_POOL_H_
