// Records the whole process when STRATA is set, and reports to stderr.

#include <fcntl.h>
#include <stdio.h>  // NOLINT(modernize-deprecated-headers): POSIX.
#include <sys/types.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <exception>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "listeners/analysis/event_sequence.h"
#include "listeners/render/terminal.h"
#include "listeners/render/text_renderer.h"
#include "listeners/report_tables.h"
#include "listeners/startup/settings.h"
#include "listeners/startup/standard_error.h"
#include "listeners/table.h"
#include "strata/profiler.h"
#include "strata/report.h"

namespace strata::reporting {
namespace {

// The process that STRATA started recording, or 0.
constinit pid_t recorded_process = 0;

// Only the collector thread calls it, so it needs no lock.
class StandardErrorListener : public Listener {
 public:
  explicit StandardErrorListener(EnvironmentSettings settings)
      : settings_(std::move(settings)), sequence_(settings_.sequence) {}

  bool WantsEvents() const override { return settings_.events; }

  void OnEvents(std::span<const Event> events) override {
    for (const Event& event : events) sequence_.Add(event);
  }

  void OnTree(const EventTree& tree) override {
    ReportOptions options = settings_.report;
    std::vector<Table> tables;
    if (settings_.events) tables.push_back(sequence_.ToTable(options.detailed));
    if (settings_.tree) AppendView(tree, options, tables);
    options.view = View::kFlat;
    if (settings_.flat) AppendView(tree, options, tables);
    AppendFooter(tree, tables);
    // The blank line sets the report off from the program's own output.
    WriteToStandardError(std::string("\n").append(
        RenderText(tables, StyleFor(STDERR_FILENO, options))));
  }

 private:
  const EnvironmentSettings settings_;
  EventSequence sequence_;
};

void Complain(std::string_view message) {
  WriteToStandardError(std::string("strata: ").append(message).append("\n"));
}

void Start(std::string_view text) {
  const EnvironmentSettings settings = ParseSettings(text);
  for (const std::string& error : settings.errors) Complain(error);
  if (settings.help) WriteToStandardError(SettingsHelp());
  if (!settings.record) return;

  Profiler& profiler = Profiler::Global();
  const auto listener = std::make_shared<StandardErrorListener>(settings);
  Status status = profiler.Subscribe(listener);
  if (status.ok()) status = profiler.Start(settings.recording);
  if (status.ok()) {
    recorded_process = getpid();
  } else {
    profiler.Unsubscribe(listener.get());
    Complain("not recording: " + status.message());
  }
}

// The loader runs this before the constructors of whatever links the library.
__attribute__((constructor)) void StartFromEnvironment() {
  const char* text = secure_getenv("STRATA");
  if (text == nullptr || *text == '\0') return;
  const int host_errno = errno;
  // With stderr closed, the host's next file takes its number, and a report
  // would land in that file.
  if (fcntl(STDERR_FILENO, F_GETFD) != -1) {
    try {
      Start(text);
    } catch (const std::exception& error) {
      WriteToStandardError("strata: not recording: ");
      WriteToStandardError(error.what());
      WriteToStandardError("\n");
    }
  }
  errno = host_errno;
}

// And this after their destructors and the atexit() handlers.
__attribute__((destructor)) void ReportAtExit() {
  if (recorded_process == 0 || recorded_process != getpid()) return;
  // Where both streams go to one file, the program's output comes first.
  if (ftrylockfile(stdout) == 0) {
    static_cast<void>(fflush(stdout));
    funlockfile(stdout);
  }
  Profiler::Global().Stop();
}

}  // namespace
}  // namespace strata::reporting
