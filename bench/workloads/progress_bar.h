#ifndef STRATA_BENCH_WORKLOADS_PROGRESS_BAR_H_
#define STRATA_BENCH_WORKLOADS_PROGRESS_BAR_H_

#include <cstdint>
#include <ostream>

namespace demo {

// Shows how far training has come, with the mean loss since it last drew. On a
// terminal it redraws one line at each percent; elsewhere it prints a plain
// line at each tenth.
class ProgressBar {
 public:
  ProgressBar(std::ostream& out, bool is_terminal, std::int64_t total_steps)
      : out_(out), is_terminal_(is_terminal), total_steps_(total_steps) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();  // Ends the line.

  // Call once for each step, counting from 1.
  void Update(std::int64_t step, double loss);

 private:
  std::ostream& out_;
  bool is_terminal_;
  std::int64_t total_steps_;
  std::int64_t drawn_step_ = 0;
  double loss_sum_ = 0;
};

}  // namespace demo

#endif  // STRATA_BENCH_WORKLOADS_PROGRESS_BAR_H_
