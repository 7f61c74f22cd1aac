#include "bench/workloads/progress_bar.h"

#include <cstdint>
#include <ostream>
#include <string>

#include "absl/strings/str_format.h"

namespace demo {

ProgressBar::~ProgressBar() {
  if (is_terminal_ && drawn_step_ > 0) out_ << '\n';
}

void ProgressBar::Update(std::int64_t step, double loss) {
  const auto part = [this](std::int64_t steps, std::int64_t whole) {
    return steps * whole / total_steps_;
  };
  loss_sum_ += loss;
  const std::int64_t draws = is_terminal_ ? 100 : 10;
  if (part(step, draws) == part(drawn_step_, draws)) return;

  const std::string text = absl::StrFormat(
      "%3d%%  step %d/%d  loss %.3f", part(step, 100), step, total_steps_,
      loss_sum_ / static_cast<double>(step - drawn_step_));
  if (is_terminal_) {
    constexpr int kWidth = 30;
    out_ << absl::StrFormat("\r[%-*s] %s ", kWidth,
                            std::string(part(step, kWidth), '#'), text);
  } else {
    out_ << text << '\n';
  }
  out_.flush();
  drawn_step_ = step;
  loss_sum_ = 0;
}

}  // namespace demo
