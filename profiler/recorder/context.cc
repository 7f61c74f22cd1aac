#include "strata/context.h"

#include <atomic>
#include <cstdint>
#include <limits>
#include <memory>

#include "profiler/recorder/channel.h"
#include "profiler/recorder/interning.h"
#include "profiler/recorder/record.h"
#include "profiler/recorder/stream.h"
#include "profiler/recorder/this_thread.h"
#include "profiler/recorder/undo.h"
#include "strata/base.h"
#include "strata/internal/entry_points.h"
#include "strata/internal/writer.h"
#include "strata/name.h"
#include "strata/op.h"

namespace strata {
namespace {

using internal::Link;
using internal::Stream;
using internal::Urgency;

// A link with no sequence number refers to no scope. It still carries the
// profiler, and its `stream` says whether it came from a step out of range.
constexpr uint32_t kMutedStream = 0;
constexpr uint32_t kNoStream = std::numeric_limits<uint32_t>::max();

Link LinkToNoScope(const Stream& stream, bool muted) {
  return {stream.channel().id(), muted ? kMutedStream : kNoStream, 0};
}

}  // namespace

Context Context::Capture() noexcept {
  Stream* stream = internal::CurrentStream();
  if (stream == nullptr) return {};
  if (!stream->muted() && GateAdmits(*stream, internal::kDetailBits)) {
    const Link link = stream->LinkOpenScope();
    if (link.sequence != 0) return Context(link);
  }
  return Context(LinkToNoScope(*stream, stream->muted()));
}

void Context::Entered::Join(Link link) noexcept {
  previous_channel_ = internal::BindThisThread(link.channel);
  joined_ = true;
  Stream* stream = internal::AttachedStream();
  if (stream == nullptr || stream->channel().id() != link.channel) return;
  opened_ = ChangeMuting(*stream, link.stream == kMutedStream);
  if (link.sequence == 0 || stream->recording() == nullptr) return;
  if (stream->ReserveRecord<internal::EnterContext>(Urgency::kDroppable)) {
    stream->Put(link.stream, internal::EnterContext{link.sequence});
    opened_ |= internal::kContextTag;
  } else {
    stream->BeginDropping();
    opened_ |= internal::kUndoDropping;
  }
}

void Context::Entered::Leave() noexcept {
  internal::Close(opened_);
  internal::BindThisThread(previous_channel_);
}

void Context::Measure(Text name, Number<double> value,
                      Text unit) const noexcept {
  if (link_.sequence == 0 || !value.known()) return;
  const internal::SiteId metric = internal::InternMetric(name, unit);
  Stream* stream = internal::AttachedStreamTo(link_.channel);
  if (stream != nullptr &&
      stream->ReserveRecord<internal::LateMeasurement>(Urgency::kNeverWaits)) {
    stream->Put(link_.stream,
                internal::LateMeasurement{
                    stream->Now(), link_.sequence, {value.value(), metric}});
  }
}

void Span::Begin(Text name, const Op& op, const CallerLocation& at,
                 bool is_step) noexcept {
  Stream* stream = internal::CurrentStream();
  if (stream == nullptr) return;
  link_ = LinkToNoScope(*stream, stream->muted());
  const Detail detail = is_step ? Detail::kSteps : Detail::kLayers;
  if (!GateAdmits(*stream, internal::DetailBit(detail))) return;

  const internal::SiteId site = internal::SiteOf(internal::InternOp(
      internal::InternLocation(at.file, at.function, at.line), name, op));
  const uint64_t traits = internal::TraitsOf(op);
  int64_t step = 0;
  if (is_step) {
    internal::Opened undo = 0;
    step = NumberStep(*stream, site, undo);
    link_ = LinkToNoScope(*stream, step == 0);
    if (step == 0) return;
    if (undo != 0) state_ = State::kOpenInStepRange;
  }
  if (!stream->ReserveRecord<internal::SpanBegin>(Urgency::kDroppable)) return;
  if (state_ == State::kEnded) state_ = State::kOpen;
  link_ = stream->NewLink();
  stream->Put(site, internal::SpanBegin{{stream->Now(), step, op.flops.value(),
                                         op.bytes.value(), traits},
                                        link_.sequence});
}

void Span::Finish() noexcept {
  Stream* stream = internal::AttachedStreamTo(link_.channel);
  if (stream != nullptr && link_.sequence != 0) {
    const int64_t tick = stream->Now();
    if (stream->ReserveRecord<internal::SpanEnd>(Urgency::kClosing)) {
      stream->Put(link_.stream, internal::SpanEnd{tick, link_.sequence});
    }
  }
  if (state_ == State::kOpenInStepRange) {
    if (const auto channel = internal::Channel::Find(link_.channel)) {
      channel->LeaveStepInRange();
    }
  }
  state_ = State::kEnded;
}

}  // namespace strata
