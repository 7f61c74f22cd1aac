#ifndef STRATA_PROFILER_TRACE_RECOVERY_H_
#define STRATA_PROFILER_TRACE_RECOVERY_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "profiler/base/file.h"
#include "profiler/trace/block.h"
#include "profiler/trace/entries.h"
#include "strata/internal/writer.h"

namespace strata::internal {

// Turns what is in a trace's ring file, and not yet in the trace, into blocks.
//
// Copy the rings first and then read the trace to its end. A chunk is reused
// only once it is in the trace, so nothing falls between the two, even while
// the program runs.
class Recovery {
 public:
  // Nothing if the ring file of this recording is gone.
  static std::optional<Recovery> CopyRings(const std::string& trace_path,
                                           const StartEntry& start);

  bool writer_is_alive() const { return writer_is_alive_; }
  const std::string& ring_path() const { return ring_path_; }

  // Call with each of the trace's entries.
  void Note(const Entry& entry);
  // Gives the blocks that finish the trace.
  void MakeBlocks(absl::FunctionRef<void(Columns&)> take) const;

 private:
  struct CopiedChunk {
    std::vector<Word> words;
    bool finished = false;  // The writer had moved on.
  };
  struct CopiedStream {
    uint32_t thread = 0;
    uint32_t thread_name = 0;
    bool exited = false;
    std::map<uint64_t, CopiedChunk> chunks = {};
    StreamPosition in_trace = {};
    // In the rings, less those in the trace.
    int64_t dropped_scopes = 0;
    int64_t dropped_records = 0;
  };

  void CopyChunks(const File& file);

  std::string ring_path_;
  bool writer_is_alive_ = false;
  bool incomplete_ = false;
  bool sealing_ = false;
  int64_t alive_tick_ = 0;
  std::string symbols_;
  std::map<uint32_t, CopiedStream> streams_;
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_TRACE_RECOVERY_H_
