// Runs a program as if the shell had started it.

#ifndef STRATA_LISTENERS_CLI_CHILD_H_
#define STRATA_LISTENERS_CLI_CHILD_H_

#include <string>
#include <vector>

namespace strata::cli {

struct Ending {
  int start_error = 0;  // An errno, if it never ran.
  int signal = 0;       // If one killed it.
  int status = 0;       // As a shell gives it.
};

// Runs `command` with our environment, streams and process group, and waits.
// Signals sent to us meanwhile go to it, unless a terminal sent them to both.
Ending RunChild(std::vector<std::string> command);

// Dies of `signal`, without a core dump. A shell goes by this, and not by the
// status, in deciding whether Ctrl-C ends its script. Returns if it cannot.
void DieOf(int signal);

}  // namespace strata::cli

#endif  // STRATA_LISTENERS_CLI_CHILD_H_
