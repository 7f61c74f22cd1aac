#ifndef STRATA_LISTENERS_CLI_TRACE_FILES_H_
#define STRATA_LISTENERS_CLI_TRACE_FILES_H_

#include <filesystem>
#include <string>
#include <vector>

#include "strata/status.h"

namespace strata::cli {

// The files of one run: "run.strata", "run.<pid>.strata" and so on for further
// processes, and "run.slow-1.strata" and so on for slow steps.
class TraceFiles {
 public:
  struct Found {
    std::vector<std::string> traces = {};  // The first process's first.
    std::vector<std::string> slow_steps = {};
  };

  TraceFiles() = default;
  TraceFiles(const TraceFiles&) = delete;
  TraceFiles& operator=(const TraceFiles&) = delete;
  ~TraceFiles();

  // Takes `wanted`, or else "run-2.strata" and so on: the first name with no
  // files that no other run has taken. So whatever turns up later is ours.
  Status Reserve(const std::filesystem::path& wanted);

  const std::filesystem::path& path() const { return path_; }
  Found Find() const;

 private:
  std::filesystem::path path_;
  int folder_ = -1;  // Holds the reservation.
};

}  // namespace strata::cli

#endif  // STRATA_LISTENERS_CLI_TRACE_FILES_H_
