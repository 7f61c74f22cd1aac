// Hashes and compares the short strings of the hot path inline. A call to
// memcmp or to a general hash costs more than a run-time name may.

#ifndef STRATA_PROFILER_SYMBOLS_TEXT_HASH_H_
#define STRATA_PROFILER_SYMBOLS_TEXT_HASH_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "profiler/base/wide_integers.h"
#include "strata/base.h"

namespace strata::internal {

inline std::string_view View(Text text) { return {text.data(), text.size()}; }

template <typename Integer>
STRATA_INLINE uint64_t LoadBytes(const char* bytes) {
  Integer value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

// The last 16 bytes, or all of a shorter string. With the size it identifies
// such a string.
struct TextTail {
  STRATA_INLINE static TextTail Of(std::string_view text) {
    const char* data = text.data();
    const size_t size = text.size();
    if (size >= 8) {
      return {LoadBytes<uint64_t>(size > 16 ? data + size - 16 : data),
              LoadBytes<uint64_t>(data + size - 8)};
    }
    if (size >= 4) {
      return {LoadBytes<uint32_t>(data), LoadBytes<uint32_t>(data + size - 4)};
    }
    if (size == 0) return {};
    return {LoadBytes<uint8_t>(data) << 8 | LoadBytes<uint8_t>(data + size / 2),
            LoadBytes<uint8_t>(data + size - 1)};
  }

  friend bool operator==(const TextTail&, const TextTail&) = default;

  uint64_t first = 0;
  uint64_t second = 0;
};

STRATA_INLINE uint64_t Mix(uint64_t seed, uint64_t first, uint64_t second) {
  const Uint128 product = Uint128{first ^ 0x9e3779b97f4a7c15U} *
                          (second ^ seed ^ 0xd6e8feb86659fd93U);
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

STRATA_INLINE uint64_t HashText(uint64_t seed, std::string_view text,
                                TextTail tail) {
  for (size_t at = 0; at + 16 < text.size(); at += 16) {
    seed = Mix(seed, LoadBytes<uint64_t>(text.data() + at),
               LoadBytes<uint64_t>(text.data() + at + 8));
  }
  return Mix(seed + (text.size() << 56), tail.first, tail.second);
}

STRATA_INLINE uint64_t HashText(uint64_t seed, std::string_view text) {
  return HashText(seed, text, TextTail::Of(text));
}

STRATA_INLINE bool SameText(std::string_view a, TextTail a_tail,
                            std::string_view b, TextTail b_tail) {
  if (a.size() != b.size() || a_tail != b_tail) return false;
  for (size_t at = 0; at + 16 < a.size(); at += 16) {
    if (std::memcmp(a.data() + at, b.data() + at, 16) != 0) return false;
  }
  return true;
}

}  // namespace strata::internal

#endif  // STRATA_PROFILER_SYMBOLS_TEXT_HASH_H_
