#ifndef STRATA_PROFILER_SYMBOLS_SYMBOLS_H_
#define STRATA_PROFILER_SYMBOLS_SYMBOLS_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "profiler/symbols/intern_table.h"
#include "profiler/symbols/site.h"
#include "profiler/symbols/text_hash.h"
#include "strata/base.h"
#include "strata/label.h"

namespace strata::internal {

using VariantId = uint32_t;

inline constexpr VariantId kNoVariant = 0;
inline constexpr VariantId kOtherVariant = 1;

// Copies of the strings that events refer to by number.
//
// Threads: any. Finding what is known takes no lock.
// Failure: past a limit or out of memory, Intern functions give kOtherSite,
//          kNoLocation or kOtherVariant.
class Symbols {
 public:
  static constexpr uint32_t kMaxSites = 250'000;
  static constexpr uint32_t kMaxVariants = 65'536;
  static constexpr size_t kMaxTextBytes = size_t{64} << 20;

  // The table of this process's own events. Never destroyed.
  STRATA_INLINE static Symbols& OfProcess() {
    Symbols* symbols = of_process_.load(std::memory_order_acquire);
    if (symbols != nullptr) [[likely]]
      return *symbols;
    return CreateOfProcess();
  }

  // Hears of each new symbol, under LibraryLock, before any thread can use it.
  class Observer {
   public:
    virtual ~Observer() = default;
    virtual void OnSymbolAdded() noexcept = 0;
  };

  Symbols();

  void AddObserver(Observer* observer);
  void RemoveObserver(Observer* observer);
  // For a forked child, since they belong to the parent.
  static void ForgetObservers();

  // Null if not yet interned.
  STRATA_INLINE const Site* FindSite(const SiteKey& key) const {
    return sites_.Find(key.Hash(),
                       [&](const Site& site) __attribute__((always_inline)) {
                         return key == site.key;
                       });
  }

  // One place that makes names without end must not leave none for the rest, so
  // the first few sites of each location may go up to twice the limits. So may
  // all of a trace's, since its recording had that allowance.
  enum class Origin : uint8_t { kProgram, kTrace };
  SiteId InternSite(LocationId location, const Label& label,
                    Origin origin = Origin::kProgram) noexcept;
  LocationId InternLocation(const SourceLocation& location) noexcept;
  // `encoded` comes from EncodedVariant.
  VariantId InternVariant(std::string_view encoded) noexcept;

  uint32_t site_count() const { return sites_.size(); }
  uint32_t location_count() const { return locations_.size(); }
  uint32_t variant_count() const { return variants_.size(); }

  const Site& site(SiteId id) const { return sites_[id]; }
  // Null for kNoLocation.
  const SourceLocation* location(LocationId id) const {
    return id == kNoLocation ? nullptr : &locations_[id].location;
  }
  // Null for kNoVariant and kOtherVariant.
  const OpVariant* variant(VariantId id) const {
    return id <= kOtherVariant ? nullptr : &variants_[id].variant;
  }

  std::string_view encoded_variant(VariantId id) const {
    return variants_[id].encoded.text;
  }

 private:
  struct Location {
    SourceLocation location;
    QuickText file;
    QuickText function;
    mutable uint32_t site_count = 0;  // Accessed atomically.
    LocationId id = 0;
    uint64_t hash = 0;
  };
  struct Variant {
    QuickText encoded;
    OpVariant variant;
    VariantId id = 0;
    uint64_t hash = 0;
  };
  struct FirstWithLabel {
    SiteId site = 0;
    uint32_t id = 0;
    uint64_t hash = 0;
  };

  static Symbols& CreateOfProcess();

  // Finds an entry, or else adds one under the lock if there is room.
  template <typename Find, typename HasRoom, typename Add>
  static uint32_t Intern(uint32_t fallback, const Find& find,
                         const HasRoom& has_room, const Add& add) noexcept;
  const Site& AddSite(LocationId location, const Label& label);
  auto TellObservers() const {
    return [this] {
      for (Observer* observer : observers_) observer->OnSymbolAdded();
    };
  }
  bool HasTextRoom(size_t bytes, size_t allowance = 1) const;
  std::string_view Copy(std::string_view text);

  static constinit std::atomic<Symbols*> of_process_;

  InternTable<Site> sites_;
  InternTable<FirstWithLabel> labels_;
  InternTable<Location> locations_;
  InternTable<Variant> variants_;
  std::vector<Observer*> observers_;
  std::deque<std::string> text_;
  std::atomic<size_t> text_bytes_{0};
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_SYMBOLS_SYMBOLS_H_
