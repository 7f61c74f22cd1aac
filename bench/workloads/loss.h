#ifndef STRATA_BENCH_WORKLOADS_LOSS_H_
#define STRATA_BENCH_WORKLOADS_LOSS_H_

#include <cstdint>
#include <span>

#include "bench/workloads/tensor.h"

namespace demo {

struct Loss {
  double mean = 0;
  std::int64_t correct = 0;  // Samples whose label had the highest score.
  Tensor gradient;           // Of `mean`, by the scores.
};

// `scores` is {samples, classes}, with a label below `classes` for each sample.
Loss SoftmaxCrossEntropy(const Tensor& scores,
                         std::span<const std::uint8_t> labels);

}  // namespace demo

#endif  // STRATA_BENCH_WORKLOADS_LOSS_H_
