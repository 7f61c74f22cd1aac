// The size of a trace of the real-work shape, and the cost of reading it back.
//
// A replay is a fresh process that reads the trace from the page cache and
// renders the tree report. Its floor is the leaf shape's, two bare counter
// reads, and its memory is the peak of the whole process.

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "bench/overhead/experiment.h"
#include "bench/probe/client.h"

namespace strata::bench {
namespace {

constexpr char kWorkload[] = "strata/work";
constexpr double kMiB = 1 << 20;
constexpr int kLonger = 10;

absl::StatusOr<Outcome> SizeAndReplay(std::int64_t calls) {
  const auto trace = RecordTrace(kWorkload, calls);
  if (!trace.ok()) return trace.status();
  const auto floor = MeasureLeafFloor(calls);
  if (!floor.ok()) return floor.status();
  const auto replay = MeasureReplay(*trace);
  if (!replay.ok()) return replay.status();
  return Outcome{.samples = {{trace->bytes / trace->calls},
                             {.strata = replay->wall_ns / trace->calls,
                              .floor = floor->wall_ns},
                             {replay->peak_bytes / kMiB}}};
}

// The long trace is slow to record, so this repeats only the replays.
absl::StatusOr<Outcome> Scaling(std::int64_t calls) {
  const auto short_trace = RecordTrace(kWorkload, calls);
  if (!short_trace.ok()) return short_trace.status();
  const auto long_trace = RecordTrace(kWorkload, kLonger * calls);
  if (!long_trace.ok()) return long_trace.status();

  constexpr int kPairs = 5;
  std::array<double, kPairs> time = {};
  std::array<double, kPairs> memory = {};
  for (int pair = 0; pair < kPairs; ++pair) {
    const auto first = MeasureReplay(*short_trace);
    if (!first.ok()) return first.status();
    const auto second = MeasureReplay(*long_trace);
    if (!second.ok()) return second.status();
    time[pair] = second->wall_ns / first->wall_ns;
    memory[pair] = second->peak_bytes / first->peak_bytes;
  }
  std::ranges::sort(time);
  std::ranges::sort(memory);
  return Outcome{.samples = {{time[kPairs / 2]}, {memory[kPairs / 2]}}};
}

}  // namespace

std::vector<Experiment> TraceExperiments(std::int64_t calls) {
  // Ten times the time and the same memory, with a tenth allowed for noise.
  constexpr double kNoise = 1.1;
  return {
      // The size is half of Tracy's, on a counter that moves in 10 ns steps.
      {.rows = {{"file/per_scope", "B", Target{1.07}},
                {"replay/time", "ns", Target{0.5, Target::Scale::kFloor}},
                {"replay/memory", "MiB", Target{32}}},
       .run = [calls] { return SizeAndReplay(calls); }},
      {.rows = {{"replay/tenfold_time", "x", Target{kLonger * kNoise}},
                {"replay/tenfold_memory", "x", Target{kNoise}}},
       .run = [calls] { return Scaling(calls); },
       .repeated = false},
  };
}

}  // namespace strata::bench
