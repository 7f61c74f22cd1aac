// Everything that instrumented code needs.
//
//   void Conv::Forward(const Tensor& x) {
//     STRATA_SCOPE(name_, strata::Op{.type = "Conv2D", .flops = Flops(x)});
//     ...
//   }
//
// Threads: a scope ends on the thread that began it; a Span need not.
// Cost:    while nothing records, one load and one branch, and no argument is
//          evaluated. With STRATA_DISABLED defined, no code and no library.
// Failure: never throws. Whatever is lost is counted in the diagnostics.

#ifndef STRATA_STRATA_H_
#define STRATA_STRATA_H_

// IWYU pragma: begin_exports
#include "strata/base.h"
#include "strata/context.h"
#include "strata/instrument.h"
#include "strata/name.h"
#include "strata/op.h"
// IWYU pragma: end_exports

// STRATA_SCOPE(name, arguments...) records the rest of the enclosing block.
// `name` is a literal, any string or a strata::Name. The arguments, in any
// order, are at most one Op, at most one clock, and instruments.
#define STRATA_SCOPE(...) \
  STRATA_INTERNAL_SCOPE(__COUNTER__, ::strata::Detail::kLayers, __VA_ARGS__)

// The same for fine-grained work, which Detail::kLayers silences.
#define STRATA_OP_SCOPE(...) \
  STRATA_INTERNAL_SCOPE(__COUNTER__, ::strata::Detail::kOperators, __VA_ARGS__)

// A scope that is also one iteration. Steps are numbered from 1, per name.
#define STRATA_STEP(...) \
  STRATA_INTERNAL_SCOPE(__COUNTER__, ::strata::Detail::kSteps, __VA_ARGS__)

#ifdef STRATA_DISABLED

#define STRATA_MARK(...) \
  static_cast<void>(false ? ::strata::disabled::Ignore(__VA_ARGS__) : 0)
#define STRATA_COUNTER(...) STRATA_MARK(__VA_ARGS__)
#define STRATA_INTERNAL_SCOPE(id, detail, ...) STRATA_MARK(__VA_ARGS__)

#else  // STRATA_DISABLED

#include "strata/internal/call_site.h"
#include "strata/internal/entry_points.h"
#include "strata/internal/scope.h"

// STRATA_MARK(name) records an instant under the open scope.
#define STRATA_MARK(...)                                                \
  (::strata::internal::AnyoneRecords(::strata::Detail::kLayers)         \
       ? ::strata::internal::Mark(                                      \
             STRATA_INTERNAL_SITE(__COUNTER__).Location(), __VA_ARGS__) \
       : void())

// STRATA_COUNTER(name, value) or (name, value, unit) records the present value
// of something that belongs to no scope, such as the length of a queue.
#define STRATA_COUNTER(...)                                     \
  (::strata::internal::AnyoneRecords(::strata::Detail::kLayers) \
       ? ::strata::internal::Count(__VA_ARGS__)                 \
       : void())

#define STRATA_INTERNAL_SITE(id)                                              \
  (::strata::internal::CallSite{::strata::internal::site_cache<id, __LINE__>, \
                                __FILE__, __func__, __LINE__})

// The extra level expands `id`, and macros that stand for literals.
#define STRATA_INTERNAL_SCOPE(id, detail, ...) \
  STRATA_INTERNAL_DECLARE(id, detail, __VA_ARGS__)

#define STRATA_INTERNAL_DECLARE(id, detail, ...)                              \
  auto strata_scope_##id =                                                    \
      ::strata::internal::AnyoneRecords(detail)                               \
          ? ::strata::internal::MakeScope<                                    \
                detail, ::strata::internal::StartsWithLiteral(#__VA_ARGS__)>( \
                STRATA_INTERNAL_SITE(id), __VA_ARGS__)                        \
          : ::strata::internal::Off()

namespace strata {

// Names the calling thread in reports, whether or not anything records yet.
// Without it a thread has the name that the system gives it.
STRATA_API void SetThreadName(Text name) noexcept;

// The rest act on the calling thread's profiler: the one it is bound to, or
// else the global one.

// See Profiler::SetEnabled() and Profiler::SetDetail().
STRATA_API void SetEnabled(bool enabled) noexcept;
STRATA_API void SetDetail(Detail detail) noexcept;

// Whether a scope of this detail would be recorded here and now.
inline bool IsRecording(Detail detail = Detail::kLayers) noexcept {
  return internal::AnyoneRecords(detail) && internal::ThreadRecords(detail);
}

// Whether Options::instruments (`instruments=` in STRATA) lists `name`.
//
//   strata::When(strata::IsChosen("cpu"), strata::ThreadCpuTime{})
STRATA_API bool IsChosen(Text name) noexcept;

}  // namespace strata

#endif  // STRATA_DISABLED
#endif  // STRATA_STRATA_H_
