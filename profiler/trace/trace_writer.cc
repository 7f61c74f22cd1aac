#include "profiler/trace/trace_writer.h"

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <variant>

#include "profiler/recorder/chunk_pool.h"
#include "profiler/trace/block.h"
#include "profiler/trace/entries.h"
#include "profiler/trace/word_codec.h"
#include "strata/internal/writer.h"

namespace strata::internal {
namespace {

// Enough for every tick that a block may hold.
constexpr size_t kRepeatedSegments = 3;
constexpr size_t kFullEntriesBytes = 64 << 10;

}  // namespace

void TraceWriter::Add(const Entry& entry) {
  if (columns_.entries.empty()) {
    AppendEntry(Entry(BlockEntry{number_}), columns_.entries);
    for (const SegmentEntry& segment : recent_segments_) {
      AppendEntry(Entry(segment), columns_.entries);
    }
  }
  AppendEntry(entry, columns_.entries);
  if (const auto* segment = std::get_if<SegmentEntry>(&entry)) {
    if (recent_segments_.size() == kRepeatedSegments)
      recent_segments_.pop_front();
    recent_segments_.push_back(*segment);
  } else if (const auto* stream = std::get_if<StreamEntry>(&entry)) {
    streams_.insert(stream->stream);
  }
}

void TraceWriter::AddWords(uint32_t stream, std::span<const Word> words,
                           StreamPosition end) {
  if (!has_words()) begin_tick_ = earliest_tick_;
  Add(WordsEntry{stream, static_cast<uint32_t>(words_.Add(words)), end});
}

bool TraceWriter::full() const {
  return words_.size() + Chunk::kWords > kMaxBlockWords ||
         columns_.entries.size() >= kFullEntriesBytes;
}

void TraceWriter::Flush(const ProgressEntry& progress, int64_t now_ns) {
  Add(progress);
  if (!has_words()) begin_tick_ = earliest_tick_;
  // Each symbol is in two blocks, so that the loss of one loses no names.
  std::string fresh = symbols_.TakeNew();
  for (std::string more; !(more = symbols_.TakeNew()).empty();) {
    store_.AddSymbols(packer_.Pack({.symbols = repeated_symbols_ + fresh}));
    repeated_symbols_ = std::exchange(fresh, more);
  }
  columns_.symbols = std::exchange(repeated_symbols_, fresh) + fresh;
  words_.Finish(columns_);
  store_.Add({number_++, begin_tick_, now_ns, packer_.Pack(columns_)});
  columns_.entries.clear();
  streams_.clear();
}

}  // namespace strata::internal
