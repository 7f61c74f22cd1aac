// A program whose operator new and delete hold scopes, so that the library's
// own allocations call back into it.

#include <cstdlib>
#include <new>
#include <string>
#include <thread>

#include "strata/profiler.h"
#include "strata/strata.h"
#include "test/support/sanitizers.h"

#if !STRATA_TSAN  // Its own cannot be replaced.
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  STRATA_SCOPE("new", strata::Op{.bytes = size});
  return std::malloc(size);
}

void* operator new(std::size_t size) {
  void* memory = operator new(size, std::nothrow);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

// Not inlined, or g++ would pair this free() with operator new and warn.
[[gnu::noinline]] void operator delete(void* memory) noexcept {
  STRATA_SCOPE("delete");
  std::free(memory);
}

void operator delete(void* memory, std::size_t /*size*/) noexcept {
  operator delete(memory);
}
#endif

namespace {

// Each kind of record that makes the library allocate.
void RecordNewThings(int i) {
  const std::string name = "a name too long to be inline " + std::to_string(i);
  STRATA_STEP("step");
  STRATA_SCOPE(name, strata::Op{.type = name, .inputs = {{{i}, "f32"}}});
  STRATA_COUNTER(name, i);
  const strata::Span span(name);
  const auto entered = span.context().Enter();
  STRATA_MARK(name);
}

void Work() {
  strata::SetThreadName("worker");
  for (int i = 0; i < 5000; ++i) RecordNewThings(i);
  STRATA_SCOPE("own");
  for (int i = 0; i < 10'000; ++i) {
    void* volatile memory = operator new(8);
    operator delete(memory);
  }
}

}  // namespace

int main() {
  std::thread worker(Work);
  Work();
  worker.join();
  return strata::Profiler::Global().Snapshot().summary.running ? 0 : 1;
}
