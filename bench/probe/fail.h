#ifndef STRATA_BENCH_PROBE_FAIL_H_
#define STRATA_BENCH_PROBE_FAIL_H_

#include <cstdio>
#include <cstdlib>
#include <string>

namespace strata::bench {

// The exit status for a measurement that this machine cannot make.
inline constexpr int kUnavailable = 77;

// Ends the process, so that a run that went wrong gives no figure.
[[noreturn]] inline void Fail(const std::string& message, int status = 1) {
  std::fprintf(stderr, "%s\n", message.c_str());
  std::_Exit(status);
}

}  // namespace strata::bench

#endif  // STRATA_BENCH_PROBE_FAIL_H_
