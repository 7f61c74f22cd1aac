#ifndef STRATA_PROFILER_BASE_KEEP_FOREVER_H_
#define STRATA_PROFILER_BASE_KEEP_FOREVER_H_

namespace strata::internal {

// For what a forked child can neither use nor destroy, since its parent's
// threads were using it. Staying reachable, it is no leak to a leak checker.
// Requires LibraryLock.
inline void KeepForever(const void* object) {
  struct Kept {
    const void* object;
    const Kept* earlier;
  };
  static const Kept* volatile last = nullptr;
  last = new Kept{object, last};
}

}  // namespace strata::internal

#endif  // STRATA_PROFILER_BASE_KEEP_FOREVER_H_
