#include "profiler/collector/drain.h"

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "profiler/base/library_lock.h"
#include "profiler/clock/calibrator.h"
#include "profiler/recorder/recording.h"
#include "profiler/recorder/stream.h"
#include "profiler/tree/tree_builder.h"
#include "strata/event_tree.h"
#include "strata/internal/writer.h"
#include "strata/options.h"

namespace strata::internal {
namespace {

// A waiting writer is woken for this many chunks, not for each.
constexpr int kChunksPerWakeUp = 8;

int64_t Take(std::atomic<int64_t>& count) {
  return count.load(std::memory_order_relaxed) == 0 ? 0 : count.exchange(0);
}

}  // namespace

Drain::Drain(std::shared_ptr<Recording> recording, TreeBuilder& builder)
    : recording_(std::move(recording)), builder_(builder) {
  if (recording_->clock.is_counter()) calibrator_.emplace(ClockPair::Read());
  const Options& options = recording_->options;
  builder_.BeginRecording(
      {options.warmup_steps, options.warmup_calls, options.max_paths},
      recording_->clock.Now());
}

void Drain::AdoptNewStreams() {
  std::vector<std::shared_ptr<Stream>> streams;
  {
    const LibraryLock lock;
    streams.swap(recording_->new_streams);
  }
  for (std::shared_ptr<Stream>& stream : streams) {
    StreamFolder& folder = builder_.AddStream(
        stream->id(), {stream->thread_id(), stream->thread_name()});
    sources_.push_back({std::move(stream), &folder});
  }
}

void Drain::TakeLosses(Stream& stream) {
  Stream::Losses& losses = stream.losses();
  builder_.AddDiagnostic(DiagnosticKind::kDroppedScopes, Take(losses.scopes));
  builder_.AddDiagnostic(DiagnosticKind::kDroppedRecords, Take(losses.records));
  builder_.AddDiagnostic(DiagnosticKind::kInstrumentFailed,
                         Take(losses.instrument_failures));
  builder_.AddStall(Take(losses.stall_ns));
}

void Drain::Pass(absl::FunctionRef<void()> after_fold) {
  AdoptNewStreams();
  builder_.AddDiagnostic(DiagnosticKind::kOutOfMemory,
                         Take(recording_->out_of_memory));
  for (Source& source : sources_) {
    source.retired = source.stream->retired();  // Before its last cursor.
    source.end = source.stream->ring().PublishedEnd();
    source.drained = false;
    source.folder->Rename(source.stream->thread_name());
    TakeLosses(*source.stream);
  }
  // After the cursors, so that the timeline covers every tick before them.
  if (calibrator_) {
    const ClockPair now = ClockPair::Read();
    pass_tick_ = now.tick;
    if (const auto segment = calibrator_->Observe(now)) {
      builder_.AddSegment(*segment);
    }
  }

  // A stream that waits for a link goes on once another has given it. If that
  // is past the other's `end`, so is the reference past the start of this call.
  for (bool folded = true; folded;) {
    folded = false;
    for (Source& source : sources_) {
      if (!source.drained) folded |= FoldFrom(source, after_fold);
    }
  }
  std::erase_if(sources_, [this](const Source& source) {
    if (!source.retired || !source.drained) return false;
    builder_.EndStream(source.stream->id());
    return true;
  });
}

bool Drain::FoldFrom(Source& source, absl::FunctionRef<void()> after_fold) {
  Ring& ring = source.stream->ring();
  int pieces = 0;
  while (true) {
    const std::span<const Word> words = ring.Peek(source.end);
    source.drained = words.empty();
    const size_t taken = source.drained ? 0 : source.folder->Fold(words);
    if (taken == 0) break;
    ring.Consume(taken);
    recording_->progress.fetch_add(1, std::memory_order_relaxed);
    if (++pieces % kChunksPerWakeUp == 0) source.stream->TellOfRoom();
    after_fold();
  }
  if (pieces > 0) source.stream->TellOfRoom();
  return pieces > 0;
}

void Drain::Finish() {
  sources_.clear();
  builder_.EndRecording(Now());
}

int64_t Drain::Now() const {
  return pass_tick_ ? *pass_tick_ : recording_->clock.Now();
}

std::string Drain::DescribeClock() const {
  return recording_->clock.Describe(calibrator_ ? calibrator_->ns_per_tick()
                                                : 1);
}

}  // namespace strata::internal
