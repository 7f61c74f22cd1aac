#ifndef STRATA_BENCH_WORKLOADS_NETWORK_H_
#define STRATA_BENCH_WORKLOADS_NETWORK_H_

#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "bench/workloads/layer.h"
#include "bench/workloads/tensor.h"

namespace demo {

// Layers in a row. Each method is a scope around those of the layers.
class Network {
 public:
  template <typename Kind, typename... Arguments>
  void Add(Arguments&&... arguments) {
    layers_.push_back(
        std::make_unique<Kind>(std::forward<Arguments>(arguments)...));
  }

  Tensor Forward(Tensor input);
  // Takes the gradient of the loss by the latest output.
  void Backward(Tensor gradient);
  void Update(const Sgd& sgd);

  std::span<const std::unique_ptr<Layer>> layers() { return layers_; }

 private:
  std::vector<std::unique_ptr<Layer>> layers_;
};

// The network that the demo trains, from Fashion-MNIST images to class scores.
Network MakeConvNet(std::uint32_t seed);

}  // namespace demo

#endif  // STRATA_BENCH_WORKLOADS_NETWORK_H_
