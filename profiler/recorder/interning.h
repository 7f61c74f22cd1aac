// Turns the arguments of entry points into the numbers that records hold.

#ifndef STRATA_PROFILER_RECORDER_INTERNING_H_
#define STRATA_PROFILER_RECORDER_INTERNING_H_

#include "profiler/recorder/record.h"
#include "profiler/symbols/symbols.h"
#include "profiler/symbols/variant_encoding.h"
#include "strata/base.h"
#include "strata/op.h"

namespace strata::internal {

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
