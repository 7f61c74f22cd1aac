// What is paid once: starting a recording, and compiling a file with a scope.

#include <chrono>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "bench/overhead/experiment.h"
#include "bench/probe/client.h"
#include "bench/probe/process.h"

namespace strata::bench {
namespace {

absl::StatusOr<Outcome> Start() {
  const auto start_ns = MeasureStartNs();
  if (!start_ns.ok()) return start_ns.status();
  return Outcome{.samples = {{*start_ns / 1e6}}};
}

// The wall time of this build's compiler on one_scope.cc. Nothing is linked.
absl::StatusOr<double> CompileMs(const std::vector<std::string>& flags) {
  std::vector<std::string> command = {"env",
                                      "CCACHE_DISABLE=1",
                                      STRATA_COMPILER,
                                      "-std=c++20",
                                      "-O2",
                                      "-c",
                                      STRATA_ONE_SCOPE,
                                      "-o",
                                      "/dev/null"};
  command.insert(command.end(), flags.begin(), flags.end());
  const auto start = std::chrono::steady_clock::now();
  const auto output = RunProcess(command);
  const std::chrono::duration<double, std::milli> time =
      std::chrono::steady_clock::now() - start;
  if (!output.ok()) return output.status();
  return time.count();
}

absl::StatusOr<Outcome> Compile() {
  const auto strata = CompileMs({"-I", STRATA_INCLUDE});
  if (!strata.ok()) return strata.status();
  Outcome outcome = {.samples = {{*strata}}};
  constexpr char kTracyInclude[] = STRATA_TRACY_INCLUDE;
  if (kTracyInclude[0] != '\0') {
    const auto tracy =
        CompileMs({"-I", kTracyInclude, "-DTRACY_ENABLE", "-DTRACY_IMPORTS"});
    outcome.tracy_status = tracy.status();
    if (tracy.ok()) outcome.samples.front().tracy = *tracy;
  }
  return outcome;
}

}  // namespace

std::vector<Experiment> SetupExperiments() {
  return {
      {{{"start", "ms", Target{2}}}, Start},
      {{{"compile", "ms", Target{0.5, Target::Scale::kTracy}}}, Compile},
  };
}

}  // namespace strata::bench
