// The phrases that several views share.

#ifndef STRATA_LISTENERS_ANALYSIS_WORDING_H_
#define STRATA_LISTENERS_ANALYSIS_WORDING_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "strata/label.h"

namespace strata::reporting {

// All of a label but its name, such as "forward Conv2D @cpu #3".
std::string Qualifier(const Label& label);

// Adds a word to a phrase, unless the word is empty.
void AppendWord(std::string& phrase, std::string_view word);

// Such as "1 call" or "1,200 calls".
std::string Counted(std::int64_t count, std::string_view noun);

// The sentence for a list that is full.
std::string LeftOutEvents(std::int64_t count, std::size_t max_events);

// Such as "at net.cc:12 in Forward".
std::string Describe(const SourceLocation& location);

}  // namespace strata::reporting

#endif  // STRATA_LISTENERS_ANALYSIS_WORDING_H_
