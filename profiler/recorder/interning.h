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

// Interns a site that FindSite() did not know.
Tag InternNew(LocationId location, Text name, const Op& op) noexcept;

// InternOp(), inline. For an empty Op it compiles to a lookup of the name
// alone.
STRATA_INLINE Tag QuickIntern(LocationId location, Text name, const Op& op) {
  const Site* known = Symbols::OfProcess().FindSite({location, name, op});
  if (known != nullptr) [[likely]]
    return TagOf(known->id);
  return InternNew(location, name, op);
}

// A measurement or counter, or any other pair of strings that has no location.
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
