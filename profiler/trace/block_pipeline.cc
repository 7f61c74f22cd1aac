#include "profiler/trace/block_pipeline.h"

#include <array>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <mutex>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "absl/functional/function_ref.h"
#include "profiler/base/signals_blocked.h"
#include "profiler/trace/replay.h"

namespace strata::internal {

void RunPipeline(absl::FunctionRef<bool(DecodedBlock&)> produce,
                 absl::FunctionRef<bool(const DecodedBlock&)> consume) {
  constexpr size_t kSlots = 8;
  std::array<DecodedBlock, kSlots> slots;
  std::mutex mutex;
  std::condition_variable changed;
  size_t produced = 0;
  size_t consumed = 0;
  bool finished = false;  // By either side.
  std::exception_ptr failure;

  // Sleeping costs as much as a block, so a side that has had to wait goes on
  // only once half of the slots are ready for it.
  const auto wait = [&](const auto& ready_slots) {
    std::unique_lock lock(mutex);
    if (ready_slots() == 0) {
      changed.wait(lock,
                   [&] { return finished || ready_slots() >= kSlots / 2; });
    }
    return ready_slots();
  };
  const auto advance = [&](size_t& count) {
    const std::lock_guard lock(mutex);
    ++count;
    if (produced - consumed == kSlots / 2) changed.notify_one();
  };
  const auto finish = [&] {
    const std::lock_guard lock(mutex);
    finished = true;
    changed.notify_one();
  };
  const auto produce_all = [&] {
    try {
      while (wait([&] {
               return finished ? 0 : kSlots - (produced - consumed);
             }) > 0 &&
             produce(slots[produced % kSlots])) {
        advance(produced);
      }
    } catch (...) {
      failure = std::current_exception();
    }
    finish();
  };

  {
    const std::jthread producer = [&] {
      const SignalsBlocked blocked;
      return std::jthread(produce_all);
    }();
    const absl::Cleanup stop_producer = finish;
    while (wait([&] { return produced - consumed; }) > 0 &&
           consume(slots[consumed % kSlots])) {
      advance(consumed);
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace strata::internal
