#include "profiler/recorder/channel.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <utility>

#include "absl/container/flat_hash_set.h"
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

struct OpenChannels {
  std::map<uint32_t, std::shared_ptr<Channel>> by_id = {
      {Channel::kGlobalId, std::make_shared<Channel>(Channel::kGlobalId)}};
  // A forked child cannot destroy what the parent's threads were using.
  OpenChannels* of_parent = nullptr;
};

constinit OpenChannels* open_channels = nullptr;
constinit OpenChannels* parents_channels = nullptr;
constinit std::atomic<const Recording*> inherited{nullptr};
constinit uint32_t inherited_details = 0;
constinit uint32_t last_channel_id = Channel::kGlobalId;

std::map<uint32_t, std::shared_ptr<Channel>>& ChannelsById() {
  if (open_channels == nullptr) {
    open_channels = new OpenChannels{.of_parent = parents_channels};
  }
  return open_channels->by_id;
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
  if (open_channels != nullptr) {
    const Channel& global = *open_channels->by_id[kGlobalId];
    if (global.recording_ != nullptr &&
        global.recording_->restart_in_child != nullptr) {
      inherited = global.recording_.get();
      inherited_details = global.details_;
    }
    parents_channels = std::exchange(open_channels, nullptr);
  }
  __atomic_store_n(&recording_details, inherited_details, __ATOMIC_RELAXED);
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
  if (id_ == kGlobalId) {
    inherited = nullptr;
    inherited_details = 0;
  }
  if (recording_ != nullptr) detail_ = recording_->options.detail;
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

uint32_t Channel::details() const {
  const LibraryLock lock;
  return details_;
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
    details = (2U << static_cast<int>(in_range ? detail_ : Detail::kSteps)) - 1;
  }
  if (std::exchange(details_, details) == details && !recording_changed) return;

  for (Stream* stream : streams_) stream->MarkStale();
  details |= inherited_details;
  for (const auto& [id, channel] : ChannelsById()) details |= channel->details_;
  __atomic_store_n(&recording_details, details, __ATOMIC_RELAXED);
}

}  // namespace strata::internal
