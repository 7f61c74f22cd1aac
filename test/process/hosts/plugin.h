#ifndef STRATA_TEST_PROCESS_HOSTS_PLUGIN_H_
#define STRATA_TEST_PROCESS_HOSTS_PLUGIN_H_

#include <dlfcn.h>

namespace strata::test {

// Loads a build of part.cc, calls it once and unloads it. Returns where its
// function was, or null if it did not load or did not unload.
inline const void* RunPlugin(const char* path, const char* function) {
  void* plugin = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (plugin == nullptr) return nullptr;
  void* address = dlsym(plugin, function);
  if (address != nullptr)
    reinterpret_cast<void (*)(void (*)())>(address)([] {});
  dlclose(plugin);
  return dlopen(path, RTLD_NOW | RTLD_NOLOAD) == nullptr ? address : nullptr;
}

}  // namespace strata::test

#endif  // STRATA_TEST_PROCESS_HOSTS_PLUGIN_H_
