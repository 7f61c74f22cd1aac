#ifndef STRATA_LISTENERS_STARTUP_OPT_OUT_H_
#define STRATA_LISTENERS_STARTUP_OPT_OUT_H_

// In a program that defines this, the library does not read STRATA. It is a
// symbol because the library starts before any of the program's code runs.
extern "C" __attribute__((weak, visibility("default")))
const bool strata_ignores_environment;

#endif  // STRATA_LISTENERS_STARTUP_OPT_OUT_H_
