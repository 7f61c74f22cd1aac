#include "profiler/recorder/channel.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "profiler/base/keep_forever.h"
#include "profiler/base/library_lock.h"
#include "profiler/recorder/recording.h"
#include "profiler/recorder/stream.h"
#include "profiler/symbols/symbols.h"
#include "strata/base.h"
#include "strata/internal/writer.h"
#include "strata/options.h"

namespace strata::internal {

inline namespace abi1 {
constinit uint32_t recording_details = 0;
}  // namespace abi1

namespace {

using ChannelMap = std::map<uint32_t, std::shared_ptr<Channel>>;

constinit ChannelMap* open_channels = nullptr;
constinit std::atomic<const Recording*> inherited{nullptr};
constinit uint32_t last_channel_id = Channel::kGlobalId;

ChannelMap& ChannelsById() {
  if (open_channels == nullptr) {
    open_channels = new ChannelMap{
        {Channel::kGlobalId, std::make_shared<Channel>(Channel::kGlobalId)}};
  }
  return *open_channels;
}

uint32_t DetailsUpTo(Detail detail) {
  return (2U << static_cast<int>(detail)) - 1;
}

}  // namespace

std::shared_ptr<Channel> Channel::CreatePrivate() {
  const LibraryLock lock;
  const uint32_t id = ++last_channel_id;
  return ChannelsById()[id] = std::make_shared<Channel>(id);
}

std::shared_ptr<Channel> Channel::Find(uint32_t id) {
  const LibraryLock lock;
  const auto found = ChannelsById().find(id);
  return found == ChannelsById().end() ? nullptr : found->second;
}

void Channel::ForgetAll() {
  const LibraryLock lock;
  __atomic_store_n(&recording_details, 0, __ATOMIC_RELAXED);
  if (open_channels == nullptr) return;
  const Channel& parents = *open_channels->at(kGlobalId);
  KeepForever(std::exchange(open_channels, nullptr));
  if (parents.recording_ != nullptr &&
      parents.recording_->restart_in_child != nullptr) {
    inherited = parents.recording_.get();
  }
  if (inherited == nullptr) return;
  Channel& global = *ChannelsById().at(kGlobalId);
  global.enabled_ = parents.enabled_;
  global.detail_ = parents.detail_;
  global.Announce(/*recording_changed=*/true);
}

const Recording* Channel::Inherited() noexcept { return inherited.load(); }

Profiler* Channel::owner() const {
  const LibraryLock lock;
  return owner_;
}

void Channel::set_owner(Profiler* owner) {
  const LibraryLock lock;
  owner_ = owner;
}

void Channel::SetRecording(std::shared_ptr<Recording> recording) {
  const LibraryLock lock;
  if (recording_ != nullptr) recording_->stopped.store(true);
  recording_ = std::move(recording);
  if (id_ == kGlobalId) inherited = nullptr;
  if (recording_ != nullptr) {
    detail_ = recording_->options.detail;
    if (recording_->has_step_range) RestartSteps();
  }
  FindNamesInRange();
  Announce(/*recording_changed=*/true);
}

std::shared_ptr<Recording> Channel::recording() const {
  const LibraryLock lock;
  return recording_;
}

void Channel::SetEnabled(bool enabled) {
  const LibraryLock lock;
  enabled_ = enabled;
  Announce();
}

void Channel::SetDetail(Detail detail) {
  const LibraryLock lock;
  detail_ = detail;
  Announce();
}

Detail Channel::detail() const {
  const LibraryLock lock;
  return detail_;
}

uint32_t Channel::details() const {
  const LibraryLock lock;
  return details_ & ~kRunningBit;
}

void Channel::Close() {
  const LibraryLock lock;
  closed_ = true;
  owner_ = nullptr;
  SetRecording(nullptr);
  ChannelsById().erase(id_);
}

bool Channel::closed() const {
  const LibraryLock lock;
  return closed_;
}

void Channel::AddStream(Stream* stream) {
  const LibraryLock lock;
  streams_.insert(stream);
}

void Channel::RemoveStream(Stream* stream) {
  const LibraryLock lock;
  streams_.erase(stream);
}

absl::flat_hash_set<uint32_t> Channel::LiveThreads() const {
  const LibraryLock lock;
  absl::flat_hash_set<uint32_t> threads;
  for (const Stream* stream : streams_) threads.insert(stream->thread_id());
  return threads;
}

Sequence& Channel::StepSequence(SiteId label) {
  const LibraryLock lock;
  return step_sequences_[label];
}

void Channel::RestartSteps() {
  const LibraryLock lock;
  for (auto& [label, sequence] : step_sequences_) sequence.last.store(0);
  FindNamesInRange();
  Announce();
}

int64_t Channel::EnterStepIfInRange(Sequence& sequence) {
  const LibraryLock lock;
  if (recording_ == nullptr) return 0;
  const Options& options = recording_->options;
  const int64_t step = sequence.Next();
  if (step < options.first_step || step > options.last_step) return 0;
  ++open_steps_in_range_;
  if (step < options.last_step) {
    between_steps_in_range_ = true;
  } else {
    FindNamesInRange();
  }
  Announce();
  return step;
}

void Channel::LeaveStepInRange() {
  const LibraryLock lock;
  if (open_steps_in_range_ > 0) --open_steps_in_range_;
  Announce();
}

void Channel::FindNamesInRange() {
  between_steps_in_range_ =
      recording_ != nullptr &&
      std::ranges::any_of(step_sequences_, [this](const auto& entry) {
        const int64_t last = entry.second.last.load();
        return last >= recording_->options.first_step &&
               last < recording_->options.last_step;
      });
}

void Channel::Announce(bool recording_changed) {
  uint32_t details = 0;
  if (recording_ != nullptr && enabled_) {
    // Outside the range, steps still have to be counted.
    const bool in_range = !recording_->has_step_range ||
                          open_steps_in_range_ > 0 || between_steps_in_range_;
    details = DetailsUpTo(in_range ? detail_ : Detail::kSteps);
  }
  if (recording_ != nullptr) details |= kRunningBit;
  if (std::exchange(details_, details) == details && !recording_changed) return;

  for (Stream* stream : streams_) stream->MarkStale();
  // Any scope is to reach the library, and restart the recording.
  if (inherited != nullptr)
    details |= DetailsUpTo(Detail::kOperators) | kRunningBit;
  for (const auto& [id, channel] : ChannelsById()) details |= channel->details_;
  __atomic_store_n(&recording_details, details, __ATOMIC_RELAXED);
}

}  // namespace strata::internal
