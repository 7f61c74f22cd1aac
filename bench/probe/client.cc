#include "bench/probe/client.h"

#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "bench/probe/process.h"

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

}  // namespace

absl::StatusOr<CallTimes> MeasureTimes(const std::string& workload,
                                       std::int64_t calls) {
  const auto output =
      RunProcess({kProbe, "time", workload, absl::StrCat(calls)});
  const auto wall_ns = PerCall(Field(output, "wall_ns"), output);
  if (!wall_ns.ok()) return wall_ns.status();
  const auto cpu_ns = PerCall(Field(output, "cpu_ns"), output);
  if (!cpu_ns.ok()) return cpu_ns.status();
  return CallTimes{*wall_ns, *cpu_ns};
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
