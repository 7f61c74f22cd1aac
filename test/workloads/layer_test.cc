#include "bench/workloads/layer.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

#include "bench/workloads/conv.h"
#include "bench/workloads/dense.h"
#include "bench/workloads/loss.h"
#include "bench/workloads/max_pool.h"
#include "bench/workloads/network.h"
#include "bench/workloads/relu.h"
#include "bench/workloads/tensor.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace demo {
namespace {

using ::testing::ElementsAre;

constexpr float kNudge = 1e-3F;

Tensor Make(Shape shape, const std::vector<float>& values) {
  Tensor tensor(std::move(shape));
  std::ranges::copy(values, tensor.data());
  return tensor;
}

std::vector<float> Values(const Tensor& tensor) {
  return {tensor.values().begin(), tensor.values().end()};
}

Tensor Copy(const Tensor& tensor) {
  return Make(tensor.shape(), Values(tensor));
}

// Values from -1 to 1, so far from each other and from zero that a nudge
// crosses no kink of a ReLU or a maximum. The size must be even.
Tensor Spread(Shape shape, std::mt19937& random) {
  Tensor tensor(std::move(shape));
  for (std::int64_t i = 0; i < tensor.size(); ++i) {
    tensor.data()[i] =
        static_cast<float>(2 * i + 1) / static_cast<float>(tensor.size()) - 1;
  }
  std::ranges::shuffle(tensor.values(), random);
  return tensor;
}

// Compares `gradient` with central differences of `function` by `variable`.
void ExpectGradient(const std::function<double()>& function, Tensor& variable,
                    const Tensor& gradient) {
  ASSERT_EQ(gradient.shape(), variable.shape());
  for (std::int64_t i = 0; i < variable.size(); ++i) {
    float& value = variable.data()[i];
    const float original = value;
    value = original + kNudge;
    const double above = function();
    value = original - kNudge;
    const double below = function();
    value = original;
    ASSERT_NEAR(gradient.data()[i], (above - below) / (2 * kNudge), 3e-3)
        << "at " << i;
  }
}

class LayerTest : public ::testing::Test {
 protected:
  // Checks the gradients of a random weighted sum of the layer's output.
  void ExpectGradients(Layer& layer, Shape input_shape) {
    Tensor input = Spread(std::move(input_shape), random_);
    const Tensor weights = Spread(layer.Forward(Copy(input)).shape(), random_);
    const Tensor input_gradient = layer.Backward(weights, /*propagate=*/true);
    const auto sum = [&] {
      const Tensor output = layer.Forward(Copy(input));
      return std::inner_product(output.values().begin(), output.values().end(),
                                weights.data(), 0.0);
    };
    ExpectGradient(sum, input, input_gradient);
    for (Parameter& parameter : layer.parameters()) {
      ExpectGradient(sum, parameter.value, parameter.gradient);
    }
  }

  std::mt19937 random_{7};
};

TEST_F(LayerTest, ConvGradientsMatchFiniteDifferences) {
  Conv conv("conv", 2, 3, random_);
  ExpectGradients(conv, {2, 4, 5, 2});
}

TEST_F(LayerTest, DenseGradientsMatchFiniteDifferences) {
  Dense dense("dense", 12, 4, random_);
  ExpectGradients(dense, {3, 2, 2, 3});
}

TEST_F(LayerTest, ReluGradientMatchesFiniteDifferences) {
  Relu relu("relu");
  ExpectGradients(relu, {4, 9});
}

TEST_F(LayerTest, MaxPoolGradientMatchesFiniteDifferences) {
  MaxPool pool("pool");
  ExpectGradients(pool, {2, 4, 6, 3});
}

TEST_F(LayerTest, NetworkGradientsMatchFiniteDifferencesOfTheLoss) {
  Network network;
  network.Add<Conv>("conv1", 1, 2, random_);
  network.Add<Conv>("conv2", 2, 2, random_);
  network.Add<Dense>("dense", 24, 4, random_);
  const Tensor input = Spread({3, 3, 4, 1}, random_);
  const std::vector<std::uint8_t> labels = {3, 0, 1};
  const auto loss = [&] {
    return SoftmaxCrossEntropy(network.Forward(Copy(input)), labels);
  };

  network.Backward(loss().gradient);

  for (const auto& layer : network.layers()) {
    for (Parameter& parameter : layer->parameters()) {
      ExpectGradient([&] { return loss().mean; }, parameter.value,
                     parameter.gradient);
    }
  }
}

TEST_F(LayerTest, ConvPadsEachImageWithZeros) {
  Conv conv("conv", 1, 1, random_);
  // Ten times the pixel to the upper left, plus the pixel to the right.
  conv.parameters()[0].value = Make({3, 3, 1, 1}, {10, 0, 0, 0, 0, 1, 0, 0, 0});
  conv.parameters()[1].value = Make({1}, {100});

  EXPECT_THAT(
      Values(conv.Forward(Make({2, 2, 2, 1}, {1, 2, 3, 4, 5, 6, 7, 8}))),
      ElementsAre(102, 100, 104, 110, 106, 100, 108, 150));
}

TEST_F(LayerTest, MaxPoolGivesATiedGradientToOneValue) {
  MaxPool pool("pool");

  EXPECT_THAT(Values(pool.Forward(Make({1, 2, 2, 1}, {1, 5, 5, 2}))),
              ElementsAre(5));
  EXPECT_THAT(
      Values(pool.Backward(Make({1, 1, 1, 1}, {3}), /*propagate=*/true)),
      ElementsAre(0, 3, 0, 0));
}

TEST_F(LayerTest, UpdateCarriesMomentum) {
  Dense dense("dense", 1, 1, random_);
  Parameter& bias = dense.parameters()[1];
  bias.gradient = Make({1}, {4});

  dense.Update({.learning_rate = 0.25F, .momentum = 0.5F});
  dense.Update({.learning_rate = 0.25F, .momentum = 0.5F});

  EXPECT_THAT(Values(bias.value), ElementsAre(-2.5F));
}

TEST(LossTest, StaysFiniteForHugeScoresAndCountsTheCorrectOnes) {
  const std::vector<std::uint8_t> labels = {0, 0};

  const Loss loss =
      SoftmaxCrossEntropy(Make({2, 2}, {500, -500, 0, 1000}), labels);

  EXPECT_NEAR(loss.mean, 500, 1e-3);
  EXPECT_EQ(loss.correct, 1);
}

}  // namespace
}  // namespace demo
