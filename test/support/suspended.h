#ifndef STRATA_TEST_SUPPORT_SUSPENDED_H_
#define STRATA_TEST_SUPPORT_SUSPENDED_H_

#include <coroutine>

namespace strata::test {

// A coroutine that runs to its first co_await, and frees itself at its end.
// NOLINTBEGIN(readability-identifier-naming): the language fixes these names.
struct Suspended {
  struct promise_type {
    Suspended get_return_object() {
      return {std::coroutine_handle<promise_type>::from_promise(*this)};
    }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> handle;
};
// NOLINTEND(readability-identifier-naming)

}  // namespace strata::test

#endif  // STRATA_TEST_SUPPORT_SUSPENDED_H_
