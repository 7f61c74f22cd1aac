#ifndef STRATA_NAME_H_
#define STRATA_NAME_H_

#include <cstdint>

#include "strata/base.h"
#include "strata/internal/entry_points.h"

namespace strata {

// The place of the call whose default argument this is.
struct CallerLocation {
  const char* file;
  const char* function;
  std::uint32_t line;

  static constexpr CallerLocation Here(
      const char* file = __builtin_FILE(),
      const char* function = __builtin_FUNCTION(),
      std::uint32_t line = __builtin_LINE()) noexcept {
    return {file, function, line};
  }
};

#ifndef STRATA_DISABLED

// A name made at run time and looked up once, so that a scope with it costs
// the same as one with a literal. Such scopes report the Name's own source
// location.
//
// Lifetime: a plain value, valid in every profiler until the process ends.
class Name {
 public:
  Name() noexcept : Name("") {}
  explicit Name(Text text,
                CallerLocation at = CallerLocation::Here()) noexcept {
    tag_ = internal::InternName(
               internal::InternLocation(at.file, at.function, at.line), text) |
           kUsualBit;
  }

  const char* data() const noexcept { return internal::NameOf(tag_).data(); }
  std::size_t size() const noexcept { return internal::NameOf(tag_).size(); }
  internal::Tag tag(Detail detail) const noexcept {
    return tag_ ^ kUsualBit ^ internal::DetailBit(detail);
  }

 private:
  static constexpr internal::Tag kUsualBit =
      internal::DetailBit(Detail::kLayers);

  internal::Tag tag_;
};

#endif  // STRATA_DISABLED

}  // namespace strata

#endif  // STRATA_NAME_H_
