#ifndef STRATA_PROFILER_TRACE_SYMBOL_CODEC_H_
#define STRATA_PROFILER_TRACE_SYMBOL_CODEC_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "profiler/symbols/symbols.h"
#include "profiler/trace/entries.h"

namespace strata::internal {

// Writes each symbol of a table once.
class SymbolEncoder {
 public:
  explicit SymbolEncoder(const Symbols& symbols) : symbols_(symbols) {}

  // The entries for the next symbols, about a mebibyte at most. Empty if there
  // are none.
  std::string TakeNew();
  void SkipAll();

 private:
  const Symbols& symbols_;
  LocationId next_location_ = kNoLocation + 1;
  SiteId next_site_ = kOtherSite + 1;
  VariantId next_variant_ = kOtherVariant + 1;
};

// Interns a trace's symbols, and translates its numbers to the table's.
class SymbolMap {
 public:
  explicit SymbolMap(Symbols& symbols) : symbols_(symbols) {}

  // Takes the entries that are whole.
  void Read(std::string_view column);

  // One that the trace has lost is named "(unknown)".
  SiteId Site(uint32_t id) const;
  VariantId Variant(uint32_t id) const;
  // The high half of a begin's tag, made valid whatever it was.
  uint32_t Tag(uint32_t half) const;

 private:
  void Add(const LocationSymbol& symbol);
  void Add(const SiteSymbol& symbol);
  void Add(const VariantSymbol& symbol);

  Symbols& symbols_;
  absl::flat_hash_map<uint32_t, LocationId> locations_;
  absl::flat_hash_map<uint32_t, SiteId> sites_ = {{kOtherSite, kOtherSite}};
  absl::flat_hash_map<uint32_t, VariantId> variants_;
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_TRACE_SYMBOL_CODEC_H_
