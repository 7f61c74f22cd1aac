#include "profiler/recorder/chunk_pool.h"

#include <sys/mman.h>

#include <cstddef>
#include <span>
#include <utility>

#include "profiler/base/library_lock.h"

namespace strata::internal {
namespace {

// Below a huge page, which would be resident as a whole.
constexpr size_t kChunksPerMapping = 32;

constinit Chunk* free_chunks = nullptr;
constinit std::span<Chunk> untouched_chunks;

}  // namespace

Chunk* TakeChunk() noexcept {
  const LibraryLock lock;
  if (free_chunks != nullptr) {
    return std::exchange(free_chunks, free_chunks->next);
  }
  if (untouched_chunks.empty()) {
    void* mapping =
        mmap(nullptr, kChunksPerMapping * Chunk::kBytes, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) return nullptr;
    untouched_chunks = {static_cast<Chunk*>(mapping), kChunksPerMapping};
  }
  Chunk* chunk = untouched_chunks.data();
  untouched_chunks = untouched_chunks.subspan(1);
  return chunk;
}

void GiveChunk(Chunk* chunk) noexcept {
  const LibraryLock lock;
  chunk->next = std::exchange(free_chunks, chunk);
}

}  // namespace strata::internal
