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

STRATA_INLINE uint64_t Mix(uint64_t seed, uint64_t first, uint64_t second) {
  const Uint128 product = Uint128{first ^ 0x9e3779b97f4a7c15U} *
                          (second ^ seed ^ 0xd6e8feb86659fd93U);
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

// A borrowed string, with its last 16 bytes, or all of a shorter one, in two
// words.
struct QuickText {
  constexpr QuickText() = default;
  STRATA_INLINE explicit QuickText(std::string_view whole) : text(whole) {
    const char* data = text.data();
    const size_t size = text.size();
    if (size >= 8) {
      first = LoadBytes<uint64_t>(size > 16 ? data + size - 16 : data);
      second = LoadBytes<uint64_t>(data + size - 8);
    } else if (size >= 4) {
      first = LoadBytes<uint32_t>(data);
      second = LoadBytes<uint32_t>(data + size - 4);
    } else if (size > 0) {
      first =
          LoadBytes<uint8_t>(data) << 8 | LoadBytes<uint8_t>(data + size / 2);
      second = LoadBytes<uint8_t>(data + size - 1);
    }
  }

  STRATA_INLINE uint64_t Hash(uint64_t seed) const {
    // A sum, so that no multiplication waits for another.
    uint64_t hash = Mix(seed + (text.size() << 56), first, second);
    for (size_t at = 0; at + 16 < text.size(); at += 16) {
      hash += Mix(at << 56, LoadBytes<uint64_t>(text.data() + at),
                  LoadBytes<uint64_t>(text.data() + at + 8));
    }
    return hash;
  }

  STRATA_INLINE friend bool operator==(const QuickText& a, const QuickText& b) {
    const size_t size = a.text.size();
    if (size != b.text.size()) return false;
    if (size > 0 && (a.first != b.first || a.second != b.second)) return false;
    for (size_t at = 0; at + 16 < size; at += 16) {
      if (std::memcmp(a.text.data() + at, b.text.data() + at, 16) != 0) {
        return false;
      }
    }
    return true;
  }

  std::string_view text;
  uint64_t first = 0;
  uint64_t second = 0;
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_SYMBOLS_TEXT_HASH_H_
