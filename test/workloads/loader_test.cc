#include "bench/workloads/loader.h"

#include <cstdint>
#include <vector>

#include "bench/workloads/dataset.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace demo {
namespace {

using ::testing::UnorderedElementsAreArray;
using Labels = std::vector<std::uint8_t>;

Dataset TenSamples() {
  return {.pixels = std::vector<std::uint8_t>(10 * kImagePixels),
          .labels = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}};
}

// Two passes, in batches that straddle their boundary.
Labels LoadTwenty(std::uint32_t seed) {
  const Dataset dataset = TenSamples();
  Loader loader(dataset, /*batch_size=*/4, seed);
  Labels labels;
  while (labels.size() < 20) {
    const Batch batch = loader.Next();
    for (const std::uint8_t label : batch.labels) labels.push_back(label);
  }
  return labels;
}

TEST(LoaderTest, EachPassHasEverySampleOnceInANewOrder) {
  const Labels labels = LoadTwenty(1);

  const Labels first(labels.begin(), labels.begin() + 10);
  const Labels second(labels.begin() + 10, labels.end());
  EXPECT_THAT(first, UnorderedElementsAreArray(TenSamples().labels));
  EXPECT_THAT(second, UnorderedElementsAreArray(first));
  EXPECT_NE(first, second);
}

TEST(LoaderTest, TheSeedDecidesTheOrder) {
  EXPECT_EQ(LoadTwenty(1), LoadTwenty(1));
  EXPECT_NE(LoadTwenty(1), LoadTwenty(2));
}

}  // namespace
}  // namespace demo
