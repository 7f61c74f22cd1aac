#ifndef STRATA_PROFILER_TRACE_TRACE_STORE_H_
#define STRATA_PROFILER_TRACE_TRACE_STORE_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include "profiler/base/file.h"
#include "profiler/recorder/chunk_pool.h"
#include "profiler/trace/block.h"
#include "profiler/trace/entries.h"
#include "profiler/trace/ring_file.h"
#include "profiler/trace/symbol_codec.h"
#include "strata/options.h"
#include "strata/status.h"

namespace strata::internal {

struct StoredBlock {
  uint64_t number = 0;
  int64_t begin_tick = 0;  // None of its events is earlier.
  int64_t end_ns = 0;      // None is later.
  std::string bytes;
};

// Where one recording's blocks go: to its file, to a flight recorder's window,
// or to both.
//
// Threads: one at a time.
// Failure: after a failed write it leaves the file, and TakeFailure() says so.
class TraceStore {
 public:
  // Creates the trace and its ring file, if `options` name one.
  explicit TraceStore(const Options& options);

  // Writes what comes before the first block. `clock_entries` are encoded.
  void Begin(int64_t tick, std::string clock_entries);
  // Where the symbols that Begin() wrote end.
  const SymbolEncoder& symbols_after_prelude() const { return symbols_; }
  void set_clock(const ClockEntry& clock);

  void Add(StoredBlock block);
  void AddSymbols(const std::string& block);
  // Closes the file, and removes the rings. The window stays.
  void End();

  // Null if the rings need not outlive the process.
  std::shared_ptr<ChunkPool> ring_pool() const;
  const std::string& path() const { return path_; }
  // A sentence, given once.
  std::optional<std::string> TakeFailure();

  // The rest is for a flight recorder. Before any of the writes, the last block
  // must have a StreamEntry for each stream, since an idle one is in no other.

  bool is_flight_recorder() const { return options_.flight_bytes > 0; }
  Status Save(const std::string& path);
  // Whether the file has grown to twice the window, for Compact() to undo.
  bool NeedsCompaction() const;
  void Compact();
  // Asks for what has not been saved, and all from `begin_ns` on, to be saved.
  void NoteSlowStep(int64_t begin_ns);
  // Saves are a second apart, unless waiting would lose part of the step.
  bool SlowStepIsDue(int64_t now_ns, bool stopping) const;
  void SaveSlowStep(int64_t now_ns);

 private:
  std::error_code WritePrelude(File& file, const std::string& more_entries,
                               std::string_view ring_path,
                               SymbolEncoder& symbols);
  // Writes the window from index `first`. With `ends`, as a finished trace.
  std::error_code WriteWindow(File& file, size_t first, bool ends);
  void Check(std::error_code error, const std::string& path);
  void Write(std::string_view bytes);

  const Options options_;
  const uint64_t recording_;
  StartEntry start_;
  std::string clock_entries_;
  BlockPacker packer_;
  SymbolEncoder symbols_{Symbols::OfProcess()};
  File file_;
  std::string path_;
  std::unique_ptr<RingFile> rings_;
  std::optional<std::string> failure_;
  bool slow_save_failed_ = false;
  bool ended_ = false;

  std::deque<StoredBlock> window_;
  size_t window_bytes_ = 0;
  size_t bytes_out_of_window_ = 0;  // Yet still in the file.
  std::optional<int64_t> slow_begin_ns_;
  std::optional<int64_t> last_save_ns_;
  uint64_t last_saved_block_ = 0;
  int64_t slow_saves_ = 0;
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_TRACE_TRACE_STORE_H_
