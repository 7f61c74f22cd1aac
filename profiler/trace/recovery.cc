#include "profiler/trace/recovery.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/functional/function_ref.h"
#include "profiler/base/file.h"
#include "profiler/recorder/chunk_pool.h"
#include "profiler/recorder/record.h"
#include "profiler/trace/block.h"
#include "profiler/trace/entries.h"
#include "profiler/trace/ring_file.h"
#include "profiler/trace/word_codec.h"
#include "strata/internal/writer.h"

namespace strata::internal {
namespace {

// Reads the first `bytes` of a T. What the file lacks is zero.
template <typename T>
void ReadInto(const File& file, uint64_t offset, T& value,
              size_t bytes = sizeof(T)) {
  std::string read;
  file.Read(offset, bytes, read);
  read.resize(bytes);
  std::memcpy(&value, read.data(), bytes);
}

// A record's header is stored after its body, so one that is there is whole.
size_t WordsWritten(const Chunk& chunk) {
  size_t at = 0;
  while (at < Chunk::kWords && chunk.words[at] != 0) {
    at += WordsInRecord(chunk.words[at]);
  }
  return std::min(at, Chunk::kWords);
}

}  // namespace

std::optional<Recovery> Recovery::CopyRings(const std::string& trace_path,
                                            const StartEntry& start) {
  if (start.ring_path.empty() || !start.ring_path.ends_with(kRingFileSuffix)) {
    return std::nullopt;
  }
  // The two may have been moved together, or the trace alone.
  for (const std::string& path :
       {std::string(trace_path).append(kRingFileSuffix),
        std::string(start.ring_path)}) {
    File file;
    if (file.Open(path, O_RDONLY)) continue;
    RingFileHeader header = {};
    ReadInto(file, 0, header);
    if (header.recording != start.recording) continue;
    Recovery recovery;
    recovery.ring_path_ = path;
    recovery.writer_is_alive_ =
        flock(file.Descriptor(), LOCK_SH | LOCK_NB) != 0;
    recovery.incomplete_ = header.incomplete != 0;
    recovery.alive_tick_ = header.alive_tick;
    recovery.CopyChunks(file);
    return recovery;
  }
  return std::nullopt;
}

void Recovery::CopyChunks(const File& file) {
  const auto first = std::make_unique<Chunk>();
  const auto chunk = std::make_unique<Chunk>();
  for (uint64_t at = Chunk::kBytes; at < file.size(); at += Chunk::kBytes) {
    // A live writer may be at work. What the first copy shows to be written is
    // whole in the second, unless the chunk was reused before the third.
    ReadInto(file, at, *first, Chunk::kHeaderBytes);
    if (first->stream == 0 || first->stream == kSymbolStream) continue;
    const std::pair identity(first->stream, first->sequence);
    ReadInto(file, at, *first);
    const size_t words = WordsWritten(*first);
    ReadInto(file, at, *chunk);
    ReadInto(file, at, *first, Chunk::kHeaderBytes);
    if (identity != std::pair(first->stream, first->sequence)) continue;

    CopiedStream& stream = streams_[chunk->stream];
    stream.chunks[chunk->sequence] = {{chunk->words, chunk->words + words},
                                      words > 0 && chunk->committed == words};
    stream.thread = chunk->thread;
    stream.exited = stream.exited || chunk->thread_exited != 0;
    if (chunk->sequence == stream.chunks.rbegin()->first) {
      stream.thread_name = chunk->thread_name;
    }
    stream.dropped_scopes =
        std::max(stream.dropped_scopes, chunk->dropped_scopes);
    stream.dropped_records =
        std::max(stream.dropped_records, chunk->dropped_records);
  }

  // After the words, so that it has every symbol that they use.
  File grown;
  const File& whole = grown.Open(file.path(), O_RDONLY) ? file : grown;
  std::map<uint64_t, std::string> pieces;
  for (uint64_t at = Chunk::kBytes; at < whole.size(); at += Chunk::kBytes) {
    ReadInto(whole, at, *chunk, Chunk::kHeaderBytes);
    if (chunk->stream != kSymbolStream) continue;
    whole.Read(at + Chunk::kHeaderBytes,
               std::min<size_t>(chunk->committed, sizeof chunk->words),
               pieces[chunk->sequence]);
  }
  for (uint64_t next = 0; pieces.contains(next); ++next) {
    symbols_ += pieces[next];
    if (pieces[next].size() < sizeof chunk->words) break;
  }
}

void Recovery::Note(const Entry& entry) {
  // What an interrupted SealTrace() left is made again.
  sealing_ = sealing_ || std::holds_alternative<RecoveredEntry>(entry);
  if (sealing_) return;
  const auto with_stream = [this](uint32_t id, const auto& change) {
    if (const auto known = streams_.find(id); known != streams_.end()) {
      change(known->second);
    }
  };
  if (const auto* words = std::get_if<WordsEntry>(&entry)) {
    with_stream(words->stream,
                [&](CopiedStream& copy) { copy.in_trace = words->end; });
  } else if (const auto* state = std::get_if<StreamEntry>(&entry)) {
    with_stream(state->stream,
                [&](CopiedStream& copy) { copy.in_trace = state->position; });
  } else if (const auto* end = std::get_if<StreamEndEntry>(&entry)) {
    streams_.erase(end->stream);
  } else if (const auto* losses = std::get_if<LossesEntry>(&entry)) {
    with_stream(losses->stream, [&](CopiedStream& copy) {
      copy.dropped_scopes -= losses->scopes;
      copy.dropped_records -= losses->records;
    });
  }
}

void Recovery::MakeBlocks(absl::FunctionRef<void(Columns&)> take) const {
  WordEncoder encoder;
  Columns columns = {.symbols = symbols_};
  const auto add = [&columns](const Entry& entry) {
    AppendEntry(entry, columns.entries);
  };
  const auto finish_block = [&] {
    encoder.Finish(columns);
    take(columns);
    columns = {};
  };

  bool whole = !incomplete_;
  add(RecoveredEntry{});
  for (const auto& [id, stream] : streams_) {
    add(StreamEntry{.stream = id,
                    .thread = stream.thread,
                    .thread_name = stream.thread_name,
                    .position = stream.in_trace,
                    .last_tick = StreamEntry::kNoTick});
    add(RenameEntry{id, stream.thread_name});
    add(LossesEntry{id, std::max<int64_t>(stream.dropped_scopes, 0),
                    std::max<int64_t>(stream.dropped_records, 0)});
    // The chunk that the trace ends in is gone if the trace has all of it.
    StreamPosition from = stream.in_trace;
    if (from.word > 0 && !stream.chunks.contains(from.chunk)) {
      from = {from.chunk + 1, 0};
    }
    for (auto chunk = stream.chunks.lower_bound(from.chunk);
         chunk != stream.chunks.end(); ++chunk, from = {from.chunk + 1, 0}) {
      if (chunk->first != from.chunk) {
        whole = false;
        break;
      }
      const std::span<const Word> all = chunk->second.words;
      const auto words = all.subspan(std::min<size_t>(from.word, all.size()));
      if (encoder.size() + words.size() > kMaxBlockWords) finish_block();
      const auto count = static_cast<uint32_t>(encoder.Add(words));
      add(WordsEntry{id, count, {from.chunk, from.word + count}});
      whole = whole && count == words.size();
      // A live chunk may have grown before the next was copied.
      if (writer_is_alive_ && !chunk->second.finished) break;
    }
    if (stream.exited && !writer_is_alive_) add(StreamEndEntry{id});
  }
  add(ProgressEntry{alive_tick_, -1});
  add(EndEntry{whole ? EndEntry::kDied : EndEntry::kDiedWithLoss});
  finish_block();
}

}  // namespace strata::internal
