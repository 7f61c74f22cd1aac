#ifndef STRATA_BENCH_WORKLOADS_STORAGE_H_
#define STRATA_BENCH_WORKLOADS_STORAGE_H_

#include <cstddef>
#include <memory>
#include <span>

#include "bench/workloads/tensor_pool.h"

namespace demo {

// The memory behind a tensor: floats, aligned to a cache line and not
// initialized. It comes from the TensorPool.
class Storage {
 public:
  Storage() = default;
  Storage(std::size_t size, Use use);

  // Empty once moved from.
  std::span<float> values() const {
    return {data_.get(), data_ == nullptr ? 0 : size_};
  }

 private:
  struct Release {
    void operator()(float* data) const;
  };

  std::unique_ptr<float, Release> data_;
  std::size_t size_ = 0;
};

}  // namespace demo

#endif  // STRATA_BENCH_WORKLOADS_STORAGE_H_
