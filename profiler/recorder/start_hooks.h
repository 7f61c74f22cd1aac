// Lets an instrument say what it already knows when a recording starts.

#ifndef STRATA_PROFILER_RECORDER_START_HOOKS_H_
#define STRATA_PROFILER_RECORDER_START_HOOKS_H_

#include <cstdint>
#include <functional>

namespace strata::internal {

// `hook` is for the calling thread's profiler, and replaces any of `owner`'s.
void SetStartHook(const void* owner, std::function<void()> hook);
void RemoveStartHook(const void* owner) noexcept;

// Calls that profiler's hooks, with this thread bound to it.
void RunStartHooks(uint32_t channel);

}  // namespace strata::internal

#endif  // STRATA_PROFILER_RECORDER_START_HOOKS_H_
