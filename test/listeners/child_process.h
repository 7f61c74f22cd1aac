#ifndef STRATA_TEST_LISTENERS_CHILD_PROCESS_H_
#define STRATA_TEST_LISTENERS_CHILD_PROCESS_H_

#include <cstdint>
#include <string>
#include <vector>

namespace strata::test {

enum class Output : std::uint8_t {
  kPipe,           // Both stdout and stderr.
  kTerminal,       // Likewise, 60 columns wide.
  kStderrClosed,   // Only stdout is read.
  kStderrNoReader  // Likewise.
};

struct Launch {
  std::vector<std::string> environment = {};  // All of it.
  std::string mode = {};
  Output output = Output::kPipe;
  // If not empty, the child is killed once it has printed this.
  std::string until = {};
};

struct Outcome {
  int status = -1;  // As a shell gives it.
  std::string text = {};
};

// Runs host_program.cc to its end.
Outcome RunHost(Launch launch);

}  // namespace strata::test

#endif  // STRATA_TEST_LISTENERS_CHILD_PROCESS_H_
