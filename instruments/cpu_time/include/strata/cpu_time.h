#ifndef STRATA_CPU_TIME_H_
#define STRATA_CPU_TIME_H_

#include <cstdint>

#include "strata/base.h"
#include "strata/instrument.h"

namespace strata {

#ifdef STRATA_DISABLED

inline namespace disabled {
struct ThreadCpuTime {
  void Start() {}
  void Stop() {}
  void Report(Measurements&) {}
};
}  // namespace disabled

#else  // STRATA_DISABLED

// Measures "cpu time": how long the scope's thread ran on a processor. Where
// that is well below the wall time, the scope was waiting.
//
// Cost:    two system calls a scope.
// Failure: reports nothing if the system has no such clock.
class STRATA_API ThreadCpuTime {
 public:
  void Start() noexcept;
  void Stop() noexcept;
  void Report(Measurements& measurements) const noexcept;

 private:
  std::int64_t start_ns_ = -1;
  std::int64_t stop_ns_ = -1;
};

#endif  // STRATA_DISABLED

}  // namespace strata

#endif  // STRATA_CPU_TIME_H_
