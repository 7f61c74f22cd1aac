#include "bench/probe/scratch_trace.h"

#include <cstdlib>
#include <filesystem>
#include <memory>
#include <string>
#include <system_error>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace strata::bench {

absl::StatusOr<std::unique_ptr<ScratchTrace>> ScratchTrace::Create() {
  std::string folder = std::filesystem::temp_directory_path() / "strata.XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) {
    return absl::InternalError("cannot create " + folder);
  }
  return std::unique_ptr<ScratchTrace>(new ScratchTrace(folder));
}

ScratchTrace::~ScratchTrace() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

}  // namespace strata::bench
