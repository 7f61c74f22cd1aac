#include "bench/probe/client.h"

#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "bench/probe/process.h"
#include "bench/probe/scratch_trace.h"

namespace strata::bench {
namespace {

constexpr char kProbe[] = STRATA_PROBE;

// Valgrind runs one thread at a time, so a longer run would count waits on a
// full ring. This many plain scopes fill half of one, across many chunks.
constexpr std::int64_t kCountedCalls = 31'000;

// The number on the line that starts with `name`.
absl::StatusOr<double> Field(const absl::StatusOr<std::string>& text,
                             const std::string& name) {
  if (!text.ok()) return text.status();
  std::istringstream lines(*text);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(name + " ")) continue;
    return std::strtod(line.c_str() + name.size(), nullptr);
  }
  return absl::InternalError(absl::StrCat("the probe gave no ", name));
}

absl::StatusOr<double> PerCall(const absl::StatusOr<double>& total,
                               const absl::StatusOr<std::string>& output) {
  const absl::StatusOr<double> calls = Field(output, "calls");
  if (!calls.ok()) return calls.status();
  if (!total.ok()) return total.status();
  if (*total <= 0) return absl::InternalError("the probe measured nothing");
  return *total / *calls;
}

absl::StatusOr<double> CountInstructions(const std::string& workload) {
  std::string path = std::filesystem::temp_directory_path() / "strata.XXXXXX";
  const int file = mkstemp(path.data());
  if (file < 0) return absl::InternalError("cannot create " + path);
  close(file);
  const absl::Cleanup remove = [&path] { unlink(path.c_str()); };

  const auto output = RunProcess(
      {"valgrind", "--tool=callgrind", "--quiet", "--fair-sched=try",
       "--toggle-collect=StrataBenchCounted", "--callgrind-out-file=" + path,
       kProbe, "count", workload, absl::StrCat(kCountedCalls)});
  std::ostringstream profile;
  profile << std::ifstream(path).rdbuf();
  return PerCall(Field(profile.str(), "totals:"), output);
}

absl::StatusOr<CallTimes> ParseTimes(
    const absl::StatusOr<std::string>& output) {
  const auto wall_ns = PerCall(Field(output, "wall_ns"), output);
  if (!wall_ns.ok()) return wall_ns.status();
  const auto cpu_ns = PerCall(Field(output, "cpu_ns"), output);
  if (!cpu_ns.ok()) return cpu_ns.status();
  const auto thread_ns = PerCall(Field(output, "thread_ns"), output);
  if (!thread_ns.ok()) return thread_ns.status();
  return CallTimes{*wall_ns, *cpu_ns, *thread_ns};
}

}  // namespace

absl::StatusOr<CallTimes> MeasureTimes(const std::string& workload,
                                       std::int64_t calls) {
  return ParseTimes(
      RunProcess({kProbe, "time", workload, absl::StrCat(calls)}));
}

absl::StatusOr<CallTimes> MeasureTimesOnThreads(const std::string& workload,
                                                std::int64_t calls,
                                                int threads) {
  return ParseTimes(RunProcess({kProbe, "threads", workload,
                                absl::StrCat(calls), absl::StrCat(threads)}));
}

absl::StatusOr<CallTimes> MeasureTimesToFile(const std::string& workload,
                                             std::int64_t calls) {
  const auto file = ScratchTrace::Create();
  if (!file.ok()) return file.status();
  return ParseTimes(RunProcess(
      {kProbe, "time", workload, absl::StrCat(calls), (*file)->path()}));
}

absl::StatusOr<CallTimes> MeasureLeafFloor(std::int64_t calls) {
  const auto baseline = MeasureTimes("baseline/leaf", calls);
  if (!baseline.ok()) return baseline.status();
  const auto floor = MeasureTimes("floor/leaf", calls);
  if (!floor.ok()) return floor.status();
  return CallTimes{floor->wall_ns - baseline->wall_ns,
                   floor->cpu_ns - baseline->cpu_ns,
                   floor->thread_ns - baseline->thread_ns};
}

absl::StatusOr<RecordedTrace> RecordTrace(const std::string& workload,
                                          std::int64_t calls) {
  auto file = ScratchTrace::Create();
  if (!file.ok()) return file.status();
  const auto output = RunProcess(
      {kProbe, "record", workload, absl::StrCat(calls), (*file)->path()});
  const auto made = Field(output, "calls");
  if (!made.ok()) return made.status();
  const auto bytes = Field(output, "bytes");
  if (!bytes.ok()) return bytes.status();
  return RecordedTrace{*std::move(file), *made, *bytes};
}

absl::StatusOr<ReplayCost> MeasureReplay(const RecordedTrace& trace) {
  const auto output = RunProcess({kProbe, "replay", trace.file->path()});
  const auto calls = Field(output, "calls");
  if (!calls.ok()) return calls.status();
  if (*calls != trace.calls) {
    return absl::InternalError("the replay did not have every call");
  }
  const auto wall_ns = Field(output, "wall_ns");
  if (!wall_ns.ok()) return wall_ns.status();
  const auto peak_bytes = Field(output, "peak_bytes");
  if (!peak_bytes.ok()) return peak_bytes.status();
  const auto pool_peak_bytes = Field(output, "pool_peak_bytes");
  if (!pool_peak_bytes.ok()) return pool_peak_bytes.status();
  return ReplayCost{*wall_ns, *peak_bytes, *pool_peak_bytes};
}

absl::StatusOr<double> CountAddedInstructions(const std::string& workload,
                                              const std::string& baseline) {
  const auto with = CountInstructions(workload);
  if (!with.ok()) return with.status();
  const auto without = CountInstructions(baseline);
  if (!without.ok()) return without.status();
  return *with - *without;
}

absl::StatusOr<double> MeasureBytes(const std::string& workload,
                                    std::int64_t calls, int threads) {
  return Field(RunProcess({kProbe, "memory", workload, absl::StrCat(calls),
                           absl::StrCat(threads)}),
               "bytes");
}

absl::StatusOr<double> MeasureStartNs() {
  return Field(RunProcess({kProbe, "start"}), "wall_ns");
}

}  // namespace strata::bench
