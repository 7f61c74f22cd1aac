// The instructions that a scope adds to its thread.

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "bench/overhead/experiment.h"
#include "bench/probe/client.h"

namespace strata::bench {
namespace {

absl::StatusOr<Outcome> Run(const std::string& name, const std::string& shape,
                            bool with_tracy) {
  const std::string baseline = "baseline/" + shape;
  const auto strata = CountAddedInstructions("strata/" + name, baseline);
  if (!strata.ok()) return strata.status();
  Outcome outcome = {.samples = {{.strata = *strata}}};
  if (with_tracy) {
    const auto tracy = CountAddedInstructions("tracy/" + name, baseline);
    outcome.tracy_status = tracy.status();
    if (tracy.ok()) outcome.samples.front().tracy = *tracy;
  }
  return outcome;
}

Experiment Count(const std::string& name, const std::string& shape,
                 bool with_tracy, std::optional<Target> target = {}) {
  return {.rows = {{"instructions/" + name, "", target}},
          .run = [=] { return Run(name, shape, with_tracy); },
          .repeated = false};
}

}  // namespace

std::vector<Experiment> InstructionExperiments() {
  const Target recording = {kMostInstructionsRecording};
  return {
      Count("leaf", "leaf", true, recording),
      Count("nested", "nested", false, recording),
      Count("name", "leaf", false, recording),
      Count("sampled_leaf", "leaf", false),
      Count("off", "leaf", true, Target{kMostInstructionsOff}),
  };
}

}  // namespace strata::bench
