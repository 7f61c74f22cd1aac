#include "profiler/recorder/chunk_pool.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <utility>

#include "profiler/base/file.h"
#include "profiler/base/library_lock.h"
#include "strata/internal/writer.h"

namespace strata::internal {
namespace {

// Below a huge page, which would be resident as a whole.
constexpr size_t kChunksPerMapping = 16;
constexpr size_t kMappingBytes = kChunksPerMapping * Chunk::kBytes;

}  // namespace

void Chunk::Scrub(size_t used_words) {
  // Acquire keeps the stores below after this one. Without it, a reader of the
  // file could take half-cleared words for a stream's.
  __atomic_exchange_n(&stream, 0, __ATOMIC_ACQ_REL);
  thread_exited = 0;
  dropped_scopes = 0;
  dropped_records = 0;
  std::memset(words, 0, used_words * sizeof(Word));
}

std::shared_ptr<ChunkPool> ChunkPool::Anonymous() {
  static constinit std::shared_ptr<ChunkPool>* pool = nullptr;
  const LibraryLock lock;
  if (pool == nullptr)
    pool = new std::shared_ptr(std::make_shared<ChunkPool>());
  return *pool;
}

std::shared_ptr<ChunkPool> ChunkPool::InFile(File file, uint64_t recording) {
  const LibraryLock lock;
  auto pool = std::make_shared<ChunkPool>();
  pool->file_ = std::move(file);
  // The lock belongs to the open file, which from here on only the mapping
  // holds: so it ends with the process or at exec, and no child inherits it.
  void* mapping = flock(pool->file_.Descriptor(), LOCK_EX | LOCK_NB) == 0
                      ? pool->MapMoreOfFile(kMappingBytes)
                      : nullptr;
  if (mapping == nullptr) {
    pool->RemoveFile();
    return nullptr;
  }
  pool->AddMapping(mapping);
  pool->untouched_ = pool->untouched_.subspan(1);
  pool->header_ = static_cast<RingFileHeader*>(mapping);
  pool->header_->recording = recording;
  File unlocked;
  if (unlocked.Open(pool->file_.path(), O_RDWR)) {
    pool->RemoveFile();
    return nullptr;
  }
  pool->file_ = std::move(unlocked);
  return pool;
}

ChunkPool::~ChunkPool() {
  while (mappings_ != nullptr) {
    munmap(std::exchange(mappings_, mappings_->next_mapping), kMappingBytes);
  }
}

void ChunkPool::AddMapping(void* mapping) {
  untouched_ = {static_cast<Chunk*>(mapping), kChunksPerMapping};
  untouched_[0].next_mapping = std::exchange(mappings_, untouched_.data());
}

void ChunkPool::RemoveFile() {
  const LibraryLock lock;
  file_.Remove();
}

void* ChunkPool::MapMoreOfFile(size_t bytes) {
  const auto offset = static_cast<off_t>(file_.size());
  // Reserved first: a store to a page that the disk has no room for is SIGBUS.
  if (!file_.is_open() || file_.Reserve(bytes)) return nullptr;
  void* mapping = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED,
                       file_.Descriptor(), offset);
  if (mapping == MAP_FAILED) return nullptr;
  madvise(mapping, bytes, MADV_DONTFORK);
  return mapping;
}

bool ChunkPool::Grow() noexcept {
  void* mapping = MapMoreOfFile(kMappingBytes);
  if (mapping == nullptr) {
    if (header_ != nullptr) header_->incomplete = 1;
    mapping = mmap(nullptr, kMappingBytes, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) return false;
  }
  AddMapping(mapping);
  return true;
}

Chunk* ChunkPool::Take() noexcept {
  const LibraryLock lock;
  if (free_ != nullptr) return std::exchange(free_, free_->next);
  if (untouched_.empty() && !Grow()) return nullptr;
  return std::exchange(untouched_, untouched_.subspan(1)).data();
}

void ChunkPool::Give(Chunk* chunk) noexcept {
  const LibraryLock lock;
  chunk->next = std::exchange(free_, chunk);
}

}  // namespace strata::internal
