// Each macro below adds one mistake, which must fail with its own message.

#include "strata/strata.h"

struct Gauge {
  void Start() {}
#ifndef NO_STOP
  void Stop() {}
#endif
#ifndef NO_REPORT
  void Report(strata::Measurements& /*out*/) {}
#endif
};

void Use() {
  STRATA_SCOPE("scope", Gauge{});
#ifdef TWO_CLOCKS
  STRATA_SCOPE("scope", strata::WallClock{}, strata::SampledClock{2});
#endif
#ifdef NO_NAME
  STRATA_SCOPE(Gauge{});
#endif
}
