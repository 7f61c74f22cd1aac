#ifndef STRATA_TEST_PROFILER_HEADER_ONLY_LAYER_H_
#define STRATA_TEST_PROFILER_HEADER_ONLY_LAYER_H_

#include "strata/strata.h"

namespace strata::test {

// Inlined in two files, in which __COUNTER__ differs by one.
STRATA_INLINE void RunHeaderOnlyLayer() {
  STRATA_SCOPE("forward");
  STRATA_SCOPE("backward");
}

void RunHeaderOnlyLayerElsewhere();

extern const char kNameDefinedElsewhere[];

}  // namespace strata::test

#endif  // STRATA_TEST_PROFILER_HEADER_ONLY_LAYER_H_
