#ifndef STRATA_LISTENERS_DIGITS_H_
#define STRATA_LISTENERS_DIGITS_H_

#include <cstddef>
#include <cstdint>
#include <string>

namespace strata::reporting {

// Such as "-1,234,567", in every locale.
inline std::string GroupDigits(std::int64_t number) {
  std::string text = std::to_string(number);
  const std::size_t first_digit = number < 0 ? 1 : 0;
  for (std::size_t end = text.size(); end > first_digit + 3;) {
    end -= 3;
    text.insert(end, 1, ',');
  }
  return text;
}

}  // namespace strata::reporting

#endif  // STRATA_LISTENERS_DIGITS_H_
