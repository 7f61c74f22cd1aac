#ifndef STRATA_BENCH_WORKLOADS_LOADER_H_
#define STRATA_BENCH_WORKLOADS_LOADER_H_

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <queue>
#include <stop_token>
#include <thread>

#include "bench/workloads/dataset.h"

namespace demo {

// Prepares batches ahead of their use, on a thread named "loader". They come
// from an endless run of passes over the data, each shuffled anew.
//
// Lifetime: `dataset` must not be empty, and must outlive the loader.
class Loader {
 public:
  Loader(const Dataset& dataset, std::int64_t batch_size, std::uint32_t seed);

  // Waits if no batch is ready.
  Batch Next();

 private:
  void Run(const std::stop_token& stop, const Dataset& dataset,
           std::int64_t batch_size, std::uint32_t seed);
  // Call with `mutex_` held, after changing `ready_`.
  void Announce();

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::queue<Batch> ready_;  // Guarded by `mutex_`.
  std::jthread thread_;      // Last, so that it ends before the rest.
};

}  // namespace demo

#endif  // STRATA_BENCH_WORKLOADS_LOADER_H_
