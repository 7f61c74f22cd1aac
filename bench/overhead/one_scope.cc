// The file whose compile time is measured, with either profiler.

#ifdef TRACY_ENABLE
#include <tracy/Tracy.hpp>
#define ONE_SCOPE ZoneScopedN
#else
#include <strata/strata.h>
#define ONE_SCOPE STRATA_SCOPE
#endif

void Work();

void Measured() {
  ONE_SCOPE("work");
  Work();
}
