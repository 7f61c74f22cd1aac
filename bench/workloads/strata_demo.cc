// Trains a small convolutional network on Fashion-MNIST and prints its profile.

#include <unistd.h>

#include <cmath>
#include <cstdint>
#include <iostream>
#include <string>
#include <utility>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/flags/usage.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "bench/workloads/dataset.h"
#include "bench/workloads/network.h"
#include "bench/workloads/progress_bar.h"
#include "bench/workloads/trainer.h"
#include "strata/profiler.h"
#include "strata/report.h"
#include "strata/strata.h"

ABSL_FLAG(std::string, data, demo::kDefaultDataDirectory,
          "The folder with Fashion-MNIST's four .gz files");
ABSL_FLAG(std::int32_t, steps, demo::TrainingOptions().steps, "Training steps");
ABSL_FLAG(std::int32_t, batch_size, demo::TrainingOptions().batch_size,
          "Images in a step");
ABSL_FLAG(float, learning_rate, demo::TrainingOptions().learning_rate,
          "At the first step; it falls linearly to zero");
ABSL_FLAG(std::uint32_t, seed, demo::TrainingOptions().seed,
          "For the first weights and the order of the images");
ABSL_FLAG(bool, profile, true,
          "Record and print the tree, unless STRATA has started a recording");

namespace demo {
namespace {

// The first steps fault in the memory that the rest reuse.
constexpr std::int64_t kWarmupSteps = 2;
constexpr std::int64_t kMaxBatchSize = 4096;

absl::Status Check(const TrainingOptions& options) {
  if (options.steps < 1) {
    return absl::InvalidArgumentError(
        absl::StrCat("--steps is ", options.steps, "; it must be at least 1"));
  }
  if (options.batch_size < 1 || options.batch_size > kMaxBatchSize) {
    return absl::InvalidArgumentError(
        absl::StrCat("--batch_size is ", options.batch_size,
                     "; it must be from 1 to ", kMaxBatchSize));
  }
  if (!std::isfinite(options.learning_rate) || options.learning_rate <= 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("--learning_rate is ", options.learning_rate,
                     "; it must be a positive number"));
  }
  return absl::OkStatus();
}

absl::Status WithDataHint(const absl::Status& status) {
  return {status.code(),
          absl::StrCat(status.message(),
                       "\nInstall the dataset-fashion-mnist package, or pass "
                       "--data=FOLDER with Fashion-MNIST's four .gz files.")};
}

absl::Status TrainWithProgress(Network& network, const Dataset& dataset,
                               const TrainingOptions& options) {
  std::cerr << "Training on " << dataset.size() << " Fashion-MNIST images\n";
  ProgressBar bar(std::cerr, isatty(STDERR_FILENO) != 0, options.steps);
  return Train(
      network, dataset, options,
      [&bar](std::int64_t step, double loss) { bar.Update(step, loss); });
}

absl::Status TrainAndEvaluate(Network network, const TrainingOptions& options) {
  const auto train = ReadDataset(absl::GetFlag(FLAGS_data), Split::kTrain);
  if (!train.ok()) return WithDataHint(train.status());
  const auto test = ReadDataset(absl::GetFlag(FLAGS_data), Split::kTest);
  if (!test.ok()) return WithDataHint(test.status());

  if (absl::Status status = TrainWithProgress(network, *train, options);
      !status.ok()) {
    return status;
  }
  const double accuracy = Evaluate(network, *test, options.batch_size);
  std::cout << absl::StrFormat("Test accuracy: %.1f%% of %d images\n",
                               100 * accuracy, test->size())
            << std::flush;
  return absl::OkStatus();
}

absl::Status Run(const std::vector<char*>& arguments) {
  if (arguments.size() > 1) {
    return absl::InvalidArgumentError(
        absl::StrCat("unexpected argument '", arguments[1], "'; see --help"));
  }
  const TrainingOptions options = {
      .steps = absl::GetFlag(FLAGS_steps),
      .batch_size = absl::GetFlag(FLAGS_batch_size),
      .learning_rate = absl::GetFlag(FLAGS_learning_rate),
      .seed = absl::GetFlag(FLAGS_seed)};
  if (absl::Status status = Check(options); !status.ok()) return status;

  // The pool declares these weights when the recording starts.
  Network network = MakeConvNet(options.seed);
  strata::SetThreadName("main");
  strata::Profiler& profiler = strata::Profiler::Global();
  // A recording that STRATA started has its own options and its own report.
  if (profiler.running() || !absl::GetFlag(FLAGS_profile)) {
    return TrainAndEvaluate(std::move(network), options);
  }
  if (const strata::Status status =
          profiler.Start({.warmup_steps = kWarmupSteps});
      !status.ok()) {
    return absl::InternalError(status.message());
  }
  absl::Status status = TrainAndEvaluate(std::move(network), options);
  profiler.Stop();
  if (status.ok()) std::cout << '\n' << profiler.Snapshot();
  return status;
}

}  // namespace
}  // namespace demo

int main(int argc, char** argv) {
  absl::SetProgramUsageMessage(
      "trains a network on Fashion-MNIST and prints its profile");
  const absl::Status status = demo::Run(absl::ParseCommandLine(argc, argv));
  if (status.ok()) return 0;
  std::cerr << "strata_demo: " << status.message() << '\n';
  return 1;
}
