#ifndef STRATA_PROFILER_AT_EXIT_H_
#define STRATA_PROFILER_AT_EXIT_H_

#include "strata/listener.h"

namespace strata::internal {

// Stops the global profiler while the process exits. Only `listener`, which may
// be null, is still called: the objects of the host's own may be gone. It does
// not wait for long on one of those that is stuck.
void StopGlobalAtExit(const Listener* listener);

}  // namespace strata::internal

#endif  // STRATA_PROFILER_AT_EXIT_H_
