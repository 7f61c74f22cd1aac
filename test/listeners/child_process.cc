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

  // However the tests were started, signals have their usual effect.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSID);
  // Opening the terminal makes it the new session's.
  std::array<char, 64> terminal = {};
  if (ttyname_r(output, terminal.data(), terminal.size()) == 0) {
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, terminal.data(),
                                     O_RDWR, 0);
  }

  std::string program = launch.script.empty() ? STRATA_HOST_PROGRAM : "/bin/sh";
  std::string flag = launch.script.empty() ? launch.mode : "-c";
  std::array<char*, 4> arguments = {
      program.data(), flag.data(),
      launch.script.empty() ? nullptr : launch.script.data()};
  std::vector<char*> environment(launch.environment.size() + 1);
  for (std::size_t i = 0; i < launch.environment.size(); ++i) {
    environment[i] = launch.environment[i].data();
  }
  pid_t child = 0;
  EXPECT_EQ(posix_spawn(&child, program.c_str(), &actions, &attributes,
                        arguments.data(), environment.data()),
            0);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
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
    auto cue = launch.cues.begin();
    while ((size = read(channel.reader, buffer.data(), buffer.size())) > 0) {
      outcome.text.append(buffer.data(), static_cast<std::size_t>(size));
      for (; cue != launch.cues.end() &&
             outcome.text.find(cue->text) != std::string::npos;
           ++cue) {
        if (cue->signal != 0) kill(child, cue->signal);
        if (cue->keys.empty()) continue;
        EXPECT_GT(write(channel.reader, cue->keys.data(), cue->keys.size()), 0);
      }
    }
    int status = 0;
    waitpid(child, &status, 0);
    outcome.signal = WIFEXITED(status) ? 0 : WTERMSIG(status);
    outcome.status =
        WIFEXITED(status) ? WEXITSTATUS(status) : 128 + outcome.signal;
  }
  close(channel.reader);
  return outcome;
}

}  // namespace strata::test
