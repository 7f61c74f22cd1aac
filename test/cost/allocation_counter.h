#ifndef STRATA_TEST_COST_ALLOCATION_COUNTER_H_
#define STRATA_TEST_COST_ALLOCATION_COUNTER_H_

#include <cstdint>

namespace strata {

// How often the calling thread has called malloc or one of its kin, from any
// library. Linking this in replaces them for the whole program. Needs glibc.
std::int64_t AllocationsOnThisThread();

}  // namespace strata

#endif  // STRATA_TEST_COST_ALLOCATION_COUNTER_H_
