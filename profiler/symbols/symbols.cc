#include "profiler/symbols/symbols.h"

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <new>
#include <string_view>

#include "profiler/base/library_lock.h"
#include "profiler/symbols/text_hash.h"
#include "profiler/symbols/variant_encoding.h"
#include "strata/label.h"

namespace strata::internal {

constinit std::atomic<Symbols*> Symbols::of_process_{nullptr};

Symbols& Symbols::CreateOfProcess() {
  const LibraryLock lock;
  if (of_process_.load() == nullptr) of_process_.store(new Symbols);
  return *of_process_.load();
}

Symbols::Symbols() {
  AddSite(kNoLocation, {.name = "(other)"});
  locations_.Add({});
  variants_.Add({});
  variants_.Add({});
}

void Symbols::AddObserver(Observer* observer) {
  const LibraryLock lock;
  observers_.push_back(observer);
}

void Symbols::RemoveObserver(Observer* observer) {
  const LibraryLock lock;
  std::erase(observers_, observer);
}

void Symbols::ForgetObservers() {
  if (Symbols* symbols = of_process_.load()) symbols->observers_.clear();
}

template <typename Find, typename HasRoom, typename Add>
uint32_t Symbols::Intern(uint32_t fallback, const Find& find,
                         const HasRoom& has_room, const Add& add) noexcept {
  if (const auto* known = find()) return known->id;
  if (!has_room()) return fallback;
  const LibraryLock lock;
  if (const auto* known = find()) return known->id;
  try {
    return has_room() ? add().id : fallback;
  } catch (const std::bad_alloc&) {
    return fallback;
  }
}

SiteId Symbols::InternSite(LocationId location, const Label& label,
                           Origin origin) noexcept {
  // Counters, measurements and threads all have no location.
  const uint32_t first_few = location == kNoLocation ? 10'000 : 100;
  uint32_t& site_count = locations_[location].site_count;
  const uint32_t allowance =
      origin == Origin::kTrace ||
              __atomic_load_n(&site_count, __ATOMIC_RELAXED) < first_few
          ? 2
          : 1;
  return Intern(
      kOtherSite, [&] { return FindSite({location, label}); },
      [&] {
        return sites_.size() <= kMaxSites * allowance &&
               HasTextRoom(
                   label.name.size() + label.type.size() + label.backend.size(),
                   allowance);
      },
      [&]() -> const Site& {
        __atomic_fetch_add(&site_count, 1, __ATOMIC_RELAXED);
        return AddSite(location, label);
      });
}

const Site& Symbols::AddSite(LocationId location, const Label& label) {
  const uint64_t label_hash = SiteKey(kNoLocation, label).Hash();
  const FirstWithLabel* first =
      labels_.Find(label_hash, [&](const FirstWithLabel& candidate) {
        return sites_[candidate.site].label == label;
      });
  const Label copy = first != nullptr
                         ? sites_[first->site].label
                         : Label{Copy(label.name), Copy(label.type),
                                 Copy(label.backend), label.id, label.phase};
  const SiteKey key(location, copy);
  const Site& added =
      sites_.Add({.label_id = first != nullptr ? first->site : sites_.size(),
                  .key = key,
                  .label = copy,
                  .hash = key.Hash()},
                 TellObservers());
  if (first == nullptr) labels_.Add({.site = added.id, .hash = label_hash});
  return added;
}

LocationId Symbols::InternLocation(const SourceLocation& location) noexcept {
  const QuickText file(location.file);
  const QuickText function(location.function);
  const uint64_t hash = file.Hash(location.line) + function.Hash(0);
  return Intern(
      kNoLocation,
      [&] {
        return locations_.Find(hash, [&](const Location& known) {
          return known.location.line == location.line && known.file == file &&
                 known.function == function;
        });
      },
      [&] {
        return locations_.size() <= kMaxSites &&
               HasTextRoom(location.file.size() + location.function.size(), 2);
      },
      [&]() -> const Location& {
        const SourceLocation copy = {Copy(location.file),
                                     Copy(location.function), location.line};
        return locations_.Add({.location = copy,
                               .file = QuickText(copy.file),
                               .function = QuickText(copy.function),
                               .hash = hash},
                              TellObservers());
      });
}

VariantId Symbols::InternVariant(std::string_view encoded) noexcept {
  const QuickText text(encoded);
  const uint64_t hash = text.Hash(0);
  return Intern(
      kOtherVariant,
      [&] {
        return variants_.Find(
            hash, [&](const Variant& known) { return known.encoded == text; });
      },
      [&] {
        return variants_.size() < kMaxVariants && HasTextRoom(encoded.size());
      },
      [&]() -> const Variant& {
        return variants_.Add({.encoded = QuickText(Copy(encoded)),
                              .variant = DecodeVariant(encoded),
                              .hash = hash},
                             TellObservers());
      });
}

bool Symbols::HasTextRoom(size_t bytes, size_t allowance) const {
  return text_bytes_.load(std::memory_order_relaxed) + bytes <=
         kMaxTextBytes * allowance;
}

std::string_view Symbols::Copy(std::string_view text) {
  if (text.empty()) return "";
  text_bytes_.fetch_add(text.size(), std::memory_order_relaxed);
  return text_.emplace_back(text);
}

}  // namespace strata::internal
