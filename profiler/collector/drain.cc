#include "profiler/collector/drain.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "profiler/base/library_lock.h"
#include "profiler/clock/calibrator.h"
#include "profiler/clock/system_clocks.h"
#include "profiler/recorder/chunk_pool.h"
#include "profiler/recorder/recording.h"
#include "profiler/recorder/ring.h"
#include "profiler/recorder/stream.h"
#include "profiler/trace/entries.h"
#include "profiler/trace/trace_store.h"
#include "profiler/tree/tree_builder.h"
#include "strata/event_tree.h"
#include "strata/internal/writer.h"
#include "strata/options.h"

namespace strata::internal {
namespace {

// A waiting writer is woken for this many chunks, not for each.
constexpr int kChunksPerWakeUp = 8;
// How far a trace may lag its rings, for a reader that has only the trace.
constexpr int64_t kNsBetweenFlushes = 1'000'000'000;

int64_t Take(std::atomic<int64_t>& count) {
  return count.load(std::memory_order_relaxed) == 0 ? 0 : count.exchange(0);
}

StreamPosition PositionIn(const Ring& ring) {
  return {ring.read_chunk(), static_cast<uint32_t>(ring.read_offset())};
}

}  // namespace

Drain::Drain(std::shared_ptr<Recording> recording, TreeBuilder& builder,
             TraceStore* store, std::function<int64_t()> cpu_ns)
    : recording_(std::move(recording)),
      builder_(builder),
      store_(store),
      cpu_ns_(std::move(cpu_ns)) {
  if (recording_->origin) calibrator_.emplace(*recording_->origin);
  const Options& options = recording_->options;
  const int64_t slow_ns = options.slow_step.count();
  const int64_t tick = recording_->clock.Now();
  builder_.BeginRecording(
      {options.warmup_steps, options.warmup_calls, options.max_paths,
       slow_ns > 0 ? slow_ns : INT64_MAX},
      tick);
  if (store_ == nullptr) return;

  // Creating the files took long enough for a first rate, which a trace needs
  // in case the program dies before the first pass.
  std::string clock_entries;
  const std::optional<SegmentEntry> segment = Calibrate();
  if (segment) AppendEntry(Entry(*segment), clock_entries);
  AppendEntry(Entry(ClockEntry{DescribeClock(), read_ps_}), clock_entries);
  store_->Begin(tick, std::move(clock_entries));
  if (auto pool = store_->ring_pool()) {
    pool->header()->alive_tick = tick;
    recording_->chunks = std::move(pool);
  }
  if (!store_->is_flight_recorder() && store_->path().empty()) return;
  trace_.emplace(*store_);
  trace_->set_earliest_tick(tick);
  if (segment) Trace(*segment);
  last_flush_ns_ = MonotonicNanos();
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

void Drain::Poll(Source& source) {
  Stream& stream = *source.stream;
  source.retired = stream.retired();  // Before its last cursor.
  source.end = stream.ring().PublishedEnd();
  source.drained = false;
  if (const SiteId name = stream.thread_name();
      name != source.folder->thread().name) {
    source.folder->Rename(name);
    Trace(RenameEntry{stream.id(), name});
  }
  Stream::Losses& losses = stream.losses();
  const LossesEntry lost = {
      stream.id(), Take(losses.scopes), Take(losses.records),
      Take(losses.instrument_failures), Take(losses.stall_ns)};
  if ((lost.scopes | lost.records | lost.instrument_failures | lost.stall_ns) !=
      0) {
    builder_.AddLosses(lost.scopes, lost.records, lost.instrument_failures,
                       lost.stall_ns);
    Trace(lost);
  }
}

std::optional<SegmentEntry> Drain::Calibrate() {
  if (!calibrator_) return std::nullopt;
  const ClockPair now = ClockPair::Read();
  pass_tick_ = now.tick;
  const std::optional<Segment> segment = calibrator_->Observe(now);
  if (!segment) return std::nullopt;
  builder_.AddSegment(*segment);
  return SegmentEntry{segment->tick, segment->ns, segment->rate};
}

void Drain::Pass(absl::FunctionRef<void()> after_fold) {
  AdoptNewStreams();
  AddDiagnostic(DiagnosticKind::kOutOfMemory, Take(recording_->out_of_memory));
  const int64_t poll_tick = trace_ ? recording_->clock.Now() : 0;
  for (Source& source : sources_) Poll(source);
  // After the cursors, so that the timeline covers every tick before them.
  const std::optional<SegmentEntry> segment = Calibrate();
  if (segment) Trace(*segment);

  // A stream that waits for a link goes on once another has given it. If that
  // is past the other's `end`, so is the reference past the start of this call.
  for (bool folded = true; folded;) {
    folded = false;
    for (Source& source : sources_) {
      if (!source.drained) folded |= FoldFrom(source, after_fold);
    }
  }
  if (builder_.Settle()) {
    Trace(SettleEntry{});
    recording_->progress.fetch_add(1, std::memory_order_relaxed);
    after_fold();
  }
  if (trace_) trace_->set_earliest_tick(poll_tick);
  if (RingFileHeader* header = recording_->chunks->header())
    header->alive_tick = poll_tick;
  EndPass(segment.has_value());
}

bool Drain::FoldFrom(Source& source, absl::FunctionRef<void()> after_fold) {
  Ring& ring = source.stream->ring();
  const bool in_file = recording_->chunks->header() != nullptr;
  int pieces = 0;
  while (true) {
    const std::span<const Word> words = ring.Peek(source.end);
    if (!in_file) ring.ReleaseFinished();
    source.drained = words.empty();
    if (source.drained) break;
    if (trace_ && trace_->NeedsStream(source.stream->id())) TraceStream(source);
    const size_t taken = source.folder->Fold(words);
    if (taken == 0) break;
    ring.Consume(taken);
    if (trace_) {
      trace_->AddWords(source.stream->id(), words.first(taken),
                       PositionIn(ring));
      if (trace_->full()) FlushTrace();
      TendFlightRecorder(/*stopping=*/false);
    }
    recording_->progress.fetch_add(1, std::memory_order_relaxed);
    if (++pieces % kChunksPerWakeUp == 0) source.stream->TellOfRoom();
    after_fold();
  }
  if (pieces > 0) source.stream->TellOfRoom();
  return pieces > 0;
}

void Drain::EndPass(bool calibrated) {
  // Their rings are given up only after the trace has what was in them.
  std::vector<std::shared_ptr<Stream>> ended;
  std::erase_if(sources_, [&](const Source& source) {
    if (!source.retired || !source.drained) return false;
    builder_.EndStream(source.stream->id());
    Trace(StreamEndEntry{source.stream->id()});
    ended.push_back(source.stream);
    return true;
  });
  if (trace_) {
    const bool rings_wait =
        recording_->chunks->header() != nullptr &&
        (!ended.empty() ||
         std::ranges::any_of(sources_, [this](const Source& source) {
           // Holding a few saves a small block, and is far from stalling the
           // writer.
           return 4 * source.stream->ring().chunks_held() * Chunk::kBytes >
                  recording_->options.ring_bytes;
         }));
    const bool overdue =
        calibrated || MonotonicNanos() - last_flush_ns_ > kNsBetweenFlushes;
    if (rings_wait || trace_->full() || (overdue && trace_->has_words()))
      FlushTrace();
    TendFlightRecorder(/*stopping=*/false);
  }

  ReportTraceFailure();
}

void Drain::Trace(const Entry& entry) {
  if (trace_) trace_->Add(entry);
}

void Drain::TraceStream(const Source& source) {
  const StreamFolder::Checkpoint checkpoint = source.folder->MakeCheckpoint();
  StreamEntry entry = {source.stream->id(),
                       source.folder->thread().id,
                       source.folder->thread().name,
                       PositionIn(source.stream->ring()),
                       checkpoint.epoch,
                       checkpoint.last_tick};
  for (const auto& scope : checkpoint.scopes) {
    entry.open_scopes.push_back(
        {HighHalf(scope.tag), scope.step, scope.awaits_release});
  }
  Trace(entry);
}

void Drain::FlushTrace(int64_t tick) {
  trace_->Flush({tick, cpu_ns_()}, builder_.Nanos(tick));
  last_flush_ns_ = MonotonicNanos();
  for (const Source& source : sources_) {
    Ring& ring = source.stream->ring();
    if (ring.chunks_held() == 0) continue;
    ring.ReleaseFinished();
    source.stream->TellOfRoom();
  }
}

void Drain::Checkpoint() {
  for (const Source& source : sources_) {
    if (trace_->NeedsStream(source.stream->id())) TraceStream(source);
  }
  FlushTrace();
}

void Drain::TendFlightRecorder(bool stopping) {
  if (!store_->is_flight_recorder()) return;
  if (const auto begin_ns = builder_.TakeSlowStep())
    store_->NoteSlowStep(*begin_ns);
  const int64_t now_ns = MonotonicNanos();
  const bool saves = store_->SlowStepIsDue(now_ns, stopping);
  if (!saves && !store_->NeedsCompaction()) return;
  Checkpoint();
  if (saves) store_->SaveSlowStep(now_ns);
  if (store_->NeedsCompaction()) store_->Compact();
}

void Drain::ReportTraceFailure() {
  if (store_ == nullptr) return;
  const std::optional<std::string> failure = store_->TakeFailure();
  if (!failure) return;
  builder_.AddDiagnostic(DiagnosticKind::kTraceNotWritten, 1, *failure);
  // On the collector's thread, a broken pipe raises no signal.
  const std::string line = "strata: " + *failure + "\n";
  [[maybe_unused]] const ssize_t written =
      write(STDERR_FILENO, line.data(), line.size());
}

void Drain::Finish() {
  const int64_t tick = Now();
  if (trace_) {
    TendFlightRecorder(/*stopping=*/true);
    Trace(ClockEntry{DescribeClock(), read_ps_});
    if (store_->is_flight_recorder()) Checkpoint();
    FlushTrace(tick);
    store_->End();
  }
  ReportTraceFailure();
  sources_.clear();
  builder_.EndRecording(tick);
}

void Drain::Reset() {
  const int64_t tick = Now();
  builder_.Reset(tick);
  if (!trace_) return;
  Trace(ResetEntry{tick});
  FlushTrace(tick);
}

void Drain::AddDiagnostic(DiagnosticKind kind, int64_t count,
                          std::string_view example) {
  if (count == 0) return;
  builder_.AddDiagnostic(kind, count, example);
  Trace(DiagnosticEntry{static_cast<uint8_t>(kind), count, example});
}

void Drain::NoteClockCost(int64_t read_ps) {
  read_ps_ = read_ps;
  if (!trace_) return;
  const std::string description = DescribeClock();
  Trace(ClockEntry{description, read_ps_});
  store_->set_clock({description, read_ps_});
}

int64_t Drain::Now() const {
  return pass_tick_ ? *pass_tick_ : recording_->clock.Now();
}

std::string Drain::DescribeClock() const {
  return recording_->clock.Describe(calibrator_ ? calibrator_->ns_per_tick()
                                                : 1);
}

}  // namespace strata::internal
