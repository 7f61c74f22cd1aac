#include "listeners/cli/trace_files.h"

#include <fcntl.h>
#include <sys/types.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <functional>
#include <string>
#include <system_error>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "strata/status.h"

namespace strata::cli {
namespace {

namespace fs = std::filesystem;

fs::path FolderOf(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

std::vector<std::string> NamesIn(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error);
       !error && entry != fs::directory_iterator(); entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  return names;
}

enum class Kinship { kNone, kTrace, kSlowStep };

Kinship KinshipOf(absl::string_view name, const fs::path& first) {
  if (name == first.filename().string()) return Kinship::kTrace;
  if (!absl::ConsumePrefix(&name, first.stem().string() + ".") ||
      !absl::ConsumeSuffix(&name, first.extension().string())) {
    return Kinship::kNone;
  }
  Kinship kinship = Kinship::kTrace;
  for (absl::string_view part : absl::StrSplit(name, '.')) {
    if (absl::ConsumePrefix(&part, "slow-")) kinship = Kinship::kSlowStep;
    if (part.empty() || !std::ranges::all_of(part, absl::ascii_isdigit)) {
      return Kinship::kNone;
    }
  }
  return kinship;
}

// Locks the byte of the folder that stands for `name`, which leaves no file
// behind. A folder takes only shared locks, so we then look for another holder.
// Where locks are not supported, the name counts as free.
bool TryLock(int folder, const std::string& name) {
  struct flock lock = {};
  lock.l_type = F_RDLCK;
  lock.l_start = static_cast<off_t>(std::hash<std::string>()(name) >> 2U);
  lock.l_len = 1;
  if (fcntl(folder, F_OFD_SETLK, &lock) != 0) return true;
  lock.l_type = F_WRLCK;
  return fcntl(folder, F_OFD_GETLK, &lock) != 0 || lock.l_type == F_UNLCK;
}

}  // namespace

TraceFiles::~TraceFiles() {
  if (folder_ >= 0) close(folder_);
}

Status TraceFiles::Reserve(const fs::path& wanted) {
  const auto failure = [&](const std::string& cause) {
    return Status(Status::Code::kInvalidArgument,
                  absl::StrCat("cannot record to ", wanted.string(), ": ",
                               cause, "; choose another path with -o"));
  };
  std::error_code ignored;
  if (fs::exists(wanted, ignored) && !fs::is_regular_file(wanted, ignored)) {
    return failure("it is not a regular file");
  }
  const fs::path folder = FolderOf(wanted);
  folder_ = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder_ < 0 || access(folder.c_str(), W_OK | X_OK) != 0) {
    return failure(std::generic_category().message(errno));
  }

  const std::vector<std::string> names = NamesIn(folder);
  const auto is_kin = [&](const std::string& name) {
    return KinshipOf(name, path_) != Kinship::kNone;
  };
  path_ = wanted;
  for (int number = 2; std::ranges::any_of(names, is_kin) ||
                       !TryLock(folder_, path_.filename());
       ++number) {
    path_.replace_filename(absl::StrCat(wanted.stem().string(), "-", number,
                                        wanted.extension().string()));
  }
  return {};
}

TraceFiles::Found TraceFiles::Find() const {
  std::vector<std::string> names = NamesIn(FolderOf(path_));
  // Shorter first puts numbers in their order.
  std::ranges::sort(names, [](const std::string& a, const std::string& b) {
    return a.size() != b.size() ? a.size() < b.size() : a < b;
  });
  Found found;
  for (const std::string& name : names) {
    const Kinship kinship = KinshipOf(name, path_);
    if (kinship == Kinship::kNone) continue;
    (kinship == Kinship::kTrace ? found.traces : found.slow_steps)
        .push_back(path_.parent_path() / name);
  }
  return found;
}

}  // namespace strata::cli
