#ifndef STRATA_BENCH_WORKLOADS_TENSOR_H_
#define STRATA_BENCH_WORKLOADS_TENSOR_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "bench/workloads/storage.h"
#include "bench/workloads/tensor_pool.h"
#include "strata/op.h"

namespace demo {

// Images are {batch, height, width, channels}; the last varies fastest.
using Shape = std::vector<std::int64_t>;

inline std::int64_t ElementCount(const Shape& shape) {
  std::int64_t count = 1;
  for (const std::int64_t size : shape) count *= size;
  return count;
}

// Where tensors live and layers run, as a strata::Op names it.
inline constexpr char kBackend[] = "CPU";

// A tensor of this shape, as a strata::Op lists it.
inline strata::Tensor Describe(const Shape& shape, strata::Text role = {}) {
  return {.shape = shape, .data_type = "f32", .role = role};
}

// A dense array of floats. It moves and does not copy.
class Tensor {
 public:
  Tensor() = default;
  // The values are not initialized.
  explicit Tensor(Shape shape, Use use = Use::kActivations)
      : shape_(std::move(shape)),
        storage_(static_cast<std::size_t>(ElementCount(shape_)), use) {}

  static Tensor Zeros(Shape shape, Use use) {
    Tensor tensor(std::move(shape), use);
    std::ranges::fill(tensor.values(), 0.0F);
    return tensor;
  }

  const Shape& shape() const { return shape_; }
  std::int64_t size() const { return std::ssize(values()); }
  std::span<float> values() { return storage_.values(); }
  std::span<const float> values() const { return storage_.values(); }
  float* data() { return values().data(); }
  const float* data() const { return values().data(); }

 private:
  Shape shape_;
  Storage storage_;
};

}  // namespace demo

#endif  // STRATA_BENCH_WORKLOADS_TENSOR_H_
