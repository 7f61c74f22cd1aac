// The shapes with Tracy's zones. Only tracy_loader.cc may load this module.

#include <cstddef>
#include <cstdint>
#include <tracy/Tracy.hpp>

#include "bench/probe/fail.h"
#include "bench/probe/model.h"
#include "bench/probe/session.h"
#include "bench/probe/tracy/sink.h"

namespace strata::bench {
namespace {

namespace zones {
#define BENCH_SCOPE(name) ZoneScopedN(name)
#define BENCH_STEP(name) BENCH_SCOPE(name)
#include "bench/probe/shapes.inc"
}  // namespace zones

// This build of Tracy has no switch but a zone's own `active` argument.
volatile bool zones_active = false;

BENCH_OPAQUE void SwitchedOff(const Layer& /*layer*/) {
  ZoneNamedN(zone, "leaf", zones_active);
  EmptyBody();
}

// ZoneName copies the name alone, where ZoneTransientN also copies the source
// location.
template <auto kName>
BENCH_OPAQUE void WithString(const Layer& layer) {
  ZoneScoped;
  ZoneName((layer.*kName).data(), (layer.*kName).size());
  EmptyBody();
}

BENCH_OPAQUE void WithBlock(const Layer& layer) {
  TracyAlloc(&layer, static_cast<std::size_t>(layer.width));
  EmptyBody();
  TracyFree(&layer);
}

constexpr NamedShape kWorkloads[] = {
    {"tracy/leaf", zones::kLeaf},
    {"tracy/nested", zones::kNested},
    {"tracy/work", zones::kWork},
    {"tracy/random", zones::kRandom},
    {"tracy/off", RunLeaves<SwitchedOff>},
    {"tracy/short_string", RunLeaves<WithString<&Layer::short_name>>},
    {"tracy/long_string", RunLeaves<WithString<&Layer::long_name>>},
    {"tracy/alloc", RunLeaves<WithBlock>},
};

class TracySession : public Session {
 public:
  using Session::Session;

  void Drain() override { sink_.AwaitSilence(); }
  // Tracy's queue has no limit, so a client that is connected loses nothing.
  void Verify(std::int64_t /*calls*/) override {
    if (!sink_.connected()) Fail("Tracy's client closed the connection");
  }

 private:
  TracySink sink_;
};

}  // namespace

extern "C" STRATA_API Session* StrataBenchOpenTracy(const char* workload) {
  return new TracySession(FindByName(kWorkloads, workload).shape);
}

}  // namespace strata::bench
