#include "listeners/analysis/wording.h"

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "listeners/digits.h"
#include "strata/base.h"
#include "strata/label.h"

namespace strata::reporting {
namespace {

std::string_view PhaseName(Phase phase) {
  switch (phase) {
    case kForward:
      return "forward";
    case kBackward:
      return "backward";
    case kUpdate:
      return "update";
    case kNoPhase:
      break;
  }
  return "";
}

}  // namespace

std::string Qualifier(const Label& label) {
  std::string phrase(PhaseName(label.phase));
  if (label.type != label.name) AppendWord(phrase, label.type);
  if (!label.backend.empty()) {
    AppendWord(phrase, "@");
    phrase += label.backend;
  }
  if (label.id) {
    AppendWord(phrase, "#");
    phrase += std::to_string(*label.id);
  }
  return phrase;
}

void AppendWord(std::string& phrase, std::string_view word) {
  if (!phrase.empty() && !word.empty()) phrase += ' ';
  phrase += word;
}

std::string Counted(std::int64_t count, std::string_view noun) {
  std::string phrase = GroupDigits(count);
  AppendWord(phrase, noun);
  if (count != 1) phrase += 's';
  return phrase;
}

std::string LeftOutEvents(std::int64_t count, std::size_t max_events) {
  return "Left out " + Counted(count, "event") + " past the limit of " +
         Counted(static_cast<std::int64_t>(max_events), "event") +
         "; raise max_events to keep more.";
}

std::string Describe(const SourceLocation& location) {
  std::string phrase = "at ";
  phrase.append(location.file).append(":");
  phrase += std::to_string(location.line);
  if (!location.function.empty()) {
    phrase.append(" in ").append(location.function);
  }
  return phrase;
}

}  // namespace strata::reporting
