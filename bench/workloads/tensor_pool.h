#ifndef STRATA_BENCH_WORKLOADS_TENSOR_POOL_H_
#define STRATA_BENCH_WORKLOADS_TENSOR_POOL_H_

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "strata/memory.h"

namespace demo {

// What a tensor is for. It becomes the tag of its block.
enum class Use : std::uint8_t {
  kActivations,
  kActivationGradients,
  kBatches,
  kIm2col,
  kMomentum,
  kWeights,
  kWeightGradients,
};

// A caching allocator: a block that is given back waits for the next request of
// its size. It reports to the Strata pool "tensors".
//
// Threads: any.
class TensorPool {
 public:
  // Never destroyed, so a tensor may have any lifetime.
  static TensorPool& Get();

  // Aligned to a cache line.
  void* Take(std::size_t bytes, Use use);
  void Give(void* block);

  // The most bytes in use since the last call, by the allocator's own count.
  std::size_t ResetPeak();

  // An instrument that measures what a scope does to this pool.
  strata::MemoryTracker Tracker() const { return strata::MemoryTracker(pool_); }

 private:
  struct Block {
    std::size_t bytes;
    Use use;
  };

  TensorPool();
  void Declare(strata::ExistingBlocks& existing);

  strata::MemoryPool pool_{"tensors"};
  std::mutex mutex_;  // Guards the rest, and orders the reports.
  std::unordered_map<void*, Block> used_;
  std::unordered_map<std::size_t, std::vector<void*>> spare_by_size_;
  std::size_t used_bytes_ = 0;
  std::size_t peak_bytes_ = 0;
  std::size_t reserved_bytes_ = 0;
};

}  // namespace demo

#endif  // STRATA_BENCH_WORKLOADS_TENSOR_POOL_H_
