#ifndef STRATA_PROFILER_BASE_LIBRARY_LOCK_H_
#define STRATA_PROFILER_BASE_LIBRARY_LOCK_H_

#include <cerrno>

namespace strata::internal {

// Keeps a system call of ours from changing what the host finds in errno.
class ErrnoKeeper {
 public:
  ErrnoKeeper() = default;
  ErrnoKeeper(const ErrnoKeeper&) = delete;
  ErrnoKeeper& operator=(const ErrnoKeeper&) = delete;
  ~ErrnoKeeper() { errno = saved_; }

 private:
  int saved_ = errno;
};

// The one lock over what measured threads share: new names, chunks, and who
// records for whom. It is never held around a listener, and may nest.
// Being the only one, it is all that fork() has to take.
class LibraryLock {
 public:
  LibraryLock() noexcept { Acquire(); }
  LibraryLock(const LibraryLock&) = delete;
  LibraryLock& operator=(const LibraryLock&) = delete;
  ~LibraryLock() { Release(); }

  static void Acquire() noexcept;
  static void Release() noexcept;

  // True in a scope reached from the library itself, as through a host's
  // instrumented allocator. Such a scope must not enter the library again.
  static bool HeldByThisThread() noexcept { return depth_ > 0; }

 private:
  [[gnu::tls_model("initial-exec")]] static constinit thread_local int depth_;

  ErrnoKeeper errno_keeper_;
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_BASE_LIBRARY_LOCK_H_
