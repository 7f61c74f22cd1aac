#ifndef STRATA_PROFILER_H_
#define STRATA_PROFILER_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

// IWYU pragma: begin_exports
#include "strata/base.h"
#include "strata/event_tree.h"
#include "strata/listener.h"
#include "strata/options.h"
#include "strata/status.h"
// IWYU pragma: end_exports

namespace strata {
namespace internal {
class Collector;
}  // namespace internal

// Records scopes into a tree and tells listeners about them.
//
//   strata::Profiler& profiler = strata::Profiler::Global();
//   if (strata::Status status = profiler.Start(); !status.ok()) ...
//   Train();
//   profiler.Stop();
//   strata::EventTree tree = profiler.Snapshot();
//
// Threads: any thread may call any method, and so may a listener. Those that
//          wait for the collector must not be called with a lock that a
//          listener needs.
// Fork:    in the child every profiler is stopped and empty, with no listeners.
//          If the global one was writing a trace, it starts again at the
//          child's first scope, with a file of its own.
class STRATA_API Profiler {
 public:
  // Sends the thread that creates it to one profiler, and back when destroyed.
  // Bindings nest like scopes, and may outlive their profiler.
  class STRATA_API Binding {
   public:
    [[nodiscard]] explicit Binding(Profiler& profiler);
    Binding(const Binding&) = delete;
    Binding& operator=(const Binding&) = delete;
    ~Binding();

   private:
    std::uint32_t previous_;
  };

  // Records every thread that is not bound to another. Never destroyed.
  static Profiler& Global();
  // The profiler that this thread is bound to, or null.
  static Profiler* Bound();

  // A private profiler: it records only the threads bound to it.
  Profiler();
  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;
  ~Profiler();  // Stops first.

  // Fails if already running, or on a bad option. The tree keeps what earlier
  // recordings put in it.
  Status Start(Options options = {});
  // Collects every event, gives listeners the tree and ends the collector
  // thread. Scopes still open stay in the tree as unfinished.
  void Stop();
  bool running() const;

  // A cheap pause, which also holds across Start(): while disabled no scope
  // begins, and those already open end as usual.
  void SetEnabled(bool enabled);
  // Whether it is running and not paused.
  bool enabled() const;
  // Overrides Options::detail for the rest of this recording.
  void SetDetail(Detail detail);

  // Returns once listeners have heard all that happened before the call.
  void Flush();
  // The tree with all that happened before the call, on every thread.
  EventTree Snapshot();
  // Forgets all figures and diagnostics, and numbers steps from 1 again.
  void Reset();

  // The file that this recording, or the last, really went to. Empty if none.
  std::string trace_path();
  // Writes what the flight recorder holds to a new file, also after Stop().
  // Fails if the file exists.
  Status SaveTrace(const std::string& path);

  // The listener hears what happens from now on: all of it, or the scopes,
  // spans, marks and counters with one of `names`, and their measurements.
  // Subscribing again widens the choice; each event is heard once.
  Status Subscribe(std::shared_ptr<Listener> listener);
  Status Subscribe(std::shared_ptr<Listener> listener,
                   std::vector<std::string> names);
  // The listener hears what has happened so far, and is not called again.
  // Returns whether it was subscribed.
  bool Unsubscribe(const Listener* listener);

 private:
  struct GlobalTag {};
  explicit Profiler(GlobalTag tag);
  internal::Collector& collector() const;

  // Replaced on first use in a forked child.
  mutable std::shared_ptr<internal::Collector> collector_;
};

}  // namespace strata

#endif  // STRATA_PROFILER_H_
