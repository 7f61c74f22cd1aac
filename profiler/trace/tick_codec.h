// Stores the difference from one tick to the next as one byte.
//
// Many counters advance in coarse steps, and most scopes are short, so a block
// has few distinct differences. Byte 0 stands for the next of a list of
// varints, and gives that difference the next free byte if it is small.

#ifndef STRATA_PROFILER_TRACE_TICK_CODEC_H_
#define STRATA_PROFILER_TRACE_TICK_CODEC_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "profiler/trace/bytes.h"
#include "strata/base.h"

namespace strata::internal {

// The differences that have a byte, in one block.
struct TickAlphabet {
  static constexpr uint32_t kSmall = 1 << 14;

  // Returns the byte that `ticks` has from now on, or zero.
  uint8_t Learn(uint32_t ticks) {
    if (ticks >= kSmall || last == UINT8_MAX) return 0;
    by_byte[++last] = ticks;
    return last;
  }

  std::array<uint32_t, 256> by_byte = {};
  uint8_t last = 0;
};

class TickEncoder {
 public:
  STRATA_INLINE uint8_t Encode(uint32_t ticks) {
    if (ticks < TickAlphabet::kSmall && bytes_[ticks] != 0) [[likely]] {
      return bytes_[ticks];
    }
    Spell(ticks);
    return 0;
  }

  // Gives the list, and starts the next block.
  void Finish(std::string& spelled) {
    spelled.swap(spelled_);
    spelled_.clear();
    for (; alphabet_.last > 0; --alphabet_.last) {
      bytes_[alphabet_.by_byte[alphabet_.last]] = 0;
    }
  }

 private:
  [[gnu::noinline]] void Spell(uint32_t ticks) {
    ByteWriter write(spelled_);
    write(ticks);
    if (const uint8_t byte = alphabet_.Learn(ticks)) bytes_[ticks] = byte;
  }

  std::array<uint8_t, TickAlphabet::kSmall> bytes_ = {};
  TickAlphabet alphabet_;
  std::string spelled_;
};

class TickDecoder {
 public:
  // At least kMaxVarintBytes must be readable after `spelled`.
  explicit TickDecoder(std::span<const uint8_t> spelled)
      : next_(spelled.data()), end_(spelled.data() + spelled.size()) {}

  // Zero for a byte that stands for nothing.
  STRATA_INLINE uint32_t Decode(uint8_t byte) {
    if (byte != 0) [[likely]]
      return alphabet_.by_byte[byte];
    const auto ticks =
        static_cast<uint32_t>(next_ < end_ ? TakeVarint(next_) : 0);
    alphabet_.Learn(ticks);
    return ticks;
  }

 private:
  TickAlphabet alphabet_;
  const uint8_t* next_;
  const uint8_t* end_;
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_TRACE_TICK_CODEC_H_
