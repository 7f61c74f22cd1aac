#ifndef STRATA_BENCH_WORKLOADS_RELU_H_
#define STRATA_BENCH_WORKLOADS_RELU_H_

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "bench/workloads/layer.h"
#include "bench/workloads/tensor.h"

namespace demo {

// Replaces negative values with zero.
class Relu : public Layer {
 public:
  explicit Relu(std::string_view name) : Layer(name, "ReLU") {}

 private:
  Shape OutputShape(const Shape& input) const override { return input; }

  std::int64_t ForwardFlops(const Shape& input) const override {
    return ElementCount(input);
  }

  void Compute(const Tensor& input, Tensor& output) override {
    std::ranges::transform(input.values(), output.data(),
                           [](float value) { return std::max(value, 0.0F); });
  }

  void ComputeInputGradient(const Tensor& input, const Tensor& output_gradient,
                            Tensor& input_gradient) override {
    // The two-range form of std::ranges::transform does not vectorize.
    std::transform(
        input.data(), input.data() + input.size(), output_gradient.data(),
        input_gradient.data(),
        [](float value, float gradient) { return value > 0 ? gradient : 0; });
  }
};

}  // namespace demo

#endif  // STRATA_BENCH_WORKLOADS_RELU_H_
