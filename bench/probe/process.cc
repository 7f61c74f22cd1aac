#include "bench/probe/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <string>
#include <system_error>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "bench/probe/fail.h"

namespace strata::bench {
namespace {

// Returns an errno value, or zero.
int Spawn(std::vector<std::string>& command, int output, pid_t& child) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  const int error = posix_spawnp(&child, arguments.front(), &actions, nullptr,
                                 arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

std::string ReadToEnd(int file) {
  std::string text;
  char buffer[4096];
  for (ssize_t size = 0; (size = read(file, buffer, sizeof buffer)) > 0;) {
    text.append(buffer, static_cast<std::size_t>(size));
  }
  return text;
}

}  // namespace

absl::StatusOr<std::string> RunProcess(std::vector<std::string> command) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) {
    return absl::InternalError(
        absl::StrCat("pipe: ", std::generic_category().message(errno)));
  }
  pid_t child = 0;
  const int error = Spawn(command, ends[1], child);
  close(ends[1]);
  std::string output = ReadToEnd(ends[0]);
  close(ends[0]);
  absl::StripTrailingAsciiWhitespace(&output);
  if (error != 0) {
    return absl::Status(error == ENOENT ? absl::StatusCode::kUnavailable
                                        : absl::StatusCode::kInternal,
                        absl::StrCat("cannot run ", command[0], ": ",
                                     std::generic_category().message(error)));
  }

  int status = 0;
  if (waitpid(child, &status, 0) != child) {
    return absl::InternalError(
        absl::StrCat("wait: ", std::generic_category().message(errno)));
  }
  if (status == 0) return output;
  if (WIFEXITED(status) && WEXITSTATUS(status) == kUnavailable) {
    return absl::UnavailableError(output);
  }
  return absl::InternalError(absl::StrCat(
      "`", absl::StrJoin(command, " "), "` ended with ",
      WIFEXITED(status) ? absl::StrCat("status ", WEXITSTATUS(status))
                        : absl::StrCat("signal ", WTERMSIG(status)),
      ": ", output));
}

}  // namespace strata::bench
