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

void DropScope(Stream& stream) {
  stream.losses().scopes.fetch_add(1, std::memory_order_relaxed);
  stream.BeginDropping();
}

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

STRATA_INLINE bool PutBeginRecord(Stream& stream, Tag tag, ScopeBegin begin) {
  if (stream.Reserve(1 + kBodyWords<ScopeBegin>, Urgency::kDroppable) ==
      nullptr) {
    return false;
  }
  if ((tag & kUntimedBit) == 0) begin.tick = stream.Now();
  stream.Put(HighHalf(tag), begin);
  return true;
}

// The clock is read first, for the same reason.
void PutEnd(Stream& stream, Tag tag) {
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
  if (stream.sample_budget < 0) return;
  stream.sample_budget -= SampleCost(period);
  if (stream.sample_budget >= 0) {
    opened |= kUntimedBit;
  } else {
    opened |= kUndoTimingAll;
  }
}

// The stream, if a begin record with this tag needs no more than writing.
STRATA_INLINE Stream* ReadyForBeginRecord(Tag tag) {
  Writer* writer = current_writer;
  const bool ready = GateAdmits(*writer, tag) &&
                     writer->cursor + kBodyWords<ScopeBegin> < writer->limit;
  return ready ? static_cast<Stream*>(writer) : nullptr;
}

}  // namespace

inline namespace abi1 {

bool ThreadRecords(Detail detail) noexcept {
  return AdmittingStream(DetailBit(detail)) != nullptr;
}

Tag BeginSlowly(Tag tag) noexcept {
  Stream* stream = AdmittingStream(tag);
  if (stream == nullptr) return 0;
  if (!PutBeginWord(*stream, tag)) DropScope(*stream);
  return tag;
}

void EndSlowly(Tag tag) noexcept {
  Stream* stream = AttachedStream();
  if (stream != nullptr && !stream->EndDropping()) PutEnd(*stream, tag);
}

Tag BeginOp(CallSite& site, Text name, const Op& op, Detail detail) noexcept {
  const Tag tag = QuickInternOp(site, name, op) | DetailBit(detail);
  Stream* stream = ReadyForBeginRecord(tag);
  if (stream == nullptr || HasVariant(op)) [[unlikely]] {
    // With no other trait, the only thing to undo is a drop, as EndSlowly()
    // does.
    return Open(tag, &op, 0, 0) == 0 ? 0 : tag;
  }
  ScopeBegin begin = BeginOf(op);
  if (begin.flags == 0 && TryAppendTimed<true>(*stream, tag)) return tag;
  begin.tick = CounterTicks();
  stream->Put(HighHalf(tag), begin);
  return tag;
}

Opened Open(Tag tag, const Op* op, uint32_t sample_period,
            uint32_t traits) noexcept {
  Stream* stream = AdmittingStream(tag);
  if (stream == nullptr) return 0;
  Opened opened = tag;
  ScopeBegin begin = op == nullptr ? ScopeBegin{} : BeginOf(*op);
  if ((traits & kHasInstruments) != 0)
    begin.flags |= ScopeBegin::kAwaitsRelease;
  if ((traits & kIsStep) != 0) {
    begin.step = NumberStep(*stream, SiteOf(tag), opened);
    opened |= ChangeMuting(*stream, begin.step == 0);
    if (begin.step == 0 || stream->recording() == nullptr) {
      return opened & kUndoBits;
    }
  }
  if (sample_period > 1) Sample(*stream, sample_period, opened);

  const bool fits_a_word =
      begin.step == 0 && begin.flags == 0 && begin.variant == kNoVariant;
  if (fits_a_word ? PutBeginWord(*stream, opened & ~kUndoBits)
                  : PutBeginRecord(*stream, opened & ~kUndoBits, begin)) {
    return opened;
  }
  DropScope(*stream);
  return (opened & kUndoBits) | kUndoDropping;
}

Opened OpenStep(Tag tag) noexcept {
  Stream* stream = ReadyForBeginRecord(tag);
  if (stream == nullptr || stream->last_step().tag != tag) [[unlikely]] {
    return Open(tag, nullptr, 0, kIsStep);
  }
  const int64_t step = stream->last_step().sequence->Next();
  stream->Put(HighHalf(tag), ScopeBegin{.tick = CounterTicks(), .step = step});
  return tag;
}

void Close(Opened opened) noexcept {
  Stream* stream = CurrentStream();
  if (stream == nullptr) return;
  const Tag tag = opened & ~kUndoBits;
  if (tag != 0 && stream->recording() != nullptr) PutEnd(*stream, tag);
  if ((opened & kUndoTimingAll) != 0) stream->DrawSampleBudget();
  if ((opened & kUndoDropping) != 0) stream->EndDropping();
  if ((opened & kUndoMuting) != 0) stream->SetMuted(false);
  if ((opened & kUndoUnmuting) != 0) stream->SetMuted(true);
  if ((opened & kUndoStepInRange) != 0) stream->channel().LeaveStepInRange();
}

}  // namespace abi1
}  // namespace strata::internal
