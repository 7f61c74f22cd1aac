#include "bench/workloads/loader.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <numeric>
#include <random>
#include <stop_token>
#include <utility>
#include <vector>

#include "bench/workloads/dataset.h"
#include "strata/strata.h"

namespace demo {
namespace {

constexpr std::size_t kMaxReady = 4;

// Draws every sample once before it draws any again.
class Sampler {
 public:
  Sampler(std::int64_t size, std::uint32_t seed) : order_(size), random_(seed) {
    std::iota(order_.begin(), order_.end(), 0);
  }

  std::vector<std::int64_t> Draw(std::int64_t count) {
    std::vector<std::int64_t> samples(count);
    for (std::int64_t& sample : samples) {
      if (next_ == 0) {
        STRATA_OP_SCOPE("shuffle");
        std::ranges::shuffle(order_, random_);
      }
      sample = order_[next_];
      next_ = (next_ + 1) % order_.size();
    }
    return samples;
  }

 private:
  std::vector<std::int64_t> order_;
  std::size_t next_ = 0;
  std::mt19937 random_;
};

Batch Load(const Dataset& dataset, Sampler& sampler, std::int64_t batch_size) {
  STRATA_SCOPE("load batch");
  return dataset.Gather(sampler.Draw(batch_size));
}

}  // namespace

Loader::Loader(const Dataset& dataset, std::int64_t batch_size,
               std::uint32_t seed)
    : thread_([this, &dataset, batch_size, seed](const std::stop_token& stop) {
        Run(stop, dataset, batch_size, seed);
      }) {}

Batch Loader::Next() {
  STRATA_SCOPE("wait for batch");
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return !ready_.empty(); });
  Batch batch = std::move(ready_.front());
  ready_.pop();
  Announce();
  return batch;
}

void Loader::Run(const std::stop_token& stop, const Dataset& dataset,
                 std::int64_t batch_size, std::uint32_t seed) {
  strata::SetThreadName("loader");
  Sampler sampler(dataset.size(), seed);
  while (!stop.stop_requested()) {
    Batch batch = Load(dataset, sampler, batch_size);
    std::unique_lock lock(mutex_);
    ready_.push(std::move(batch));
    Announce();
    changed_.wait(lock, stop, [this] { return ready_.size() < kMaxReady; });
  }
}

void Loader::Announce() {
  STRATA_COUNTER("batches ready", ready_.size());
  changed_.notify_all();
}

}  // namespace demo
