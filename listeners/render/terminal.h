// Decides how wide a report is, and whether it has colour.

#ifndef STRATA_LISTENERS_RENDER_TERMINAL_H_
#define STRATA_LISTENERS_RENDER_TERMINAL_H_

#include <cstddef>
#include <iosfwd>

#include "strata/report.h"

namespace strata::reporting {

struct TextStyle {
  std::size_t width = 0;
  bool color = false;
};

inline constexpr int kNoDescriptor = -1;
inline constexpr std::size_t kMinWidth = 40;
inline constexpr std::size_t kMaxWidth = 1000;

// The file descriptor behind a standard stream, or kNoDescriptor.
int DescriptorOf(const std::ostream& out);

// Settles what `options` leaves open, for text that goes to `descriptor`.
TextStyle StyleFor(int descriptor, const ReportOptions& options);

}  // namespace strata::reporting

#endif  // STRATA_LISTENERS_RENDER_TERMINAL_H_
