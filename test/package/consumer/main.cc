// A user's program: nothing but the macros and one instrument.

#include <strata/cpu_time.h>
#include <strata/strata.h>

#include <cstdio>

int main() {
  int steps = 0;
  for (; steps < 3; ++steps) {
    STRATA_STEP("consumer_step", strata::ThreadCpuTime{});
    STRATA_SCOPE("consumer_layer",
                 strata::Op{.type = "Dense", .flops = 2 * steps});
  }
  std::printf("ran %d steps\n", steps);
}
