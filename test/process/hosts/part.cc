// Built twice, as two libraries that differ only in PART and so have their
// sites and names at the same offsets. Hosts link them or load them as plugins.

#include "strata/strata.h"

#define STRING_OF(text) #text
#define NAME_OF(part) STRING_OF(part)

extern "C" STRATA_API void PART(void (*inner)()) {
  STRATA_SCOPE(NAME_OF(PART), strata::Op{.type = NAME_OF(PART)});
  inner();
}
