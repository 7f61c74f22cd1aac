#ifndef STRATA_BENCH_OVERHEAD_SCOREBOARD_H_
#define STRATA_BENCH_OVERHEAD_SCOREBOARD_H_

#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "bench/overhead/experiment.h"

namespace strata::bench {

// Gathers the repetitions of experiments into the closing table.
class Scoreboard {
 public:
  // The table follows the order of `experiments`, and leaves out those not run.
  explicit Scoreboard(const std::vector<Experiment>& experiments);

  void Add(const Experiment& experiment, const absl::StatusOr<Outcome>& result);

  // Empty if nothing ran.
  std::string Table() const;
  // Whether a run went wrong. A missed target or a missing tool is no failure.
  bool failed() const { return failed_; }

 private:
  struct Line {
    Row row;
    bool ran = false;
    bool failed = false;
    std::vector<Sample> samples = {};
  };

  // Keeps the message of an error, and returns whether it is a failure.
  bool Note(const absl::Status& status);

  std::vector<Line> lines_;
  std::set<std::string> notes_;
  bool failed_ = false;
};

}  // namespace strata::bench

#endif  // STRATA_BENCH_OVERHEAD_SCOREBOARD_H_
