#ifndef STRATA_LISTENERS_CLI_RUN_COMMAND_H_
#define STRATA_LISTENERS_CLI_RUN_COMMAND_H_

#include "listeners/cli/requests.h"

namespace strata::cli {

// Records a program and reports on it. Returns the exit status, unless it dies
// of the signal that killed the program.
int Run(const RunRequest& run, const ReportRequest& report);

}  // namespace strata::cli

#endif  // STRATA_LISTENERS_CLI_RUN_COMMAND_H_
