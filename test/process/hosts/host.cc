// A program that links both builds of part.cc. Its argument picks a behaviour.

#include <pthread.h>

#include <cstdlib>
#include <latch>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>
#include <thread>

#include "strata/profiler.h"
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

// The process is to end with the worker, which outlives the main thread.
void LeaveMainToAWorker() {
  static std::latch leaving(1);
  std::thread([] {
    leaving.wait();
    STRATA_SCOPE("after main");
  }).detach();
  leaving.count_down();
  pthread_exit(nullptr);
}

void ExitWithTheLockOfAListener() {
  static std::mutex mutex;
  static std::latch entered(1);
  struct Locking : strata::Listener {
    void OnEvents(std::span<const strata::Event> /*events*/) override {
      entered.count_down();
      const std::lock_guard lock(mutex);
    }
  };
  mutex.lock();
  static_cast<void>(
      strata::Profiler::Global().Subscribe(std::make_shared<Locking>()));
  STRATA_MARK("heard");
  entered.wait();
}

void KeepAListenerToTheEnd() {
  struct Aborting : strata::Listener {
    void OnTree(const strata::EventTree& /*tree*/) override { std::abort(); }
  };
  static_cast<void>(
      strata::Profiler::Global().Subscribe(std::make_shared<Aborting>()));
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view mode = argc > 1 ? argv[1] : "";
  if (mode == "exits") RecordAtEveryExit();
  if (mode == "libraries") CrossLibraries();
  if (mode == "worker_exit") ExitFromAWorker();
  if (mode == "main_leaves") LeaveMainToAWorker();
  if (mode == "stuck_listener") ExitWithTheLockOfAListener();
  if (mode == "listener") KeepAListenerToTheEnd();
  return 0;
}
