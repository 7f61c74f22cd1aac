#ifndef STRATA_RESIDENT_MEMORY_H_
#define STRATA_RESIDENT_MEMORY_H_

#include <cstdint>

#include "strata/base.h"
#include "strata/instrument.h"

namespace strata {

#ifdef STRATA_DISABLED

inline namespace disabled {
struct ResidentMemory {
  void Start() {}
  void Stop() {}
  void Report(Measurements&) {}
};
}  // namespace disabled

#else  // STRATA_DISABLED

// Measures "resident", the physical memory of the whole process at the scope's
// end, and "resident change", since its start. It sees what no pool does, and
// also the work of other threads.
//
// Cost:    six system calls a scope.
// Failure: reports nothing that it could not read from /proc.
class STRATA_API ResidentMemory {
 public:
  void Start() noexcept;
  void Stop() noexcept;
  void Report(Measurements& measurements) const noexcept;

 private:
  std::int64_t start_bytes_ = -1;
  std::int64_t stop_bytes_ = -1;
};

#endif  // STRATA_DISABLED

}  // namespace strata

#endif  // STRATA_RESIDENT_MEMORY_H_
