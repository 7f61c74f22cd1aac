// Sorts a scope's arguments into name, Op, clock and instruments, at compile
// time. Not for direct use.

#ifndef STRATA_INTERNAL_ARGUMENTS_H_
#define STRATA_INTERNAL_ARGUMENTS_H_

#include <cstdint>

#include "strata/base.h"
#include "strata/instrument.h"
#include "strata/internal/entry_points.h"
#include "strata/op.h"

namespace strata::internal::inline abi1 {

// Whether the source text of an argument list starts with an argument made of
// string literals alone. The type cannot tell: a char array that changes from
// call to call has the same one.
consteval bool StartsWithLiteral(const char* source) {
  if (*source != '"') return false;
  while (*source == '"') {
    for (++source; *source != '"'; ++source) {
      if (*source == '\\') ++source;
    }
    for (++source; *source == ' ';) ++source;
  }
  return *source == '\0' || *source == ',';
}

template <typename Argument, typename T>
concept Is = __is_same(const Argument&, const T&) || __is_same(Argument, T&);

template <typename T>
concept Clock = Is<T, WallClock> || Is<T, SampledClock>;

// Fails the build, naming the fault, unless T may follow a scope's name.
template <typename T>
consteval bool CheckArgument() {
  if constexpr (!Clock<T> && !Is<T, Op>) {
    static_assert(
        requires(T& instrument) { instrument.Start(); },
        "Not a strata::Instrument: it needs a public `void Start()`.");
    static_assert(
        requires(T& instrument) { instrument.Stop(); },
        "Not a strata::Instrument: it needs a public `void Stop()`.");
    static_assert(
        requires(T& instrument, Measurements& out) { instrument.Report(out); },
        "Not a strata::Instrument: it needs a public "
        "`void Report(strata::Measurements&)`.");
    static_assert(__is_constructible(T, T&&),
                  "This instrument cannot be moved into the scope: declare it "
                  "as a variable and pass that.");
  }
  return true;
}

// What the arguments that are not instruments say.
struct Settings {
  template <typename T>
  STRATA_INLINE void Take(const T& argument) noexcept {
    if constexpr (Is<T, Op>) op = &argument;
    if constexpr (Is<T, SampledClock>) sample_period = argument.period.value();
  }

  const Op* op = nullptr;
  std::uint32_t sample_period = 0;
};

// Holds one argument if it is an instrument, and keeps its exceptions from the
// host. T is a reference for an argument that was a variable.
template <typename T>
class Slot {
 public:
  explicit Slot(T&& /*argument*/) noexcept {}
  void Start() noexcept {}
  void Stop() noexcept {}
  void Report(Measurements& /*out*/) noexcept {}
};

template <Instrument T>
class Slot<T> {
 public:
  explicit Slot(T&& instrument) : instrument_(static_cast<T&&>(instrument)) {}
  void Start() noexcept {
    Run([this] { instrument_.Start(); });
  }
  void Stop() noexcept {
    Run([this] { instrument_.Stop(); });
  }
  void Report(Measurements& out) noexcept {
    Run([this, &out] { instrument_.Report(out); });
  }

 private:
  template <typename Call>
  void Run(const Call& call) noexcept {
    if (failed_) return;
#ifdef __cpp_exceptions
    try {
      call();
    } catch (...) {
      failed_ = true;
      CountInstrumentFailure();
    }
#else
    call();
#endif
  }

  T instrument_;
  bool failed_ = false;
};

template <typename... Arguments>
class Slots {
 public:
  void Start() noexcept {}
  void Stop() noexcept {}
  void Report(Measurements& /*out*/) noexcept {}
};

template <typename First, typename... Rest>
class Slots<First, Rest...> {
 public:
  explicit Slots(First&& first, Rest&&... rest)
      : first_(static_cast<First&&>(first)),
        rest_(static_cast<Rest&&>(rest)...) {}
  void Start() noexcept {
    first_.Start();
    rest_.Start();
  }
  void Stop() noexcept {
    rest_.Stop();
    first_.Stop();
  }
  void Report(Measurements& out) noexcept {
    first_.Report(out);
    rest_.Report(out);
  }

 private:
  Slot<First> first_;
  Slots<Rest...> rest_;
};

}  // namespace strata::internal::inline abi1

#endif  // STRATA_INTERNAL_ARGUMENTS_H_
