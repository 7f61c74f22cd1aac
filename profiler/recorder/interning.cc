#include "profiler/recorder/interning.h"

#include <optional>
#include <string_view>

#include "profiler/base/library_lock.h"
#include "profiler/recorder/record.h"
#include "profiler/symbols/symbols.h"
#include "profiler/symbols/text_hash.h"
#include "profiler/symbols/variant_encoding.h"
#include "strata/base.h"
#include "strata/internal/entry_points.h"
#include "strata/internal/writer.h"
#include "strata/label.h"
#include "strata/op.h"

namespace strata::internal {

Tag InternAt(CallSite& site, Text name, const Op* op,
             Symbols::Origin origin) noexcept {
  if (LibraryLock::HeldByThisThread()) return TagOf(kOtherSite);
  Symbols& symbols = Symbols::OfProcess();
  LocationId location = KnownLocation(site);
  if (location == kNoLocation) {
    location = symbols.InternLocation({site.file, site.function, site.line});
    __atomic_store_n(&site.location, location, __ATOMIC_RELEASE);
  }
  Label label = {.name = View(name)};
  if (op != nullptr) {
    label.type = View(op->type);
    label.backend = View(op->backend);
    if (op->id.known()) label.id = op->id.value();
    label.phase = op->phase;
  }
  return TagOf(symbols.InternSite(location, label, origin));
}

inline namespace abi1 {

Tag InternName(CallSite& site, Text name) noexcept {
  if (const LocationId location = KnownLocation(site)) [[likely]] {
    const Site* known = Symbols::OfProcess().FindSite({location, View(name)});
    if (known != nullptr) [[likely]] {
      return TagOf(known->id);
    }
  }
  return InternAt(site, name, nullptr);
}

Tag InternOp(CallSite& site, Text name, const Op& op) noexcept {
  return QuickInternOp(site, name, op);
}

Tag InternLiteral(CallSite& site, Text name, Detail detail) noexcept {
  if (LibraryLock::HeldByThisThread()) return 0;
  const Tag tag = InternAt(site, name, nullptr, Symbols::Origin::kLiteral) |
                  DetailBit(detail);
  __atomic_store_n(&site.literal_tag, tag, __ATOMIC_RELEASE);
  return tag;
}

Text NameOf(Tag tag) noexcept {
  return Symbols::OfProcess().site(SiteOf(tag)).label.name;
}

}  // namespace abi1

SiteId InternMetric(Text name, Text unit) noexcept {
  Symbols& symbols = Symbols::OfProcess();
  if (const Site* known =
          symbols.FindSite({kNoLocation, View(name), View(unit)})) {
    return known->id;
  }
  if (LibraryLock::HeldByThisThread()) return kOtherSite;
  return symbols.InternSite(kNoLocation,
                            {.name = View(name), .type = View(unit)});
}

VariantId InternVariant(const Op& op) noexcept {
  const EncodedVariant encoded(op);
  const std::optional<std::string_view> bytes = encoded.bytes();
  if (!bytes.has_value() || LibraryLock::HeldByThisThread()) {
    return kOtherVariant;
  }
  return bytes->empty() ? kNoVariant
                        : Symbols::OfProcess().InternVariant(*bytes);
}

}  // namespace strata::internal
