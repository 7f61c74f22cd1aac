#ifndef STRATA_PROFILER_TRACE_TRACE_WRITER_H_
#define STRATA_PROFILER_TRACE_TRACE_WRITER_H_

#include <cstdint>
#include <deque>
#include <span>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "profiler/trace/block.h"
#include "profiler/trace/entries.h"
#include "profiler/trace/symbol_codec.h"
#include "profiler/trace/trace_store.h"
#include "profiler/trace/word_codec.h"
#include "strata/internal/writer.h"

namespace strata::internal {

// Gathers entries and words into blocks, each of which can be read without
// those before it, and hands them to a TraceStore.
//
// Threads: one at a time.
class TraceWriter {
 public:
  explicit TraceWriter(TraceStore& store) : store_(store) {}

  // No event that is still to come is before `tick`.
  void set_earliest_tick(int64_t tick) { earliest_tick_ = tick; }
  void Add(const Entry& entry);
  // Whether the block needs the stream's StreamEntry before its words.
  bool NeedsStream(uint32_t stream) const { return !streams_.contains(stream); }
  // At most a chunk, and only while !full().
  void AddWords(uint32_t stream, std::span<const Word> words,
                StreamPosition end);

  bool full() const;
  bool has_words() const { return words_.size() > 0; }
  // Stores the block. `now_ns` is the time of `progress`.
  void Flush(const ProgressEntry& progress, int64_t now_ns);

 private:
  TraceStore& store_;
  BlockPacker packer_;
  WordEncoder words_;
  SymbolEncoder symbols_ = store_.symbols_after_prelude();
  std::string repeated_symbols_;
  std::deque<SegmentEntry> recent_segments_;
  absl::flat_hash_set<uint32_t> streams_;
  uint64_t number_ = 1;
  int64_t earliest_tick_ = 0;
  int64_t begin_tick_ = 0;  // Of the block.
  Columns columns_;
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_TRACE_TRACE_WRITER_H_
