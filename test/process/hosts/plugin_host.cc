// A program that knows nothing of Strata: only its plugins link the library.

#include <dlfcn.h>

#include <latch>
#include <thread>

#include "test/process/hosts/plugin.h"

int main() {
  if (dlopen(STRATA_LIBRARY, RTLD_NOW | RTLD_NOLOAD) != nullptr) return 2;

  // This thread is older than the library's thread-local state, and exits with
  // no plugin left.
  std::latch loaded(1);
  const void* omega = nullptr;
  std::thread older([&] {
    loaded.wait();
    omega = strata::test::RunPlugin(STRATA_OMEGA, "Omega");
  });
  const void* alpha = strata::test::RunPlugin(STRATA_ALPHA, "Alpha");
  loaded.count_down();
  older.join();
  return alpha != nullptr && omega != nullptr ? 0 : 1;
}
