// Turns the arguments of entry points into the numbers that records hold.

#ifndef STRATA_PROFILER_RECORDER_INTERNING_H_
#define STRATA_PROFILER_RECORDER_INTERNING_H_

#include "profiler/recorder/record.h"
#include "profiler/symbols/symbols.h"
#include "profiler/symbols/variant_encoding.h"
#include "strata/base.h"
#include "strata/internal/entry_points.h"
#include "strata/op.h"

namespace strata::internal {

// Interns a site that may be new. `op` may be null.
[[gnu::noinline]] Tag InternAt(
    CallSite& site, Text name, const Op* op,
    Symbols::Origin origin = Symbols::Origin::kRunTime) noexcept;

STRATA_INLINE LocationId KnownLocation(const CallSite& site) {
  // Acquire, paired with the release in InternAt(). Without it, the collector
  // could meet a location's number before its strings.
  return __atomic_load_n(&site.location, __ATOMIC_ACQUIRE);
}

// InternOp(), inline.
STRATA_INLINE Tag QuickInternOp(CallSite& site, Text name, const Op& op) {
  if (const LocationId location = KnownLocation(site)) [[likely]] {
    const Site* known = Symbols::OfProcess().FindSite({location, name, op});
    if (known != nullptr) [[likely]] {
      return TagOf(known->id);
    }
  }
  return InternAt(site, name, &op);
}

// A measurement or counter.
SiteId InternMetric(Text name, Text unit) noexcept;

VariantId InternVariant(const Op& op) noexcept;

// The ScopeBegin::traits that an Op gives.
STRATA_INLINE uint64_t TraitsOf(const Op& op) noexcept {
  return uint64_t{HasVariant(op) ? InternVariant(op) : kNoVariant} << 32 |
         (op.flops.known() ? ScopeBegin::kHasFlops : 0) |
         (op.bytes.known() ? ScopeBegin::kHasBytes : 0);
}

}  // namespace strata::internal

#endif  // STRATA_PROFILER_RECORDER_INTERNING_H_
