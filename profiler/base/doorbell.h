#ifndef STRATA_PROFILER_BASE_DOORBELL_H_
#define STRATA_PROFILER_BASE_DOORBELL_H_

#include <atomic>
#include <chrono>
#include <cstdint>

namespace strata::internal {

// Lets any thread wake one sleeper. Unlike a condition variable it takes no
// lock and is no cancellation point, and ringing makes a system call only if
// the sleeper is asleep.
class Doorbell {
 public:
  void Ring() noexcept;
  // Returns at once if rung since the last call. May return early.
  void Wait(std::chrono::nanoseconds timeout) noexcept;

 private:
  enum State : uint32_t { kQuiet, kRung, kAsleep };

  std::atomic<uint32_t> state_{kQuiet};
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_BASE_DOORBELL_H_
