#ifndef STRATA_LISTENERS_CLI_OUTPUT_H_
#define STRATA_LISTENERS_CLI_OUTPUT_H_

#include <cstdio>
#include <string>
#include <string_view>

#include "strata/status.h"

namespace strata::cli {

// Where a report goes. It remembers the first failure to write.
class Output {
 public:
  explicit Output(std::FILE* standard_stream) : stream_(standard_stream) {}
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  // Writes to this file instead, unless the path is empty. Refuses a trace.
  Status Redirect(const std::string& path);
  void Write(std::string_view text);
  // Call it last. Fails unless everything was written.
  Status Finish();

  int descriptor() const;

 private:
  Status Failure() const;

  std::FILE* stream_;
  bool owned_ = false;
  std::string name_ = "the report";
  int error_ = 0;
};

}  // namespace strata::cli

#endif  // STRATA_LISTENERS_CLI_OUTPUT_H_
