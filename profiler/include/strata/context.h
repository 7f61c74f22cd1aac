// Events that cross threads: Context and Span.

#ifndef STRATA_CONTEXT_H_
#define STRATA_CONTEXT_H_

#include <cstdint>

#include "strata/base.h"
#include "strata/internal/entry_points.h"
#include "strata/name.h"
#include "strata/op.h"

#ifndef STRATA_DISABLED

namespace strata {

// Refers to one execution of a scope or span, from any thread, also after it
// has ended.
//
//   pool.Run([context = strata::Context::Current()] {
//     const auto entered = context.Enter();
//     STRATA_SCOPE("task");  // An asynchronous child of the caller's scope.
//   });
//
// Lifetime: a plain value. The profiler remembers the 200,000 contexts last
//           made or used; using an older one is counted in the diagnostics.
// Failure:  one made while nothing records is empty, and does nothing.
class Context {
 public:
  // Leaves the context when destroyed, which must be on the same thread.
  class [[nodiscard]] Entered {
   public:
    Entered(const Entered&) = delete;
    Entered& operator=(const Entered&) = delete;
    ~Entered() {
      if (joined_) Leave();
    }

   private:
    friend class Context;
    explicit Entered(internal::Link link) noexcept {
      if (link.channel != 0) Join(link);
    }
    STRATA_API void Join(internal::Link link) noexcept;
    STRATA_API void Leave() noexcept;

    internal::Opened opened_ = 0;
    std::uint32_t previous_channel_ = 0;
    bool joined_ = false;
  };

  constexpr Context() noexcept = default;
  explicit constexpr Context(internal::Link link) noexcept : link_(link) {}

  // The innermost scope open on this thread.
  static Context Current() noexcept {
    return internal::AnyoneRecords(Detail::kSteps) ? Capture() : Context();
  }

  // Until the result is destroyed, this thread's scopes are children of the
  // context's scope, in its step and its profiler.
  Entered Enter() const noexcept { return Entered(link_); }

  // Adds a measurement to the context's scope. Never waits for the profiler,
  // so a driver's callback may call it.
  STRATA_API void Measure(Text name, Number<double> value,
                          Text unit = {}) const noexcept;

 private:
  STRATA_API static Context Capture() noexcept;

  internal::Link link_;
};

// An event that may overlap others, move, and end on another thread: a
// request, a coroutine, or a start and an end in separate functions. It is an
// asynchronous child of the scope open where it begins.
//
// Threads: one thread at a time may use a Span.
// Cost:    its arguments are evaluated even while nothing records.
class [[nodiscard]] Span {
 public:
  constexpr Span() noexcept = default;
  explicit Span(Text name, const Op& op = {},
                CallerLocation at = CallerLocation::Here()) noexcept {
    // Even unrecorded, its context carries the profiler.
    if (internal::AnyoneRecords(Detail::kSteps)) Begin(name, op, at, false);
  }
  // A span that is also one iteration, like STRATA_STEP.
  static Span Step(Text name, const Op& op = {},
                   CallerLocation at = CallerLocation::Here()) noexcept {
    Span span;
    if (internal::AnyoneRecords(Detail::kSteps)) span.Begin(name, op, at, true);
    return span;
  }

  Span(Span&& other) noexcept { Take(other); }
  Span& operator=(Span&& other) noexcept {
    if (this != &other) {
      End();
      Take(other);
    }
    return *this;
  }
  ~Span() { End(); }

  // Does nothing the second time.
  void End() noexcept {
    if (state_ != State::kEnded) Finish();
  }

  // For giving the span children and measurements. Still valid after End().
  Context context() const noexcept { return Context(link_); }

 private:
  enum class State : std::uint8_t { kEnded, kOpen, kOpenInStepRange };

  STRATA_API void Begin(Text name, const Op& op, const CallerLocation& at,
                        bool is_step) noexcept;
  STRATA_API void Finish() noexcept;
  void Take(Span& other) noexcept {
    link_ = other.link_;
    state_ = other.state_;
    other.state_ = State::kEnded;
  }

  internal::Link link_;
  State state_ = State::kEnded;
};

}  // namespace strata

#endif  // STRATA_DISABLED
#endif  // STRATA_CONTEXT_H_
