#include "bench/workloads/max_pool.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "bench/workloads/layer.h"
#include "bench/workloads/tensor.h"

namespace demo {
namespace {

// The offsets in the input of the four values behind one output value.
using Window = std::array<std::int64_t, 4>;

// Calls visit(window, offset in the output) for each output value.
template <typename Visit>
void ForEachWindow(const Shape& input, Visit visit) {
  const std::int64_t channels = input[3];
  const std::int64_t line = input[2] * channels;
  const std::int64_t size = ElementCount(input);
  std::int64_t output = 0;
  for (std::int64_t top = 0; top < size; top += 2 * line) {
    for (std::int64_t pixel = top; pixel < top + line; pixel += 2 * channels) {
      for (std::int64_t at = pixel; at < pixel + channels; ++at) {
        visit(Window{at, at + channels, at + line, at + line + channels},
              output++);
      }
    }
  }
}

float Largest(const float* values, const Window& window) {
  return std::max(std::max(values[window[0]], values[window[1]]),
                  std::max(values[window[2]], values[window[3]]));
}

}  // namespace

MaxPool::MaxPool(std::string_view name)
    : Layer(name, "MaxPool2D", {{"window", 2}, {"stride", 2}}) {}

Shape MaxPool::OutputShape(const Shape& input) const {
  return {input[0], input[1] / 2, input[2] / 2, input[3]};
}

std::int64_t MaxPool::ForwardFlops(const Shape& input) const {
  return 3 * ElementCount(OutputShape(input));  // Comparisons.
}

void MaxPool::Compute(const Tensor& input, Tensor& output) {
  ForEachWindow(input.shape(), [from = input.data(), to = output.data()](
                                   const Window& window, std::int64_t at) {
    to[at] = Largest(from, window);
  });
}

void MaxPool::ComputeInputGradient(const Tensor& input,
                                   const Tensor& output_gradient,
                                   Tensor& input_gradient) {
  ForEachWindow(
      input.shape(),
      [values = input.data(), from = output_gradient.data(),
       to = input_gradient.data()](const Window& window, std::int64_t at) {
        // The first of the largest values takes the gradient. Selecting by
        // multiplication avoids a branch that cannot be predicted.
        const float largest = Largest(values, window);
        float unclaimed = from[at];
        for (const std::int64_t place : window) {
          to[place] = unclaimed * static_cast<float>(values[place] == largest);
          unclaimed -= to[place];
        }
      });
}

}  // namespace demo
