#ifndef STRATA_TEST_LISTENERS_SHELL_TEST_H_
#define STRATA_TEST_LISTENERS_SHELL_TEST_H_

#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "test/listeners/child_process.h"
#include "test/support/scratch_folder.h"

namespace strata::test {

// Runs scripts in an empty folder, with `strata` on the PATH and the host
// program in $APP.
class ShellTest : public testing::Test {
 protected:
  std::string PathOf(const std::string& name) const;
  Outcome Shell(const std::string& script, Output output = Output::kPipe,
                std::vector<Cue> cues = {}) const;
  // What a script prints. It must succeed.
  std::string Text(const std::string& script) const;

  // Python parses what `script` writes to stdout, and prints `expression`. The
  // rows are `rows`, and all of the JSON is `report`.
  std::string Json(const std::string& script,
                   const std::string& expression) const;
  std::string Csv(const std::string& script,
                  const std::string& expression) const;

 private:
  std::string Python(const std::string& script, const std::string& code) const;

  ScratchFolder folder_;
};

}  // namespace strata::test

#endif  // STRATA_TEST_LISTENERS_SHELL_TEST_H_
