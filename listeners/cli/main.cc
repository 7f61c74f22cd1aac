// The command line of the strata program. Only this file includes CLI11.

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "CLI/CLI.hpp"
#include "listeners/cli/output.h"
#include "listeners/cli/report_command.h"
#include "listeners/cli/requests.h"
#include "listeners/cli/run_command.h"
#include "listeners/startup/opt_out.h"
#include "listeners/startup/settings.h"
#include "listeners/startup/standard_error.h"
#include "strata/options.h"
#include "strata/status.h"

// STRATA is meant for the programs that we run.
const bool strata_ignores_environment = true;

namespace strata::cli {
namespace {

using reporting::EnvironmentSettings;
using reporting::Say;
using Given = std::function<void(const std::string& value)>;

constexpr const char* kRecording = "Recording";
constexpr const char* kFilters = "Filters";
constexpr const char* kReport = "Report";

constexpr const char* kExamples = R"(Examples:
  strata run -- ./app --epochs 2
  strata report run.strata --view flat --top 10

"strata COMMAND --help" lists a command's options.)";

constexpr const char* kReportExamples = R"(Examples:
  strata report run.strata
  strata report run.strata --view flat --sort total --top 10
  strata report run.strata --name 'conv*' --steps 100-200 --thread main
  strata report run.strata --view events --from 1.5s --to 1.6s
  strata report run.strata --view memory
  strata report rank*.strata --format json -o profile.json

Exit status: 0 done, also for a trace that is cut or left by a crash;
2 unusable input or call.)";

constexpr const char* kRunExamples =
    R"(The program and its arguments come last, after "--".

Examples:
  strata run -- ./app --epochs 2
  strata run -o train.strata --warmup-steps 2 --view flat -- ./train.sh
  strata run --flight 16M --slow-step 50ms -- ./server
  strata run --format json --report profile.json -- ./app

Exit status: the program's; 126 or 127 if it cannot be run; 2 for an unusable
call, or if the program succeeded and its report failed.)";

// An option with one value, which `take` refuses by throwing.
CLI::Option* AddValue(CLI::App& app, const std::string& flag,
                      const std::string& meaning, const Given& take) {
  return app.add_option(flag)->description(meaning)->each(take);
}

// Adds an option of STRATA, with its parser and its help: warmup_steps becomes
// --warmup-steps. `given` hears of a valid value once it is in `settings`.
CLI::Option* AddSetting(CLI::App& app, const std::string& name,
                        EnvironmentSettings& settings, Given given = {}) {
  std::string flag = "--" + name;
  std::ranges::replace(flag, '_', '-');
  const reporting::SettingText text = reporting::DescribeSetting(name);
  const std::string syntax(text.syntax.substr(1));
  const std::string meaning(text.meaning);
  auto apply = [=, &settings,
                given = std::move(given)](const std::string& value) {
    if (!reporting::ApplySetting(name, value, settings)) {
      throw CLI::ValidationError("\"" + value + "\" is not valid; expected " +
                                 syntax + " (" + meaning + ")");
    }
    if (given) given(value);
  };
  return AddValue(app, flag, meaning, apply)->type_name(syntax);
}

void NoteFilter(ReportRequest& request, const std::string& flag,
                const std::string& value) {
  if (!request.filters.empty()) request.filters += ' ';
  request.filters.append(flag).append(" ").append(value);
}

void AddPatterns(CLI::App& app, const std::string& flag, const char* meaning,
                 std::vector<std::string>& patterns, ReportRequest& request) {
  app.add_option(flag, patterns, meaning)
      ->allow_extra_args(false)
      ->each([flag, &request](const std::string& value) {
        NoteFilter(request, flag, value);
      })
      ->type_name("PATTERN")
      ->group(kFilters);
}

void AddTime(CLI::App& app, const std::string& flag, const char* meaning,
             std::optional<std::int64_t>& ns, ReportRequest& request) {
  const auto apply = [flag, &ns, &request](const std::string& value) {
    const auto time = reporting::ParseDuration(value);
    if (!time) {
      throw CLI::ValidationError("\"" + value +
                                 "\" is not valid; expected a number "
                                 "with ns, us, ms, s, min or h");
    }
    ns = time->count();
    NoteFilter(request, flag, value);
  };
  AddValue(app, flag, meaning, apply)->type_name("TIME")->group(kFilters);
}

// Those of both commands.
void AddReportOptions(CLI::App& app, ReportRequest& request) {
  EnvironmentSettings& settings = request.settings;
  AddPatterns(app, "--name",
              "only these scopes, such as 'conv*'; may be repeated",
              request.names, request);
  AddPatterns(app, "--thread",
              "only these threads, by name or id; may be repeated",
              request.threads, request);
  AddTime(app, "--from", "only from this time after the start, such as 1.5s",
          request.read.from_ns, request);
  AddTime(app, "--to", "only until this time after the start",
          request.read.to_ns, request);
  AddSetting(app, "depth", settings, [&](auto&) {
    request.has_depth = true;
  })->group(kFilters);

  const auto add_choice = [&](const char* flag, std::string& choice,
                              const char* meaning,
                              const std::vector<std::string>& choices) {
    app.add_option(flag, choice, meaning)
        ->check(CLI::IsMember(choices).description(""))
        ->type_name(CLI::detail::join(choices, "|"))
        ->group(kReport);
  };
  add_choice("--view", request.view,
             "a row per path (the default), name, call, pool or memory event",
             {"tree", "flat", "events", "memory", "memory-log"});
  add_choice("--format", request.format, "text is the default",
             {"text", "json", "csv"});
  app.add_option("--sort", request.sort,
                 "name, or a column such as total, self, count or p99")
      ->type_name("KEY")
      ->group(kReport);
  app.add_option("--top", request.top,
                 "only the first N rows; in the tree, under each parent")
      ->check(CLI::Range(1, 1'000'000'000).description(""))
      ->type_name("N")
      ->group(kReport);
  app.add_flag("--per-thread", settings.report.per_thread,
               std::string(reporting::DescribeSetting("threads").meaning))
      ->group(kReport);
  app.add_flag("-v,--verbose", settings.report.detailed,
               std::string(reporting::DescribeSetting("verbose").meaning))
      ->group(kReport);
  for (const char* name : {"fold", "max_events", "width", "color"}) {
    AddSetting(app, name, settings)->group(kReport);
  }
}

CLI::App* AddRun(CLI::App& parent, RunRequest& run, ReportRequest& report) {
  CLI::App& app = *parent.add_subcommand(
      "run", "Record a program, then report on it, also after a crash");
  app.footer(kRunExamples);
  app.add_option("-o,--output", run.trace,
                 "the trace, by default run.strata; never overwritten")
      ->type_name("FILE")
      ->group(kRecording);
  for (const std::string name :
       {"flight", "slow_step", "steps", "warmup_steps", "warmup_calls",
        "detail", "instruments", "clock", "ring", "on_full", "stall_limit",
        "max_paths"}) {
    AddSetting(app, name, report.settings, [name, &run](const auto& value) {
      run.recording.push_back(name + "=" + reporting::QuoteSetting(value));
    })->group(kRecording);
  }
  AddReportOptions(app, report);
  app.add_option("--report", report.output, "write it here, not to stderr")
      ->type_name("FILE")
      ->group(kReport);
  return &app;
}

void AddReport(CLI::App& parent, std::vector<std::string>& paths,
               ReportRequest& request) {
  CLI::App& app = *parent.add_subcommand("report", "Report on recorded traces");
  app.footer(kReportExamples);
  app.add_option("FILE", paths, "traces; each gets a report of its own")
      ->type_name("")
      ->required();
  const Options& parsed = request.settings.recording;
  AddSetting(app, "steps", request.settings,
             [&](const auto& value) {
               request.read.first_step = parsed.first_step;
               request.read.last_step = parsed.last_step;
               NoteFilter(request, "--steps", value);
             })
      ->description("only these steps, numbered from 1")
      ->group(kFilters);
  AddReportOptions(app, request);
  AddSetting(app, "warmup_steps", request.settings, [&](auto&) {
    request.read.warmup_steps = parsed.warmup_steps;
  })->group(kReport);
  AddSetting(app, "warmup_calls", request.settings, [&](auto&) {
    request.read.warmup_calls = parsed.warmup_calls;
  })->group(kReport);
  app.add_option("-o,--output", request.output, "write it here, not to stdout")
      ->type_name("FILE")
      ->group(kReport);
}

int Print(const std::string& text) {
  Output output(stdout);
  output.Write(text);
  const Status status = output.Finish();
  if (!status.ok()) Say(status.message());
  return status.ok() ? 0 : kExitUnusable;
}

int Main(std::vector<std::string> arguments) {
  RunRequest run;
  ReportRequest report;
  std::vector<std::string> paths;
  CLI::App app("Records and reports the scopes of programs that use Strata.",
               "strata");
  app.set_version_flag("--version", "strata " STRATA_VERSION_TEXT);
  app.footer(kExamples);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(32);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  const CLI::App* run_command = AddRun(app, run, report);
  AddReport(app, paths, report);

  // CLI11 never sees the program's arguments: it would split "[a,b]".
  const auto dashes = std::ranges::find(arguments, "--");
  if (dashes != arguments.end() && arguments.front() == "run") {
    run.command.assign(dashes + 1, arguments.end());
    arguments.erase(dashes, arguments.end());
  }
  std::string problem;
  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    return Print(app.help());
  } catch (const CLI::CallForVersion& version) {
    return Print(std::string(version.what()) + "\n");
  } catch (const CLI::ParseError& error) {
    problem = error.what();
  }
  if (run_command->parsed() && run.command.empty()) {
    problem = "give the program after \"--\", as in: strata run -- ./app";
  }
  const std::vector<CLI::App*> commands = app.get_subcommands();
  if (!problem.empty()) {
    Say(problem + "; see strata " +
        (commands.empty() ? "" : commands.front()->get_name() + " ") +
        "--help");
    return kExitUnusable;
  }
  if (commands.empty()) {
    reporting::WriteToStandardError(app.help());
    return kExitUnusable;
  }

  if (run_command->parsed()) return Run(run, report);
  Output output(stdout);
  return PrepareReport(report, output) && WriteReport(paths, report, output)
             ? 0
             : kExitUnusable;
}

}  // namespace
}  // namespace strata::cli

int main(int argc, char** argv) {
  try {
    return strata::cli::Main({argv + std::min(argc, 1), argv + argc});
  } catch (const std::exception& error) {
    strata::reporting::Say(error.what());
    return strata::cli::kExitUnusable;
  }
}
