#include "bench/workloads/loss.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>

#include "bench/workloads/tensor.h"
#include "bench/workloads/tensor_pool.h"
#include "strata/strata.h"

namespace demo {

Loss SoftmaxCrossEntropy(const Tensor& scores,
                         std::span<const std::uint8_t> labels) {
  STRATA_SCOPE("loss",
               strata::Op{.type = "SoftmaxCrossEntropy",
                          .backend = kBackend,
                          .flops = 5 * scores.size(),
                          .bytes = 2 * scores.size() * sizeof(float),
                          .inputs = {Describe(scores.shape())},
                          .outputs = {Describe(scores.shape(), "gradient")}});
  const std::int64_t classes = scores.shape()[1];
  const float weight = 1.0F / static_cast<float>(labels.size());
  Loss loss = {.gradient = Tensor(scores.shape(), Use::kActivationGradients)};
  const float* score = scores.data();
  float* gradient = loss.gradient.data();
  for (const std::uint8_t label : labels) {
    // Subtracting the best score keeps exp() from overflowing.
    const float* best = std::max_element(score, score + classes);
    float sum = 0;
    for (std::int64_t i = 0; i < classes; ++i) {
      gradient[i] = std::exp(score[i] - *best);
      sum += gradient[i];
    }
    for (std::int64_t i = 0; i < classes; ++i) gradient[i] *= weight / sum;
    gradient[label] -= weight;
    loss.mean += weight * (std::log(sum) + *best - score[label]);
    if (best == score + label) ++loss.correct;
    score += classes;
    gradient += classes;
  }
  return loss;
}

}  // namespace demo
