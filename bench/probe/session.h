// A session is one workload with its profiler set up. A workload is named
// "subject/shape", and the subjects are baseline, floor, strata and tracy.

#ifndef STRATA_BENCH_PROBE_SESSION_H_
#define STRATA_BENCH_PROBE_SESSION_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "bench/probe/fail.h"
#include "bench/probe/model.h"
#include "strata/memory_profile.h"
#include "strata/options.h"

namespace strata::bench {

// On its own, a session with no profiler.
class Session {
 public:
  explicit Session(ShapeFunction shape) : shape_(shape) {}
  virtual ~Session() = default;

  // Threads: any number may run at once, each on its own model.
  std::int64_t Run(Model& model, std::int64_t calls) const {
    return shape_(model, calls);
  }
  // Returns once the profiler's own threads have dealt with every call.
  virtual void Drain() {}
  // Ends the process unless all the `calls` made so far were recorded. A
  // session with a trace closes it to check it too, and records no more.
  virtual void Verify(std::int64_t /*calls*/) {}

 private:
  ShapeFunction shape_;
};

// The entry of `table` with this name. Ends the process if there is none.
template <typename Table>
const auto& FindByName(const Table& table, std::string_view name) {
  std::string names;
  for (const auto& entry : table) {
    if (entry.name == name) return entry;
    names.append(" ").append(entry.name);
  }
  Fail("there is no workload \"" + std::string(name) + "\"; try:" + names);
}

struct NamedShape {
  std::string_view name;
  ShapeFunction shape;
};

// The blocks that were allocated. Ends the process unless each was also freed.
std::int64_t CountBlocks(const MemoryProfile& memory);

// Each ends the process if it cannot set the workload up.

// "baseline/..." has no scopes; in "floor/..." each is two bare counter reads.
std::unique_ptr<Session> OpenReference(std::string_view workload);
// Uses the global profiler, so only one may be open at a time.
std::unique_ptr<Session> OpenStrata(std::string_view workload,
                                    Options options = {});
// Moves the process into a network namespace of its own, which needs it to have
// one thread. Tracy cannot be unloaded, so call this only once.
std::unique_ptr<Session> OpenTracy(std::string_view workload);

}  // namespace strata::bench

#endif  // STRATA_BENCH_PROBE_SESSION_H_
