#include "profiler/base/doorbell.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <ctime>

#include "profiler/base/library_lock.h"

namespace strata::internal {

void Doorbell::Ring() noexcept {
  if (state_.exchange(kRung) != kAsleep) return;
  const ErrnoKeeper errno_keeper;
  syscall(SYS_futex, &state_, FUTEX_WAKE_PRIVATE, 1);
}

void Doorbell::Wait(std::chrono::nanoseconds timeout) noexcept {
  uint32_t expected = kQuiet;
  if (timeout.count() > 0 &&
      state_.compare_exchange_strong(expected, kAsleep)) {
    const ErrnoKeeper errno_keeper;
    const timespec limit = {timeout.count() / std::nano::den,
                            timeout.count() % std::nano::den};
    syscall(SYS_futex, &state_, FUTEX_WAIT_PRIVATE, kAsleep, &limit);
  }
  // An exchange, so that what the ringer did before is visible from here on.
  state_.exchange(kQuiet);
}

}  // namespace strata::internal
