#include "test/listeners/child_process.h"

#include <fcntl.h>
#include <pty.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstddef>
#include <string>
#include <vector>

#include "gtest/gtest.h"

namespace strata::test {
namespace {

struct Channel {
  int reader = -1;
  int writer = -1;
};

Channel OpenPipe() {
  std::array<int, 2> ends = {};
  EXPECT_EQ(pipe2(ends.data(), O_CLOEXEC), 0);
  return {ends[0], ends[1]};
}

Channel OpenTerminal() {
  Channel channel;
  winsize size = {};
  size.ws_col = 60;
  EXPECT_EQ(openpty(&channel.reader, &channel.writer, nullptr, nullptr, &size),
            0);
  return channel;
}

// Returns the child's id, or 0.
pid_t Spawn(Launch& launch, int output) {
  const Channel unread = OpenPipe();
  close(unread.reader);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  if (launch.output == Output::kStderrClosed) {
    posix_spawn_file_actions_addclose(&actions, STDERR_FILENO);
  } else {
    posix_spawn_file_actions_adddup2(
        &actions,
        launch.output == Output::kStderrNoReader ? unread.writer : output,
        STDERR_FILENO);
  }

  std::string program = STRATA_HOST_PROGRAM;
  std::array<char*, 3> arguments = {program.data(), launch.mode.data()};
  std::vector<char*> environment(launch.environment.size() + 1);
  for (std::size_t i = 0; i < launch.environment.size(); ++i) {
    environment[i] = launch.environment[i].data();
  }
  pid_t child = 0;
  EXPECT_EQ(posix_spawn(&child, program.c_str(), &actions, nullptr,
                        arguments.data(), environment.data()),
            0);
  posix_spawn_file_actions_destroy(&actions);
  close(unread.writer);
  return child;
}

}  // namespace

Outcome RunHost(Launch launch) {
  const Channel channel =
      launch.output == Output::kTerminal ? OpenTerminal() : OpenPipe();
  const pid_t child = Spawn(launch, channel.writer);
  close(channel.writer);

  Outcome outcome;
  if (child > 0) {
    std::array<char, 4096> buffer = {};
    ssize_t size = 0;
    while ((size = read(channel.reader, buffer.data(), buffer.size())) > 0) {
      outcome.text.append(buffer.data(), static_cast<std::size_t>(size));
      if (!launch.until.empty() &&
          outcome.text.find(launch.until) != std::string::npos) {
        kill(child, SIGKILL);
      }
    }
    int status = 0;
    waitpid(child, &status, 0);
    outcome.status =
        WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  close(channel.reader);
  return outcome;
}

}  // namespace strata::test
