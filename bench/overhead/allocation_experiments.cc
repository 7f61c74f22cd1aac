// The time that an allocation and its free add, on one thread and on two that
// share a pool. The method and the floor are those of "time/leaf".
//
// "thread_cpu/" is the CPU time of a reporting thread, for Strata and Tracy
// alike. It carries the targets, since two such threads and a collector do not
// fit on two cores. "time/" is the sustained wall time, which includes waiting
// for the collector or a core, and "cpu/" is the CPU time of all threads.

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "bench/overhead/experiment.h"
#include "bench/probe/client.h"

namespace strata::bench {
namespace {

absl::StatusOr<Outcome> Run(std::int64_t calls, int threads) {
  const auto baseline = MeasureTimesOnThreads("baseline/leaf", calls, threads);
  if (!baseline.ok()) return baseline.status();
  const auto floor = MeasureTimesOnThreads("floor/leaf", calls, threads);
  if (!floor.ok()) return floor.status();
  const auto strata = MeasureTimesOnThreads("strata/alloc", calls, threads);
  if (!strata.ok()) return strata.status();
  const auto tracy = MeasureTimesOnThreads("tracy/alloc", calls, threads);

  Outcome outcome = {.tracy_status = tracy.status()};
  for (const auto figure :
       {&CallTimes::thread_ns, &CallTimes::wall_ns, &CallTimes::cpu_ns}) {
    outcome.samples.push_back(Added(figure, *baseline, *floor, *strata,
                                    tracy.ok() ? &*tracy : nullptr));
  }
  return outcome;
}

Experiment OnThreads(const std::string& name, int threads, Target target,
                     std::int64_t calls) {
  return {.rows = {{"thread_cpu/" + name, "ns", target},
                   {"time/" + name, "ns"},
                   {"cpu/" + name, "ns"}},
          .run = [calls, threads] { return Run(calls, threads); }};
}

}  // namespace

std::vector<Experiment> AllocationExperiments(std::int64_t calls) {
  return {OnThreads("alloc", 1, {0.5, Target::Scale::kTracy}, calls),
          OnThreads("alloc_shared", 2, {2.4, Target::Scale::kFloor}, calls)};
}

}  // namespace strata::bench
