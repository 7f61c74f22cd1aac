#include "listeners/cli/progress_bar.h"

#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/strings/str_format.h"
#include "listeners/render/cell_text.h"
#include "listeners/render/display_text.h"
#include "listeners/render/terminal.h"
#include "listeners/startup/standard_error.h"

namespace strata::cli {
namespace {

constexpr std::uint64_t kLongReadBytes = 1 << 20;
constexpr std::size_t kBarWidth = 20;
// With the brackets, the percentage and a column to spare against wrapping.
constexpr std::size_t kGaugeWidth = kBarWidth + 9;

}  // namespace

ProgressBar::ProgressBar(std::string_view name) {
  if (isatty(STDERR_FILENO) == 0) return;
  label_ = reporting::Shorten(
      "reading " + reporting::Printable(name),
      reporting::StyleFor(STDERR_FILENO, {}).width - kGaugeWidth);
}

ProgressBar::~ProgressBar() {
  if (percent_ < 0) return;
  const std::string blank(reporting::Width(label_) + kGaugeWidth - 1, ' ');
  reporting::WriteToStandardError("\r" + blank + "\r");
}

void ProgressBar::Update(std::uint64_t done_bytes, std::uint64_t total_bytes) {
  if (label_.empty() || total_bytes < kLongReadBytes) return;
  const double share =
      static_cast<double>(done_bytes) / static_cast<double>(total_bytes);
  const int percent = static_cast<int>(share * 100);
  if (percent == percent_) return;
  percent_ = percent;
  reporting::WriteToStandardError(absl::StrFormat(
      "\r%s [%s] %3d%%", label_, reporting::Bar({share}, kBarWidth), percent));
}

}  // namespace strata::cli
