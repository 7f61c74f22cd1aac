// The calling thread's streams, and which of them its scopes go to. A stream
// stays valid until the thread next binds, or exits.

#ifndef STRATA_PROFILER_RECORDER_THIS_THREAD_H_
#define STRATA_PROFILER_RECORDER_THIS_THREAD_H_

#include <cstdint>

#include "profiler/base/library_lock.h"
#include "profiler/recorder/stream.h"
#include "strata/internal/writer.h"

namespace strata::internal {

inline constexpr uint32_t kUnbound = 0;

Stream* RefreshCurrentStream() noexcept;

// The stream that scopes go to, refreshed. Null if the library is calling
// itself or has no memory.
inline Stream* CurrentStream() noexcept {
  Writer* writer = current_writer;
  // Only a Stream ever has a gate.
  if (__atomic_load_n(&writer->gate, __ATOMIC_RELAXED) != 0) [[likely]] {
    return static_cast<Stream*>(writer);
  }
  return RefreshCurrentStream();
}

// The same, if it is part of a recording.
inline Stream* AttachedStream() noexcept {
  Stream* stream = CurrentStream();
  return stream != nullptr && stream->recording() != nullptr ? stream : nullptr;
}

// The same, if it records one of the detail bits in `tag`.
inline Stream* AdmittingStream(Tag tag) noexcept {
  Stream* stream = CurrentStream();
  return stream != nullptr && GateAdmits(*stream, tag) &&
                 !LibraryLock::HeldByThisThread()
             ? stream
             : nullptr;
}

// This thread's stream to a channel that it need not be bound to, if that
// channel is recording.
Stream* AttachedStreamTo(uint32_t channel) noexcept;

// Returns the channel that was bound before.
uint32_t BindThisThread(uint32_t channel) noexcept;
uint32_t BoundChannel() noexcept;

// For a collector, before anything else: its scopes are not recorded.
void SilenceThisThread() noexcept;

bool IsRestartingAfterFork() noexcept;

// How many forks lie between this process and the one that loaded the library.
uint32_t ForkCount() noexcept;

}  // namespace strata::internal

#endif  // STRATA_PROFILER_RECORDER_THIS_THREAD_H_
