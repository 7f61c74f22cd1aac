// Makes one measurement and prints it as "name value" lines.
//
// Each measurement gets a fresh process, so that none meets another's threads,
// names or memory. It is also the program to run under a sampling profiler.

#include <algorithm>
#include <atomic>
#include <barrier>
#include <charconv>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <memory>
#include <sstream>
#include <string>
#include <string_view>
#include <system_error>
#include <thread>
#include <vector>

#include "bench/probe/fail.h"
#include "bench/probe/model.h"
#include "bench/probe/session.h"
#include "strata/profiler.h"
#include "strata/report.h"
#include "strata/strata.h"
#include "strata/trace.h"

namespace strata::bench {

// Callgrind counts from this function's entry to its exit, on its thread only.
extern "C" BENCH_OPAQUE std::int64_t StrataBenchCounted(const Session& session,
                                                        Model& model,
                                                        std::int64_t calls) {
  const std::int64_t made = session.Run(model, calls);
  EmptyBody();  // No tail call.
  return made;
}

namespace {

constexpr char kUsage[] =
    "usage: strata_probe time WORKLOAD CALLS [TRACE]\n"
    "       strata_probe threads WORKLOAD CALLS THREADS\n"
    "       strata_probe record WORKLOAD CALLS TRACE\n"
    "       strata_probe replay TRACE\n"
    "       strata_probe count WORKLOAD CALLS\n"
    "       strata_probe memory WORKLOAD CALLS THREADS\n"
    "       strata_probe start\n"
    "WORKLOAD is baseline/, floor/, strata/ or tracy/ and a shape, such as "
    "strata/nested.";

// Enough to meet every name and to go round a ring several times.
constexpr std::int64_t kMostWarmupCalls = 250'000;

void Print(const char* name, std::int64_t value) {
  std::printf("%s %s\n", name, std::to_string(value).c_str());
  std::fflush(stdout);
}

std::int64_t Now(clockid_t clock) {
  timespec now = {};
  clock_gettime(clock, &now);
  return now.tv_sec * std::int64_t{1'000'000'000} + now.tv_nsec;
}

// A size that the kernel lists as "key: value kB".
std::int64_t KernelBytes(const std::string& path, const std::string& key) {
  std::ifstream file(path);
  std::int64_t kibibytes = 0;
  for (std::string word; file >> word;) {
    if (word == key + ":" && file >> kibibytes) return kibibytes * 1024;
  }
  Fail(path + " gives no " + key, kUnavailable);
}

// From the page tables: the counters in statm lag behind.
std::int64_t ResidentBytes() {
  return KernelBytes("/proc/self/smaps_rollup", "Rss");
}

std::int64_t ParseCount(std::string_view text) {
  std::int64_t count = 0;
  const char* const end = text.data() + text.size();
  const auto [rest, error] =
      std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || rest != end || count < 1) Fail(kUsage, 2);
  return count;
}

std::unique_ptr<Session> Open(std::string_view workload,
                              const Options& options = {}) {
  if (workload.starts_with("strata/")) return OpenStrata(workload, options);
  if (workload.starts_with("tracy/")) return OpenTracy(workload);
  return OpenReference(workload);
}

// Each thread makes `calls`, and the figures are for one of them. `thread_ns`
// is its own CPU time, and `wall_ns` includes any wait on a full ring. `cpu_ns`
// is its share of all threads', until the profiler has dealt with the last
// call.
void MeasureTime(std::string_view workload, std::int64_t calls,
                 const Options& options, std::int64_t thread_count = 1) {
  const std::unique_ptr<Session> session = Open(workload, options);
  std::atomic<std::int64_t> warmup = 0;
  std::atomic<std::int64_t> made = 0;
  std::atomic<std::int64_t> thread_ns = 0;
  std::atomic<std::int64_t> wall_ns = 0;
  std::int64_t cpu_start = 0;
  std::barrier warm(thread_count, [&]() noexcept {
    session->Drain();
    cpu_start = Now(CLOCK_PROCESS_CPUTIME_ID);
  });
  const auto run = [&] {
    Model model;
    warmup += session->Run(model, std::min(calls, kMostWarmupCalls));
    warm.arrive_and_wait();

    const std::int64_t thread_start = Now(CLOCK_THREAD_CPUTIME_ID);
    const std::int64_t wall_start = Now(CLOCK_MONOTONIC);
    made += StrataBenchCounted(*session, model, calls);
    wall_ns += Now(CLOCK_MONOTONIC) - wall_start;
    thread_ns += Now(CLOCK_THREAD_CPUTIME_ID) - thread_start;
  };
  {
    std::vector<std::jthread> others(thread_count - 1);
    for (std::jthread& other : others) other = std::jthread(run);
    run();
  }
  session->Drain();
  const std::int64_t cpu_ns = Now(CLOCK_PROCESS_CPUTIME_ID) - cpu_start;

  session->Verify(warmup + made);
  Print("calls", made / thread_count);
  Print("thread_ns", thread_ns / thread_count);
  Print("wall_ns", wall_ns / thread_count);
  Print("cpu_ns", cpu_ns / thread_count);
}

// Leaves a closed trace with exactly the calls that it prints.
void Record(std::string_view workload, std::int64_t calls,
            std::string_view path) {
  const std::unique_ptr<Session> session =
      OpenStrata(workload, {.trace_path = std::string(path)});
  Model model;
  const std::int64_t made = session->Run(model, calls);
  session->Verify(made);
  Print("calls", made);
  Print("bytes", static_cast<std::int64_t>(std::filesystem::file_size(
                     Profiler::Global().trace_path())));
}

// From opening a trace to having the text of its tree report.
void MeasureReplay(std::string_view path) {
  const std::int64_t start = Now(CLOCK_MONOTONIC);
  EventTree tree;
  const Status status = ReadTrace(std::string(path), {}, tree);
  std::ostringstream report;
  report << tree;
  const std::int64_t wall_ns = Now(CLOCK_MONOTONIC) - start;
  if (!status.ok()) Fail(status.message());
  if (!tree.diagnostics.empty()) Fail(tree.diagnostics.front().message);
  Print("calls", tree.summary.calls + CountBlocks(tree.memory));
  Print("pool_peak_bytes", tree.memory.overall.peak_bytes);
  Print("wall_ns", wall_ns);
  Print("peak_bytes", KernelBytes("/proc/self/status", "VmHWM"));
}

// How much the resident set grows from before the recording until each thread
// has made `calls`. The threads are alive at both readings.
void MeasureMemory(std::string_view workload, std::int64_t calls,
                   std::int64_t thread_count) {
  std::unique_ptr<Session> session;
  std::vector<std::int64_t> made(thread_count);
  std::barrier meeting(thread_count + 1);
  std::vector<std::thread> threads;
  threads.reserve(made.size());
  for (std::int64_t& own : made) {
    threads.emplace_back([&] {
      Model model;
      meeting.arrive_and_wait();  // Ready.
      meeting.arrive_and_wait();  // Recording.
      own = session->Run(model, calls);
      meeting.arrive_and_wait();  // Done.
      meeting.arrive_and_wait();  // Measured.
    });
  }
  meeting.arrive_and_wait();
  const std::int64_t before = ResidentBytes();
  session = OpenStrata(workload);
  meeting.arrive_and_wait();
  meeting.arrive_and_wait();
  session->Drain();
  const std::int64_t after = ResidentBytes();
  meeting.arrive_and_wait();
  for (std::thread& thread : threads) thread.join();

  session->Verify(made.front() * thread_count);
  Print("bytes", after - before);
}

// From the process's first use of the library to the end of its first scope.
void MeasureStart() {
  const std::int64_t start = Now(CLOCK_MONOTONIC);
  const Status status = Profiler::Global().Start();
  {
    STRATA_SCOPE("first");
  }
  const std::int64_t wall_ns = Now(CLOCK_MONOTONIC) - start;
  if (!status.ok()) Fail(status.message());
  if (Profiler::Global().Snapshot().summary.calls != 1) {
    Fail("the first scope was not recorded");
  }
  Print("wall_ns", wall_ns);
}

void Dispatch(const std::vector<std::string_view>& words) {
  if (words.size() == 3 && words[0] == "time") {
    MeasureTime(words[1], ParseCount(words[2]), {});
  } else if (words.size() == 4 && words[0] == "time") {
    MeasureTime(words[1], ParseCount(words[2]),
                {.trace_path = std::string(words[3])});
  } else if (words.size() == 4 && words[0] == "threads") {
    MeasureTime(words[1], ParseCount(words[2]), {}, ParseCount(words[3]));
  } else if (words.size() == 4 && words[0] == "record") {
    Record(words[1], ParseCount(words[2]), words[3]);
  } else if (words.size() == 2 && words[0] == "replay") {
    MeasureReplay(words[1]);
  } else if (words.size() == 3 && words[0] == "count") {
    // Valgrind's processor claims no invariant counter.
    MeasureTime(words[1], ParseCount(words[2]),
                {.clock = ClockSource::kCounter});
  } else if (words.size() == 4 && words[0] == "memory") {
    MeasureMemory(words[1], ParseCount(words[2]), ParseCount(words[3]));
  } else if (words.size() == 1 && words[0] == "start") {
    MeasureStart();
  } else {
    Fail(kUsage, 2);
  }
}

}  // namespace
}  // namespace strata::bench

int main(int argc, char** argv) {
  strata::bench::Dispatch({argv + 1, argv + argc});
  std::_Exit(0);  // Tracy's static destructors would wait for a real server.
}
