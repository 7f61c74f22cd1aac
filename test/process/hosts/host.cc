// A program that links both builds of part.cc. Its argument picks a behaviour.

#include <pthread.h>

#include <cstdlib>
#include <latch>
#include <string_view>
#include <thread>

#include "strata/strata.h"

extern "C" void Alpha(void (*inner)());
extern "C" void Omega(void (*inner)());

namespace {

class Lifelong {
 public:
  Lifelong(const char* first, const char* last) noexcept : last_(last) {
    STRATA_SCOPE(first);
  }
  ~Lifelong() { STRATA_SCOPE(last_); }

 private:
  const char* last_;
};

const Lifelong lifelong("static constructor", "static destructor");

void RecordAtThreadExit() {
  thread_local const Lifelong local("thread_local constructor",
                                    "thread_local destructor");
}

void RecordAtEveryExit() {
  std::atexit([] { STRATA_SCOPE("atexit"); });
  RecordAtThreadExit();
  std::thread([] {
    RecordAtThreadExit();
    // Newer than the library's key, so its destructor runs after that one's.
    pthread_key_t key = {};
    pthread_key_create(&key, [](void*) { STRATA_SCOPE("key destructor"); });
    pthread_setspecific(key, &key);
  }).join();
}

void CrossLibraries() {
  STRATA_SCOPE("host");
  Alpha([] { Omega([] { STRATA_SCOPE("callback"); }); });
}

// With the main thread waiting, and a third that records to the very end.
void ExitFromAWorker() {
  STRATA_SCOPE("waiting");
  std::latch busy(1);
  std::thread([&busy] {
    for (bool first = true;; first = false) {
      {
        STRATA_SCOPE("busy");
      }
      if (first) busy.count_down();
    }
  }).detach();
  busy.wait();
  std::thread([] {
    STRATA_SCOPE("leaving");
    std::exit(3);  // NOLINT(concurrency-mt-unsafe): the case under test.
  }).join();
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view mode = argc > 1 ? argv[1] : "";
  if (mode == "exits") RecordAtEveryExit();
  if (mode == "libraries") CrossLibraries();
  if (mode == "worker_exit") ExitFromAWorker();
  return 0;
}
