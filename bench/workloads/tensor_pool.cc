#include "bench/workloads/tensor_pool.h"

#include <algorithm>
#include <cstddef>
#include <mutex>
#include <new>
#include <utility>
#include <vector>

#include "strata/memory.h"

namespace demo {
namespace {

constexpr std::align_val_t kAlignment{64};

const char* TagOf(Use use) {
  switch (use) {
    case Use::kActivations:
      return "activations";
    case Use::kActivationGradients:
      return "activation gradients";
    case Use::kBatches:
      return "batches";
    case Use::kIm2col:
      return "im2col";
    case Use::kMomentum:
      return "momentum";
    case Use::kWeights:
      return "weights";
    case Use::kWeightGradients:
      return "weight gradients";
  }
  return "";
}

}  // namespace

TensorPool& TensorPool::Get() {
  static auto* const pool = new TensorPool;
  return *pool;
}

TensorPool::TensorPool() {
  pool_.DeclareAtStart(
      [this](strata::ExistingBlocks& existing) { Declare(existing); });
}

void* TensorPool::Take(std::size_t bytes, Use use) {
  const std::lock_guard lock(mutex_);
  std::vector<void*>& spare = spare_by_size_[bytes];
  if (spare.empty()) {
    spare.push_back(::operator new(bytes, kAlignment));
    reserved_bytes_ += bytes;
    STRATA_RESERVED(pool_, reserved_bytes_);
  }
  void* const block = spare.back();
  used_.emplace(block, Block{bytes, use});
  spare.pop_back();
  used_bytes_ += bytes;
  peak_bytes_ = std::max(peak_bytes_, used_bytes_);
  STRATA_ALLOC(pool_, block, bytes, TagOf(use));
  return block;
}

void TensorPool::Give(void* block) {
  const std::lock_guard lock(mutex_);
  STRATA_FREE(pool_, block);
  const std::size_t bytes = used_.extract(block).mapped().bytes;
  used_bytes_ -= bytes;
  spare_by_size_[bytes].push_back(block);
}

std::size_t TensorPool::ResetPeak() {
  const std::lock_guard lock(mutex_);
  return std::exchange(peak_bytes_, used_bytes_);
}

void TensorPool::Declare(strata::ExistingBlocks& existing) {
  const std::lock_guard lock(mutex_);
  STRATA_RESERVED(pool_, reserved_bytes_);
  for (const auto& [address, block] : used_) {
    existing.Add(address, block.bytes, TagOf(block.use));
  }
}

}  // namespace demo
