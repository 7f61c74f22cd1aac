#include "test/listeners/shell_test.h"

#include <cstdlib>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "test/listeners/child_process.h"

namespace strata::test {

std::string ShellTest::PathOf(const std::string& name) const {
  return folder_ / name;
}

Outcome ShellTest::Shell(const std::string& script, Output output,
                         std::vector<Cue> cues) const {
  const std::string programs =
      std::filesystem::path(STRATA_PROGRAM).parent_path();
  return RunHost({.environment = {"PATH=" + programs +
                                      ":/usr/bin:/bin:" + secure_getenv("PATH"),
                                  "APP=" STRATA_HOST_PROGRAM, "NO_COLOR=1",
                                  "FOLDER=" + folder_.path().string()},
                  .output = output,
                  .cues = std::move(cues),
                  .script = "cd \"$FOLDER\" || exit\n" + script});
}

std::string ShellTest::Text(const std::string& script) const {
  const Outcome outcome = Shell(script);
  EXPECT_EQ(outcome.status, 0) << script << '\n' << outcome.text;
  return outcome.text;
}

std::string ShellTest::Python(const std::string& script,
                              const std::string& code) const {
  Text(script + " >parsed");
  return Text(
      "python3 - <<'END'\nfile = open('parsed', encoding='utf-8', "
      "newline='')\n" +
      code + "\nEND");
}

std::string ShellTest::Json(const std::string& script,
                            const std::string& expression) const {
  // Python would otherwise accept NaN and Infinity.
  return Python(script,
                "import json\nreport = json.load(file, parse_constant=int)\n"
                "rows = report['rows']\nprint(ascii((" +
                    expression + ")), end='')");
}

std::string ShellTest::Csv(const std::string& script,
                           const std::string& expression) const {
  return Python(script,
                "import csv\nrows = list(csv.DictReader(file, strict=True))\n"
                "assert all(None not in [*r, *r.values()] for r in rows)\n"
                "print(ascii((" +
                    expression + ")), end='')");
}

}  // namespace strata::test
