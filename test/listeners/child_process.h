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

// What to do once the child has printed `text`.
struct Cue {
  std::string text = {};
  int signal = 0;
  std::string keys = {};  // Typed at its terminal.
};

struct Launch {
  std::vector<std::string> environment = {};  // All of it.
  std::string mode = {};
  Output output = Output::kPipe;
  std::vector<Cue> cues = {};
  // If not empty, a shell script to run in place of the host program.
  std::string script = {};
};

struct Outcome {
  int status = -1;  // As a shell gives it.
  std::string text = {};
  int signal = 0;  // If one killed it.
};

// Runs host_program.cc to its end.
Outcome RunHost(Launch launch);

}  // namespace strata::test

#endif  // STRATA_TEST_LISTENERS_CHILD_PROCESS_H_
