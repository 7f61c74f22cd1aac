// The hot path: how inline code appends to the calling thread's ring.
// docs/architecture.md specifies the word. Not for direct use.

#ifndef STRATA_INTERNAL_WRITER_H_
#define STRATA_INTERNAL_WRITER_H_

#include <cstdint>

#include "strata/base.h"

// The inline namespace names the contract between inline code and the library.
// Change it with any layout here, so that a mismatch fails at link time.
namespace strata::internal::inline abi1 {

// The low half holds the low 32 bits of a tick, and the high half a tag.
using Word = std::uint64_t;

// A word with no tick: a site's id and flags. An end carries the negated tag
// of its begin. Zero stands for "not recorded".
using Tag = std::uint64_t;

inline constexpr Tag kUntimedBit = Tag{1} << 59;

constexpr Tag DetailBit(Detail detail) noexcept {
  return Tag{1} << (60 + static_cast<int>(detail));
}

// The part of a thread's stream that inline code sees. Other threads only read
// `cursor` and clear `gate`.
struct Writer {
  Word* cursor = nullptr;
  Word* limit = nullptr;            // Null sends every word to the library.
  Tag gate = 0;                     // The detail bits that may begin inline.
  std::uint32_t epoch = 0;          // The high half of the ticks being written.
  std::uint64_t sample_factor = 0;  // Zero inside a timed, sampled scope.
};

// Never null. Trivial to construct and destroy, so reading it calls nothing.
STRATA_API extern __thread Writer* current_writer
    __attribute__((tls_model("initial-exec")));

// Bit N is set while some profiler records Detail N, and kRunningBit while one
// runs at all.
inline constexpr std::uint32_t kRunningBit = 8;
STRATA_API extern std::uint32_t recording_details;

STRATA_INLINE bool AnyoneRecords(Detail detail) noexcept {
  // Relaxed: a stale value costs a trip to the library, or misses a scope that
  // raced with Start().
  return (__atomic_load_n(&recording_details, __ATOMIC_RELAXED) &
          (1U << static_cast<int>(detail))) != 0;
}

STRATA_INLINE bool AnyoneRuns() noexcept {
  return (__atomic_load_n(&recording_details, __ATOMIC_RELAXED) &
          kRunningBit) != 0;
}

struct SplitTick {
  std::uint64_t low;  // Below 2^32.
  std::uint32_t high;
};

#if defined(__x86_64__) || defined(__aarch64__)
inline constexpr bool kHasTickCounter = true;
#else
inline constexpr bool kHasTickCounter = false;
#endif

STRATA_INLINE SplitTick ReadTickCounter() noexcept {
  SplitTick tick = {0, 0};
#if defined(__x86_64__)
  // The builtin would join the halves that the caller needs apart.
  __asm__ volatile("rdtsc" : "=a"(tick.low), "=d"(tick.high));
#elif defined(__aarch64__)
  __asm__ volatile("mrs %0, cntvct_el0" : "=r"(tick.low));
  tick = {tick.low & 0xffffffffU, static_cast<std::uint32_t>(tick.low >> 32)};
#endif
  return tick;
}

// Takes over the ring's lines from the collector's cache before they are due.
STRATA_INLINE void PrefetchAhead(const Word* cursor) noexcept {
#if defined(__x86_64__)
  // Without -mprfchw the builtin would fetch for reading.
  __asm__("prefetchw 2048(%0)" : : "r"(cursor));
#else
  __builtin_prefetch(cursor + 256, 1);
#endif
}

STRATA_INLINE void Publish(Writer& writer, Word* end) noexcept {
  // Release, paired with the acquire in Ring::PublishedEnd(). Without it, the
  // collector could see the cursor and read a word that is not yet stored.
  __atomic_store_n(&writer.cursor, end, __ATOMIC_RELEASE);
}

STRATA_INLINE bool GateAdmits(const Writer& writer, Tag tag) noexcept {
  // Relaxed: a word that slips through after Stop() lands in a chunk that this
  // thread still owns and nobody reads.
  return (__atomic_load_n(&writer.gate, __ATOMIC_RELAXED) & tag) != 0;
}

// Each Try function either appends one word or leaves the job to the library.

template <bool kBegin>
STRATA_INLINE bool TryAppendTimed(Writer& writer, Tag tag) noexcept {
  Word* const cursor = writer.cursor;
  if (__builtin_expect(cursor >= writer.limit, 0)) return false;
  const SplitTick tick = ReadTickCounter();
  if (__builtin_expect(tick.high != writer.epoch, 0)) return false;
  *cursor = kBegin ? tick.low + tag : tick.low - tag;
  if (kBegin) PrefetchAhead(cursor);
  Publish(writer, cursor + 1);
  return true;
}

template <bool kBegin>
STRATA_INLINE bool TryAppendUntimed(Writer& writer, Tag tag) noexcept {
  Word* const cursor = writer.cursor;
  if (__builtin_expect(cursor >= writer.limit, 0)) return false;
  *cursor = kBegin ? tag : -tag;
  if (kBegin) PrefetchAhead(cursor);
  Publish(writer, cursor + 1);
  return true;
}

STRATA_INLINE bool TryBegin(Tag tag) noexcept {
  Writer& writer = *current_writer;
  return __builtin_expect(GateAdmits(writer, tag), 1) &&
         TryAppendTimed<true>(writer, tag);
}

// Whether a sampled call that begins now reads the clock. Its place in the ring
// times a random number, drawn anew for each chunk, is as good as a generator
// for the mean and variance of an estimate, and needs no store.
STRATA_INLINE bool DrawsTimed(const Writer& writer,
                              std::uint32_t period) noexcept {
  const std::uint64_t draw =
      reinterpret_cast<std::uintptr_t>(writer.cursor) * writer.sample_factor;
  return (draw >> 32) * period <= 0xffffffffU;
}

STRATA_INLINE bool TryBeginUntimed(Tag tag, std::uint32_t period) noexcept {
  Writer& writer = *current_writer;
  if (__builtin_expect(!GateAdmits(writer, tag), 0) ||
      __builtin_expect(DrawsTimed(writer, period), 0)) {
    return false;
  }
  return TryAppendUntimed<true>(writer, tag | kUntimedBit);
}

}  // namespace strata::internal::inline abi1

#endif  // STRATA_INTERNAL_WRITER_H_
