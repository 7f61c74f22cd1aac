// The shapes that report to a memory pool. A call is one block: an allocation
// and its free. Every thread uses the same pool.

#ifndef STRATA_BENCH_PROBE_POOL_SHAPES_H_
#define STRATA_BENCH_PROBE_POOL_SHAPES_H_

#include <algorithm>
#include <cstdint>

#include "bench/probe/model.h"

namespace strata::bench {

// The leaf shape, with an allocation and a free in place of the scope.
std::int64_t RunAllocations(Model& model, std::int64_t calls);

// Allocates kLiveBlocks, then replaces the oldest with one a byte larger, so
// that every allocation sets a new peak. It frees them all at the end. The
// addresses are scattered and never reused, and each layer is a tag.
std::int64_t RunRisingPeak(Model& model, std::int64_t calls);

inline constexpr std::int64_t kLiveBlocks = 1'000'000;
inline constexpr std::int64_t kFirstBlockBytes = 64;

constexpr std::int64_t RisingPeakBytes(std::int64_t calls) {
  const std::int64_t live = std::min(calls, kLiveBlocks);
  return live * kFirstBlockBytes + (calls - live);
}

}  // namespace strata::bench

#endif  // STRATA_BENCH_PROBE_POOL_SHAPES_H_
