// Turns the arguments of entry points into the numbers that records hold.

#ifndef STRATA_PROFILER_RECORDER_INTERNING_H_
#define STRATA_PROFILER_RECORDER_INTERNING_H_

#include <optional>

#include "profiler/recorder/record.h"
#include "profiler/symbols/symbols.h"
#include "profiler/symbols/variant_encoding.h"
#include "strata/base.h"
#include "strata/internal/entry_points.h"
#include "strata/label.h"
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

STRATA_INLINE Label LabelOf(Text name, const Op& op) {
  return {.name = View(name),
          .type = View(op.type),
          .backend = View(op.backend),
          .id = op.id.known() ? std::optional(op.id.value()) : std::nullopt,
          .phase = op.phase};
}

// InternOp(), inline.
STRATA_INLINE Tag QuickInternOp(CallSite& site, Text name, const Op& op) {
  if (const LocationId location = KnownLocation(site)) [[likely]] {
    const Site* known =
        Symbols::OfProcess().FindSite(location, LabelOf(name, op));
    if (known != nullptr) [[likely]] {
      return TagOf(known->id);
    }
  }
  return InternAt(site, name, &op);
}

// A measurement or counter.
SiteId InternMetric(Text name, Text unit) noexcept;

VariantId InternVariant(const Op& op) noexcept;

// The part of a begin record that an Op gives.
STRATA_INLINE ScopeBegin BeginOf(const Op& op) noexcept {
  return {.flops = op.flops.value(),
          .bytes = op.bytes.value(),
          .variant = HasVariant(op) ? InternVariant(op) : kNoVariant,
          .flags = (op.flops.known() ? ScopeBegin::kHasFlops : 0) |
                   (op.bytes.known() ? ScopeBegin::kHasBytes : 0)};
}

}  // namespace strata::internal

#endif  // STRATA_PROFILER_RECORDER_INTERNING_H_
