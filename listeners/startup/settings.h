// Reads the value of STRATA.

#ifndef STRATA_LISTENERS_STARTUP_SETTINGS_H_
#define STRATA_LISTENERS_STARTUP_SETTINGS_H_

#include <string>
#include <string_view>
#include <vector>

#include "strata/listeners.h"
#include "strata/options.h"
#include "strata/report.h"

namespace strata::reporting {

struct EnvironmentSettings {
  // False unless some valid option other than `help` was given.
  bool record = false;
  Options recording = {};

  bool tree = false;
  bool flat = false;
  bool events = false;
  ReportOptions report = {};
  EventSequenceOptions sequence = {};

  bool help = false;
  std::vector<std::string> errors = {};  // One for each ignored option.
};

EnvironmentSettings ParseSettings(std::string_view text);

// Every option, a line each.
std::string SettingsHelp();

}  // namespace strata::reporting

#endif  // STRATA_LISTENERS_STARTUP_SETTINGS_H_
