// Built twice, as two libraries that differ only in PART and so have their
// sites and names at the same offsets. Hosts link them or load them as plugins.

#include "strata/strata.h"

#define STRING_OF(text) #text
#define NAME_OF(part) STRING_OF(part)

// A static in a function like this would keep g++'s build from being unloaded.
STRATA_API inline void NeverRecorded() {
  if (!strata::IsRecording()) {
    STRATA_SCOPE("never recorded");
  }
}

extern "C" STRATA_API void PART(void (*inner)()) {
  STRATA_SCOPE(NAME_OF(PART), strata::Op{.type = NAME_OF(PART)});
  NeverRecorded();
  inner();
}
