#ifndef STRATA_BENCH_WORKLOADS_MAX_POOL_H_
#define STRATA_BENCH_WORKLOADS_MAX_POOL_H_

#include <cstdint>
#include <string_view>

#include "bench/workloads/layer.h"
#include "bench/workloads/tensor.h"

namespace demo {

// Keeps the largest value of each 2x2 window. Height and width must be even.
class MaxPool : public Layer {
 public:
  explicit MaxPool(std::string_view name);

 private:
  Shape OutputShape(const Shape& input) const override;
  std::int64_t ForwardFlops(const Shape& input) const override;
  void Compute(const Tensor& input, Tensor& output) override;
  void ComputeInputGradient(const Tensor& input, const Tensor& output_gradient,
                            Tensor& input_gradient) override;
};

}  // namespace demo

#endif  // STRATA_BENCH_WORKLOADS_MAX_POOL_H_
