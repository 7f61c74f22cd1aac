// The entry points that begin and end scopes, where inline code cannot.

#include <atomic>
#include <cstdint>

#include "profiler/clock/system_clocks.h"
#include "profiler/recorder/interning.h"
#include "profiler/recorder/record.h"
#include "profiler/recorder/stream.h"
#include "profiler/recorder/this_thread.h"
#include "profiler/recorder/undo.h"
#include "strata/base.h"
#include "strata/internal/entry_points.h"
#include "strata/internal/writer.h"
#include "strata/op.h"

namespace strata::internal {
namespace {

// The clock is read last, so that a wait for room is outside the scope.
STRATA_INLINE bool PutBeginWord(Stream& stream, Tag tag) {
  Word* const at = stream.Reserve(Stream::kTimedWords, Urgency::kDroppable);
  if (at == nullptr) return false;
  if ((tag & kUntimedBit) == 0) {
    stream.PutTimed(tag, stream.Now());
  } else {
    *at = tag;
    Publish(stream, at + 1);
  }
  return true;
}

// Requires room. `op` may be null.
STRATA_INLINE void PutBeginRecord(Stream& stream, Tag tag, int64_t tick,
                                  int64_t step, const Op* op, uint64_t traits) {
  stream.Put(HighHalf(tag),
             ScopeBegin{tick, step, op != nullptr ? op->flops.value() : 0,
                        op != nullptr ? op->bytes.value() : 0, traits});
}

// The clock is read first, for the same reason.
STRATA_INLINE void PutEnd(Stream& stream, Tag tag) {
  const bool timed = (tag & kUntimedBit) == 0;
  const int64_t tick = timed ? stream.Now() : 0;
  Word* const at = stream.Reserve(Stream::kTimedWords, Urgency::kClosing);
  if (at == nullptr) return;
  if (timed) {
    stream.PutTimed(-tag, tick);
  } else {
    *at = -tag;
    Publish(stream, at + 1);
  }
}

// Decides whether a sampled call reads the clock. Inside one that does, all do,
// so that its self time is exact.
STRATA_INLINE void Sample(Stream& stream, uint32_t period, Opened& opened) {
  if (period < 2 || stream.sample_factor == 0) return;
  if (DrawsTimed(stream, period)) {
    stream.sample_factor = 0;
    opened |= kUndoTimingAll;
  } else {
    opened |= kUntimedBit;
  }
}

// The stream, if a begin record with this tag needs no more than writing.
STRATA_INLINE Stream* ReadyForBeginRecord(Tag tag) {
  Writer* writer = current_writer;
  const bool ready = GateAdmits(*writer, tag) &&
                     writer->cursor + kBodyWords<ScopeBegin> < writer->limit;
  return ready ? static_cast<Stream*>(writer) : nullptr;
}

[[gnu::noinline]] void CloseSlowly(Opened opened) {
  Stream* stream = CurrentStream();
  if (stream == nullptr) return;
  const Tag tag = opened & ~kUndoBits;
  if (tag != 0 && stream->recording() != nullptr) PutEnd(*stream, tag);
  if ((opened & kUndoTimingAll) != 0) stream->ResumeSampling();
  if ((opened & kUndoDropping) != 0) stream->EndDropping();
  if ((opened & kUndoMuting) != 0) stream->SetMuted(false);
  if ((opened & kUndoUnmuting) != 0) stream->SetMuted(true);
  if ((opened & kUndoStepInRange) != 0) stream->channel().LeaveStepInRange();
}

}  // namespace

inline namespace abi1 {

bool ThreadRecords(Detail detail) noexcept {
  return AdmittingStream(DetailBit(detail)) != nullptr;
}

Tag BeginSlowly(Tag tag) noexcept {
  Stream* stream = AdmittingStream(tag);
  if (stream == nullptr) return 0;
  if (!PutBeginWord(*stream, tag)) stream->DropScope();
  return tag;
}

void EndSlowly(Tag tag) noexcept {
  Stream* stream = AttachedStream();
  if (stream != nullptr && !stream->EndDropping()) PutEnd(*stream, tag);
}

Tag BeginOp(LocationId location, Text name, const Op& op,
            Detail detail) noexcept {
  const Tag tag = QuickIntern(location, name, op) | DetailBit(detail);
  const uint64_t traits = TraitsOf(op);
  Stream* stream = ReadyForBeginRecord(tag);
  if (stream == nullptr) [[unlikely]] {
    // The only thing to undo can be a drop, which EndSlowly() does.
    return Open(tag, &op, 0, 0) == 0 ? 0 : tag;
  }
  if (traits != 0 || !TryAppendTimed<true>(*stream, tag)) {
    PutBeginRecord(*stream, tag, CounterTicks(), 0, &op, traits);
  }
  return tag;
}

Opened Open(Tag tag, const Op* op, uint32_t sample_period,
            uint32_t traits) noexcept {
  Stream* stream = AdmittingStream(tag);
  if (stream == nullptr) return 0;
  Opened opened = tag;
  const uint64_t record_traits =
      (op != nullptr ? TraitsOf(*op) : 0) |
      ((traits & kHasInstruments) != 0 ? ScopeBegin::kAwaitsRelease : 0);
  int64_t step = 0;
  if ((traits & kIsStep) != 0) {
    step = NumberStep(*stream, SiteOf(tag), opened);
    opened |= ChangeMuting(*stream, step == 0);
    if (step == 0 || stream->recording() == nullptr) return opened & kUndoBits;
  }
  Sample(*stream, sample_period, opened);

  tag = opened & ~kUndoBits;
  if (step == 0 && record_traits == 0) {
    if (PutBeginWord(*stream, tag)) return opened;
  } else if (stream->Reserve(1 + kBodyWords<ScopeBegin>, Urgency::kDroppable) !=
             nullptr) {
    const int64_t tick = (tag & kUntimedBit) != 0 ? 0 : stream->Now();
    PutBeginRecord(*stream, tag, tick, step, op, record_traits);
    return opened;
  }
  stream->DropScope();
  return (opened & kUndoBits) | kUndoDropping;
}

Opened OpenStep(Tag tag) noexcept {
  Stream* stream = ReadyForBeginRecord(tag);
  if (stream == nullptr || stream->last_step().tag != tag) [[unlikely]] {
    return Open(tag, nullptr, 0, kIsStep);
  }
  const int64_t step = stream->last_step().sequence->Next();
  PutBeginRecord(*stream, tag, CounterTicks(), step, nullptr, 0);
  return tag;
}

Opened OpenSampled(Tag tag, uint32_t sample_period) noexcept {
  const bool is_step = (tag & DetailBit(Detail::kSteps)) != 0;
  Stream* stream = ReadyForBeginRecord(tag);
  if (stream == nullptr || (is_step && stream->last_step().tag != tag))
      [[unlikely]] {
    return Open(tag, nullptr, sample_period, is_step ? kIsStep : 0);
  }
  Opened opened = tag;
  Sample(*stream, sample_period, opened);
  tag = opened & ~kUndoBits;
  if (is_step) {
    const int64_t step = stream->last_step().sequence->Next();
    const int64_t tick = (tag & kUntimedBit) != 0 ? 0 : CounterTicks();
    PutBeginRecord(*stream, tag, tick, step, nullptr, 0);
  } else {
    PutBeginWord(*stream, tag);
  }
  return opened;
}

void Close(Opened opened) noexcept {
  const bool only_ends =
      opened != 0 && (opened & (kUndoBits | kUntimedBit)) == 0;
  if (only_ends && TryAppendTimed<false>(*current_writer, opened)) return;
  CloseSlowly(opened);
}

}  // namespace abi1
}  // namespace strata::internal
