#include "profiler/trace/ring_file.h"

#include <linux/magic.h>
#include <sys/statfs.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "profiler/base/file.h"
#include "profiler/base/library_lock.h"
#include "profiler/recorder/chunk_pool.h"
#include "profiler/symbols/symbols.h"

namespace strata::internal {
namespace {

// Whether reserved blocks stay reserved. Network and copy-on-write file systems
// may need room or a server for a store to a mapped page, and signal if not.
bool IsSafeToMap(const std::string& path) {
  struct statfs status = {};
  if (statfs(path.c_str(), &status) != 0) return false;
  const auto type = status.f_type;
  return type == EXT4_SUPER_MAGIC || type == XFS_SUPER_MAGIC ||
         type == TMPFS_MAGIC || type == OVERLAYFS_SUPER_MAGIC;
}

}  // namespace

std::unique_ptr<RingFile> RingFile::Create(const std::string& trace_path,
                                           uint64_t recording) {
  std::vector<std::string> paths;
  if (IsSafeToMap(trace_path)) {
    paths.push_back(std::string(trace_path).append(kRingFileSuffix));
  }
  paths.push_back(absl::StrCat("/dev/shm/strata-", absl::Hex(recording))
                      .append(kRingFileSuffix));
  const LibraryLock lock;  // No fork may copy the descriptor that gets locked.
  for (const std::string& path : paths) {
    File file;
    if (file.Create(path)) continue;
    if (auto pool = ChunkPool::InFile(std::move(file), recording)) {
      return std::make_unique<RingFile>(std::move(pool), path);
    }
  }
  return nullptr;
}

RingFile::RingFile(std::shared_ptr<ChunkPool> pool, std::string path)
    : pool_(std::move(pool)), path_(std::move(path)) {
  const LibraryLock lock;
  encoder_.SkipAll();  // The trace starts with these.
  Symbols::OfProcess().AddObserver(this);
}

RingFile::~RingFile() {
  Symbols::OfProcess().RemoveObserver(this);
  pool_->RemoveFile();
}

void RingFile::OnSymbolAdded() noexcept {
  if (failed_) return;
  try {
    failed_ = !Append(encoder_.TakeNew());
  } catch (const std::bad_alloc&) {
    failed_ = true;
  }
  if (failed_) pool_->header()->incomplete = 1;
}

bool RingFile::Append(std::string_view bytes) {
  constexpr size_t kRoom = sizeof(Chunk::words);
  while (!bytes.empty()) {
    if (chunk_ == nullptr || chunk_->committed == kRoom) {
      Chunk* next = pool_->Take();
      if (next == nullptr) return false;
      next->committed = 0;
      next->sequence = chunk_ == nullptr ? 0 : chunk_->sequence + 1;
      __atomic_store_n(&next->stream, kSymbolStream, __ATOMIC_RELEASE);
      chunk_ = next;
    }
    const size_t count =
        bytes.copy(reinterpret_cast<char*>(chunk_->words) + chunk_->committed,
                   kRoom - chunk_->committed);
    __atomic_store_n(&chunk_->committed, chunk_->committed + count,
                     __ATOMIC_RELEASE);
    bytes.remove_prefix(count);
  }
  return true;
}

}  // namespace strata::internal
