#ifndef STRATA_PROFILER_BASE_SIGNALS_BLOCKED_H_
#define STRATA_PROFILER_BASE_SIGNALS_BLOCKED_H_

#include <pthread.h>

#include <csignal>
#include <initializer_list>

namespace strata::internal {

// A thread started meanwhile takes none of the host's signals.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    // A fault in a listener must still reach the host's crash handler.
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) {
      sigdelset(&all, fault);
    }
    pthread_sigmask(SIG_BLOCK, &all, &previous_);
  }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_ = {};
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_BASE_SIGNALS_BLOCKED_H_
