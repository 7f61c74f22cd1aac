#ifndef STRATA_PROFILER_TREE_HISTOGRAM_H_
#define STRATA_PROFILER_TREE_HISTOGRAM_H_

#include <bit>
#include <cstdint>
#include <memory>
#include <vector>

#include "strata/base.h"

namespace strata::internal {

// Counts durations in log-linear buckets: exact below 128, and 64 to the octave
// above, so that a bucket's middle is within 0.8% of all its values.
//
// A dense window of small counts covers the busy buckets, and a sorted list
// holds the rest. The window follows the data, so a typical path needs a few
// hundred bytes.
class Histogram {
 public:
  struct Entry {
    uint64_t bucket : 16;
    uint64_t count : 48;
  };

  // `value` must not be negative.
  STRATA_INLINE void Add(int64_t value) {
    const uint32_t bucket = BucketOf(static_cast<uint64_t>(value));
    const uint32_t offset = bucket - window_start_;
    if (offset < window_size_ && window_[offset] != UINT16_MAX) [[likely]] {
      ++window_[offset];
    } else {
      AddToList(bucket);
    }
  }

  void Merge(const Histogram& other);

  // The buckets that have a count, in ascending order.
  std::vector<Entry> Entries() const;
  // The value of this rank, from 1, among `entries`.
  static int64_t ValueAt(const std::vector<Entry>& entries, int64_t rank);

 private:
  static constexpr int kOctaveBits = 6;

  STRATA_INLINE static uint32_t BucketOf(uint64_t value) {
    const int shift =
        63 - kOctaveBits - std::countl_zero(value | 1U << kOctaveBits);
    return static_cast<uint32_t>((static_cast<uint64_t>(shift) << kOctaveBits) +
                                 (value >> shift));
  }

  void AddToList(uint32_t bucket);
  void MoveWindow();

  std::unique_ptr<uint16_t[]> window_;
  uint32_t window_start_ = 0;
  uint32_t window_size_ = 0;
  std::vector<Entry> list_;
  uint32_t misses_ = 0;  // Since the window last moved.
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_TREE_HISTOGRAM_H_
