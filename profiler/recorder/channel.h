#ifndef STRATA_PROFILER_RECORDER_CHANNEL_H_
#define STRATA_PROFILER_RECORDER_CHANNEL_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "profiler/recorder/recording.h"
#include "profiler/symbols/symbols.h"
#include "strata/base.h"

namespace strata {
class Profiler;
}  // namespace strata

namespace strata::internal {

class Stream;

// The side of a Profiler that measured threads see: whether, and what, they
// are to record. Streams keep it alive after the Profiler is gone.
//
// Threads: every method takes LibraryLock.
class Channel {
 public:
  static constexpr uint32_t kGlobalId = 1;

  static std::shared_ptr<Channel> CreatePrivate();
  // Null once closed. The global channel always exists.
  static std::shared_ptr<Channel> Find(uint32_t id);
  // For a forked child: no channel of the parent is found or records again.
  static void ForgetAll();

  // In a forked child, the parent's global recording if that is to start again
  // at the first scope. It ends with any SetRecording() on the global channel.
  static const Recording* Inherited() noexcept;

  explicit Channel(uint32_t id) : id_(id) {}

  uint32_t id() const { return id_; }
  Profiler* owner() const;
  void set_owner(Profiler* owner);

  // Null stops the recording.
  void SetRecording(std::shared_ptr<Recording> recording);
  std::shared_ptr<Recording> recording() const;
  void SetEnabled(bool enabled);
  void SetDetail(Detail detail);
  Detail detail() const;
  // Bit N is set if Detail N is recorded now.
  uint32_t details() const;

  // Sends the threads bound here back to the global channel.
  void Close();
  bool closed() const;

  void AddStream(Stream* stream);
  void RemoveStream(Stream* stream);
  absl::flat_hash_set<uint32_t> LiveThreads() const;

  Sequence& StepSequence(SiteId label);
  void RestartSteps();
  // Numbers a step of a recording with a step range. If that is in range,
  // returns the number and expects LeaveStepInRange(); else returns zero.
  int64_t EnterStepIfInRange(Sequence& sequence);
  void LeaveStepInRange();

 private:
  void FindNamesInRange();
  // Makes every thread see what the fields now say.
  void Announce(bool recording_changed = false);

  const uint32_t id_;
  Profiler* owner_ = nullptr;
  bool closed_ = false;
  std::shared_ptr<Recording> recording_;
  bool enabled_ = true;
  Detail detail_ = Detail::kOperators;
  uint32_t details_ = 0;
  absl::flat_hash_set<Stream*> streams_;

  Sequences step_sequences_;
  int64_t open_steps_in_range_ = 0;
  bool between_steps_in_range_ = false;
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_RECORDER_CHANNEL_H_
