#ifndef STRATA_LISTENERS_STARTUP_STANDARD_ERROR_H_
#define STRATA_LISTENERS_STARTUP_STANDARD_ERROR_H_

#include <string_view>

namespace strata::reporting {

// Writes straight to descriptor 2, so it works before std::cerr exists and
// after it is gone. What a closed file or a broken pipe refuses is lost, and
// raises no SIGPIPE.
void WriteToStandardError(std::string_view text);

// Likewise one line, after "strata: " and with its control characters escaped.
void Say(std::string_view message);

}  // namespace strata::reporting

#endif  // STRATA_LISTENERS_STARTUP_STANDARD_ERROR_H_
