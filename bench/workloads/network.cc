#include "bench/workloads/network.h"

#include <cstddef>
#include <cstdint>
#include <random>
#include <utility>

#include "bench/workloads/conv.h"
#include "bench/workloads/dataset.h"
#include "bench/workloads/dense.h"
#include "bench/workloads/layer.h"
#include "bench/workloads/max_pool.h"
#include "bench/workloads/relu.h"
#include "bench/workloads/tensor.h"
#include "bench/workloads/tensor_pool.h"
#include "strata/strata.h"

namespace demo {

Tensor Network::Forward(Tensor input) {
  STRATA_SCOPE("forward", TensorPool::Get().Tracker());
  for (const auto& layer : layers_) input = layer->Forward(std::move(input));
  return input;
}

void Network::Backward(Tensor gradient) {
  STRATA_SCOPE("backward", TensorPool::Get().Tracker());
  for (std::size_t i = layers_.size(); i-- > 0;) {
    gradient = layers_[i]->Backward(gradient, /*propagate=*/i > 0);
  }
}

void Network::Update(const Sgd& sgd) {
  STRATA_SCOPE("update");
  for (const auto& layer : layers_) layer->Update(sgd);
}

Network MakeConvNet(std::uint32_t seed) {
  constexpr std::int64_t kPooledSide = kImageSide / 4;
  std::mt19937 random(seed);
  Network network;
  network.Add<Conv>("conv1", 1, 8, random);
  network.Add<Relu>("relu1");
  network.Add<MaxPool>("pool1");
  network.Add<Conv>("conv2", 8, 16, random);
  network.Add<Relu>("relu2");
  network.Add<MaxPool>("pool2");
  network.Add<Dense>("dense1", kPooledSide * kPooledSide * 16, 64, random);
  network.Add<Relu>("relu3");
  network.Add<Dense>("dense2", 64, kClasses, random);
  return network;
}

}  // namespace demo
