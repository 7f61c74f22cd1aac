#include "profiler/trace/symbol_codec.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "profiler/recorder/record.h"
#include "profiler/symbols/symbols.h"
#include "profiler/trace/bytes.h"
#include "profiler/trace/entries.h"
#include "strata/base.h"
#include "strata/label.h"

namespace strata::internal {

std::string SymbolEncoder::TakeNew() {
  constexpr size_t kEnoughBytes = 1 << 20;
  std::string column;
  // Counted first, so that every one's location is written before it.
  const uint32_t site_count = symbols_.site_count();
  const auto add = [&column](const SymbolEntry& entry) {
    AppendEntry(entry, column);
    return column.size() < kEnoughBytes;
  };
  while (next_location_ < symbols_.location_count()) {
    const SourceLocation& at = *symbols_.location(next_location_);
    if (!add(LocationSymbol{next_location_++, at.file, at.function, at.line})) {
      return column;
    }
  }
  while (next_site_ < site_count) {
    const Site& site = symbols_.site(next_site_++);
    const Label& label = site.label;
    if (!add(SiteSymbol{site.id, site.key.location(), label.name, label.type,
                        label.backend, label.phase, label.id.has_value(),
                        label.id.value_or(0)})) {
      return column;
    }
  }
  while (next_variant_ < symbols_.variant_count()) {
    const VariantId id = next_variant_++;
    if (!add(VariantSymbol{id, symbols_.encoded_variant(id)})) break;
  }
  return column;
}

void SymbolEncoder::SkipAll() {
  next_site_ = symbols_.site_count();
  next_location_ = symbols_.location_count();
  next_variant_ = symbols_.variant_count();
}

void SymbolMap::Read(std::string_view column) {
  ByteReader read(column);
  for (SymbolEntry entry; ReadEntry(read, entry);) {
    std::visit([this](const auto& symbol) { Add(symbol); }, entry);
  }
}

void SymbolMap::Add(const LocationSymbol& symbol) {
  if (symbol.id > kSiteMask) return;
  locations_[symbol.id] =
      symbols_.InternLocation({symbol.file, symbol.function, symbol.line});
}

void SymbolMap::Add(const SiteSymbol& symbol) {
  if (symbol.id > kSiteMask) return;
  const auto location = locations_.find(symbol.location);
  sites_[symbol.id] = symbols_.InternSite(
      location == locations_.end() ? kNoLocation : location->second,
      {symbol.name, symbol.type, symbol.backend,
       symbol.has_op_id ? std::optional(symbol.op_id) : std::nullopt,
       symbol.phase <= kUpdate ? static_cast<Phase>(symbol.phase) : kNoPhase},
      Symbols::Origin::kTrace);
}

void SymbolMap::Add(const VariantSymbol& symbol) {
  if (symbol.id > kSiteMask) return;
  variants_[symbol.id] = symbols_.InternVariant(symbol.encoded);
}

SiteId SymbolMap::Site(uint32_t id) const {
  const auto known = sites_.find(id);
  return known != sites_.end()
             ? known->second
             : symbols_.InternSite(kNoLocation, {.name = "(unknown)"});
}

VariantId SymbolMap::Variant(uint32_t id) const {
  if (id == kNoVariant) return kNoVariant;
  const auto known = variants_.find(id);
  return known != variants_.end() ? known->second : kOtherVariant;
}

uint32_t SymbolMap::Tag(uint32_t half) const {
  uint32_t flags = half & HighHalf(kDetailBits | kUntimedBit);
  if ((half & HighHalf(kDetailBits)) == 0) {
    flags |= HighHalf(DetailBit(Detail::kLayers));
  }
  return flags | Site(half & kSiteMask);
}

}  // namespace strata::internal
