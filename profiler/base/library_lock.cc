#include "profiler/base/library_lock.h"

#include <pthread.h>

namespace strata::internal {
namespace {

// Usable before and after every static constructor and destructor.
pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

}  // namespace

constinit thread_local int LibraryLock::depth_ = 0;

void LibraryLock::Acquire() noexcept {
  if (depth_++ == 0) pthread_mutex_lock(&mutex);
}

void LibraryLock::Release() noexcept {
  if (--depth_ == 0) pthread_mutex_unlock(&mutex);
}

}  // namespace strata::internal
