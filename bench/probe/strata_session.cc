// Sets the global profiler up for a workload, and checks what it recorded.

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "bench/probe/fail.h"
#include "bench/probe/session.h"
#include "bench/probe/strata_workloads.h"
#include "strata/profiler.h"
#include "strata/trace.h"

namespace strata::bench {
namespace {

void Require(const Status& status) {
  if (!status.ok()) Fail(status.message());
}

void RequireCount(const std::string& what, std::int64_t seen,
                  std::int64_t expected) {
  if (seen == expected) return;
  Fail("the profiler has " + std::to_string(seen) + " " + what + " of " +
       std::to_string(expected));
}

// Reads every event, and no more.
struct EndCounter : Listener {
  void OnEvents(std::span<const Event> events) override {
    for (const Event& event : events) {
      if (event.kind == EventKind::kScopeEnd) ++ends;
    }
  }

  std::int64_t ends = 0;
};

class StrataSession : public Session {
 public:
  StrataSession(const StrataWorkload& workload, Options options)
      : Session(workload.shape),
        workload_(workload),
        traced_(!options.trace_path.empty()) {
    if (workload.setup == Setup::kStopped) return;
    if (workload.setup == Setup::kPaused) profiler_.SetEnabled(false);
    if (workload.setup == Setup::kMonotonicClock) {
      options.clock = ClockSource::kMonotonic;
    }
    if (workload.setup == Setup::kListener) {
      listener_ = std::make_shared<EndCounter>();
      Require(profiler_.Subscribe(listener_));
    }
    Require(profiler_.Start(std::move(options)));
  }

  ~StrataSession() override {
    profiler_.Stop();
    if (listener_ != nullptr) profiler_.Unsubscribe(listener_.get());
    profiler_.SetEnabled(true);
    profiler_.Reset();
  }

  void Drain() override { profiler_.Flush(); }

  void Verify(std::int64_t calls) override {
    Drain();
    VerifyTree(profiler_.Snapshot(), calls);
    if (listener_ != nullptr) RequireCount("events", listener_->ends, calls);
    if (!traced_) return;
    profiler_.Stop();
    EventTree replayed;
    Require(ReadTrace(profiler_.trace_path(), {}, replayed));
    VerifyTree(replayed, calls);
  }

 private:
  void VerifyTree(const EventTree& tree, std::int64_t calls) const {
    if (!tree.diagnostics.empty()) Fail(tree.diagnostics.front().message);

    std::int64_t recorded = CountBlocks(tree.memory);
    std::int64_t measurements = 0;
    for (const Metric& counter : tree.counters) recorded += counter.count;
    for (const Node& node : tree.nodes) {
      recorded += node.figures.count;
      for (const Metric& metric : node.figures.metrics) {
        measurements += metric.count;
      }
    }
    const bool off =
        workload_.setup == Setup::kStopped || workload_.setup == Setup::kPaused;
    RequireCount("calls", recorded, off ? 0 : calls);
    if (workload_.measures) RequireCount("measurements", measurements, calls);
  }

  Profiler& profiler_ = Profiler::Global();
  StrataWorkload workload_;
  bool traced_;
  std::shared_ptr<EndCounter> listener_;
};

}  // namespace

std::int64_t CountBlocks(const MemoryProfile& memory) {
  if (!memory.exact) Fail("memory records are missing");
  std::int64_t allocated = 0;
  std::int64_t freed = 0;
  for (const PoolProfile& pool : memory.pools) {
    for (const MemoryOwner& owner : pool.owners) {
      allocated += owner.allocated.blocks;
      freed += owner.lifetime_count;
    }
  }
  RequireCount("frees", freed, allocated);
  return allocated;
}

std::unique_ptr<Session> OpenStrata(std::string_view workload,
                                    Options options) {
  const auto workloads = StrataWorkloads();
  return std::make_unique<StrataSession>(FindByName(workloads, workload),
                                         std::move(options));
}

}  // namespace strata::bench
