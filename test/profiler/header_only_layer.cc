static_assert(__COUNTER__ == 0);

#include "test/profiler/header_only_layer.h"

namespace strata::test {

extern const char kNameDefinedElsewhere[] = "elsewhere";

void RunHeaderOnlyLayerElsewhere() { RunHeaderOnlyLayer(); }

}  // namespace strata::test
