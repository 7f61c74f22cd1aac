#ifndef STRATA_PROFILER_SYMBOLS_SITE_H_
#define STRATA_PROFILER_SYMBOLS_SITE_H_

#include <cstdint>
#include <string_view>

#include "profiler/symbols/text_hash.h"
#include "strata/base.h"
#include "strata/label.h"
#include "strata/op.h"

namespace strata::internal {

using SiteId = uint32_t;
using LocationId = uint32_t;

inline constexpr SiteId kOtherSite = 0;  // Stands for all past the limit.
inline constexpr LocationId kNoLocation = 0;

// A label at a source location, in whole words that a lookup can keep in
// registers. It borrows its strings.
class SiteKey {
 public:
  constexpr SiteKey() = default;
  STRATA_INLINE SiteKey(LocationId location, std::string_view name,
                        std::string_view type = {},
                        std::string_view backend = {}, Phase phase = kNoPhase,
                        bool has_id = false, uint64_t id = 0)
      : rest_(location | uint64_t{phase} << kPhaseShift |
              (has_id ? kHasId : 0)),
        id_(id),
        name_(name),
        type_(type),
        backend_(backend) {}
  STRATA_INLINE SiteKey(LocationId location, Text name, const Op& op)
      : SiteKey(location, View(name), View(op.type), View(op.backend), op.phase,
                op.id.known(), op.id.value()) {}
  SiteKey(LocationId location, const Label& label)
      : SiteKey(location, label.name, label.type, label.backend, label.phase,
                label.id.has_value(), label.id.value_or(0)) {}

  LocationId location() const { return rest_ & 0xffffffffU; }

  // With only a name, the rest is a constant.
  STRATA_INLINE uint64_t Hash() const {
    return name_.Hash(rest_) + Mix(id_, type_.first + 3 * backend_.second,
                                   type_.second + 5 * backend_.first);
  }
  STRATA_INLINE friend bool operator==(const SiteKey& a, const SiteKey& b) {
    return a.rest_ == b.rest_ && a.id_ == b.id_ && a.name_ == b.name_ &&
           a.type_ == b.type_ && a.backend_ == b.backend_;
  }

 private:
  static constexpr int kPhaseShift = 32;
  static constexpr uint64_t kHasId = uint64_t{1} << 40;

  uint64_t rest_ = 0;
  uint64_t id_ = 0;
  QuickText name_;
  QuickText type_;
  QuickText backend_;
};

struct Site {
  SiteId id = 0;
  SiteId label_id = 0;  // The first site with this label.
  SiteKey key;
  Label label;
  uint64_t hash = 0;
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_SYMBOLS_SITE_H_
