#ifndef STRATA_PROFILER_TRACE_RING_FILE_H_
#define STRATA_PROFILER_TRACE_RING_FILE_H_

#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <string_view>

#include "profiler/recorder/chunk_pool.h"
#include "profiler/symbols/symbols.h"
#include "profiler/trace/symbol_codec.h"

namespace strata::internal {

inline constexpr std::string_view kRingFileSuffix = ".rings";

// Chunks of this stream hold symbol entries, `committed` bytes each.
inline constexpr uint32_t kSymbolStream = std::numeric_limits<uint32_t>::max();

// What a trace needs beside it to survive a crash: the rings in shared memory,
// with each new symbol put there before any word can refer to it.
class RingFile : private Symbols::Observer {
 public:
  // Beside the trace, or in /dev/shm where a mapping there could fault. Null if
  // neither works.
  static std::unique_ptr<RingFile> Create(const std::string& trace_path,
                                          uint64_t recording);

  RingFile(std::shared_ptr<ChunkPool> pool, std::string path);
  RingFile(const RingFile&) = delete;
  RingFile& operator=(const RingFile&) = delete;
  ~RingFile() override;

  const std::shared_ptr<ChunkPool>& pool() const { return pool_; }
  const std::string& path() const { return path_; }

 private:
  void OnSymbolAdded() noexcept override;
  bool Append(std::string_view bytes);

  const std::shared_ptr<ChunkPool> pool_;
  const std::string path_;
  SymbolEncoder encoder_{Symbols::OfProcess()};
  Chunk* chunk_ = nullptr;
  bool failed_ = false;
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_TRACE_RING_FILE_H_
