#ifndef STRATA_PROFILER_BASE_WIDE_INTEGERS_H_
#define STRATA_PROFILER_BASE_WIDE_INTEGERS_H_

namespace strata::internal {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

}  // namespace strata::internal

#endif  // STRATA_PROFILER_BASE_WIDE_INTEGERS_H_
