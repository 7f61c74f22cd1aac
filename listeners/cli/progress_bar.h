#ifndef STRATA_LISTENERS_CLI_PROGRESS_BAR_H_
#define STRATA_LISTENERS_CLI_PROGRESS_BAR_H_

#include <cstdint>
#include <string>
#include <string_view>

namespace strata::cli {

// Shows a long read on stderr if that is a terminal, and erases itself.
class ProgressBar {
 public:
  explicit ProgressBar(std::string_view name);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void Update(std::uint64_t done_bytes, std::uint64_t total_bytes);

 private:
  std::string label_;  // Empty off a terminal.
  int percent_ = -1;   // As last drawn.
};

}  // namespace strata::cli

#endif  // STRATA_LISTENERS_CLI_PROGRESS_BAR_H_
