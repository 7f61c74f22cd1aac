#ifndef STRATA_TEST_TRACE_EVERY_EVENT_H_
#define STRATA_TEST_TRACE_EVERY_EVENT_H_

#include <cstdint>
#include <string>
#include <thread>

#include "strata/memory.h"
#include "strata/strata.h"
#include "test/support/test_recording.h"

namespace strata::test {

// Makes every kind of record. On a TestRecording's clock a step takes 1,123 ns.
inline void RecordEveryKindOfEvent(TestRecording& recording, int steps) {
  struct Launch {
    void Start() {}
    void Stop() {}
    void Report(Measurements& out) {
      out.Add("tokens", 2.5, "tokens");
      pending = out.Defer();
    }
    Context& pending;
  };
  SetThreadName("trainer");
  const MemoryPool pool("pool");
  STRATA_RESERVED(pool, 4096);
  for (int step = 0; step < steps; ++step) {
    STRATA_STEP("train", MemoryTracker{pool});
    STRATA_ALLOC(pool, step, 8, "leak");
    STRATA_SWAP_IN(pool, -1, 100, "weights", "read");
    STRATA_ANNOTATE(pool, "loaded");
    Span request("request", Op{.bytes = 64});
    Context launch;
    {
      STRATA_SCOPE("conv \"1\"\n",
                   Op{.type = "Conv2D",
                      .phase = kForward,
                      .backend = "cpu",
                      .id = 7,
                      .flops = 100,
                      .inputs = {{{1, step % 2 + 3}, "f32"}},
                      .params = {{"stride", 2}}},
                   Launch{launch});
      recording.Run("gemm", 1000);
      STRATA_MARK("miss");
    }
    for (int i = 0; i < 100; ++i) {
      STRATA_OP_SCOPE("sampled", SampledClock{8});
      recording.Advance(1);
    }
    STRATA_COUNTER("queue", step, "items");
    std::jthread([&, context = Context::Current()] {
      SetThreadName("worker");
      const auto entered = context.Enter();
      recording.Run("task", 23);
      launch.Measure("device", 40, "ns");
      STRATA_FREE(pool, -1);
      request.End();
    }).join();
  }
}

}  // namespace strata::test

#endif  // STRATA_TEST_TRACE_EVERY_EVENT_H_
