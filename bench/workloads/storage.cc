#include "bench/workloads/storage.h"

#include <cstddef>

#include "bench/workloads/tensor_pool.h"

namespace demo {

Storage::Storage(std::size_t size, Use use)
    : data_(static_cast<float*>(
          TensorPool::Get().Take(size * sizeof(float), use))),
      size_(size) {}

void Storage::Release::operator()(float* data) const {
  TensorPool::Get().Give(data);
}

}  // namespace demo
