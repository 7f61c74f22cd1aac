// Records the whole process when STRATA is set, to a trace or for a report on
// stderr.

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
#include "listeners/analysis/memory_log.h"
#include "listeners/analysis/memory_view.h"
#include "listeners/render/terminal.h"
#include "listeners/render/text_renderer.h"
#include "listeners/report_tables.h"
#include "listeners/startup/opt_out.h"
#include "listeners/startup/settings.h"
#include "listeners/startup/standard_error.h"
#include "listeners/table.h"
#include "profiler/at_exit.h"
#include "strata/profiler.h"
#include "strata/report.h"

namespace strata::reporting {
namespace {

// The process that STRATA started recording, or 0.
constinit pid_t recorded_process = 0;
// Whether it writes a trace and has a stderr to say where.
constinit bool names_traces = false;
constinit const Listener* own_listener = nullptr;

// Only the collector thread calls it, so it needs no lock.
class StandardErrorListener : public Listener {
 public:
  explicit StandardErrorListener(EnvironmentSettings settings)
      : settings_(std::move(settings)),
        sequence_(settings_.sequence),
        log_(settings_.sequence.max_events) {}

  bool WantsEvents() const override {
    return settings_.events || settings_.memory_log;
  }

  void OnEvents(std::span<const Event> events) override {
    for (const Event& event : events) {
      if (settings_.events) sequence_.Add(event);
      if (settings_.memory_log) log_.Add(event);
    }
  }

  void OnTree(const EventTree& tree) override {
    const bool with_tree =
        settings_.tree || tree.CountOf(DiagnosticKind::kTraceNotWritten) > 0;
    if (!with_tree && !settings_.HasView()) return;
    ReportOptions options = settings_.report;
    std::vector<Table> tables;
    if (settings_.events) tables.push_back(sequence_.ToTable(options.detailed));
    if (settings_.memory_log) tables.push_back(log_.ToTable());
    if (with_tree) AppendView(tree, options, tables);
    options.view = View::kFlat;
    if (settings_.flat) AppendView(tree, options, tables);
    if (settings_.memory) {
      AppendMemoryView(tree, {.fold = options.fold}, tables);
    } else if (with_tree) {
      AppendMemoryBrief(tree, tables);
    }
    AppendFooter(tree, tables);
    // The blank line sets the report off from the program's own output.
    WriteToStandardError(std::string("\n").append(
        RenderText(tables, StyleFor(STDERR_FILENO, options))));
  }

 private:
  const EnvironmentSettings settings_;
  EventSequence sequence_;
  MemoryLog log_;
};

std::string_view FileName(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

void NameTraceUnless(std::string_view asked) {
  const std::string path = Profiler::Global().trace_path();
  if (path.empty() || FileName(path) == FileName(asked)) return;
  Say("the trace of process " + std::to_string(getpid()) + " is " + path);
}

void Start(std::string_view text, bool has_stderr) {
  const EnvironmentSettings settings = ParseSettings(text);
  const std::string& trace_path = settings.recording.trace_path;
  for (const std::string& error : settings.errors) Say(error);
  if (settings.help) WriteToStandardError(SettingsHelp());
  if (!settings.record || (!has_stderr && trace_path.empty())) return;

  Profiler& profiler = Profiler::Global();
  const auto listener = std::make_shared<StandardErrorListener>(settings);
  Status status = has_stderr ? profiler.Subscribe(listener) : Status();
  if (status.ok()) status = profiler.Start(settings.recording);
  if (status.ok()) {
    recorded_process = getpid();
    own_listener = listener.get();
    names_traces = has_stderr && !trace_path.empty();
    if (names_traces) NameTraceUnless(trace_path);
  } else {
    profiler.Unsubscribe(listener.get());
    Say("not recording: " + status.message());
  }
}

// The loader runs this before the constructors of whatever links the library.
__attribute__((constructor)) void StartFromEnvironment() {
  if (&strata_ignores_environment != nullptr) return;
  const char* text = secure_getenv("STRATA");
  if (text == nullptr || *text == '\0') return;
  const int host_errno = errno;
  // With stderr closed, the host's next file takes its number, and a report
  // would land in that file.
  const bool has_stderr = fcntl(STDERR_FILENO, F_GETFD) != -1;
  try {
    Start(text, has_stderr);
  } catch (const std::exception& error) {
    WriteToStandardError("strata: not recording: ");
    WriteToStandardError(error.what());
    WriteToStandardError("\n");
  }
  errno = host_errno;
}

// And this after their destructors and the atexit() handlers.
__attribute__((destructor)) void ReportAtExit() {
  if (recorded_process != getpid()) {
    // A forked child never has the file that was asked for.
    if (names_traces) NameTraceUnless("");
    return;
  }
  // Where both streams go to one file, the program's output comes first.
  if (ftrylockfile(stdout) == 0) {
    static_cast<void>(fflush(stdout));
    funlockfile(stdout);
  }
  internal::StopGlobalAtExit(own_listener);
}

}  // namespace
}  // namespace strata::reporting
