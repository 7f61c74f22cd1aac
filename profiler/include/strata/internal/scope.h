// The objects that STRATA_SCOPE and its kin declare. Not for direct use.

#ifndef STRATA_INTERNAL_SCOPE_H_
#define STRATA_INTERNAL_SCOPE_H_

#include <cstddef>
#include <cstdint>

#include "strata/base.h"
#include "strata/instrument.h"
#include "strata/internal/arguments.h"
#include "strata/internal/call_site.h"
#include "strata/internal/entry_points.h"
#include "strata/internal/writer.h"
#include "strata/name.h"

namespace strata::internal::inline abi1 {

// Lets this header construct in place without <new>.
struct Place {
  void* address;
};

// Converts to any scope that records nothing.
struct Off {};

// A scope stays where the macro put it.
class Pinned {
 public:
  Pinned() = default;
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;
};

// NOLINTBEGIN(google-explicit-constructor): the macro's `?:` converts Off.

// The wall clock alone.
class PlainScope : Pinned {
 public:
  STRATA_INLINE PlainScope(Off /*off*/) noexcept : tag_(0) {}
  STRATA_INLINE explicit PlainScope(Tag tag) noexcept : tag_(tag) {}
  STRATA_INLINE ~PlainScope() {
    if (tag_ != 0 && !TryAppendTimed<false>(*current_writer, tag_)) {
      EndSlowly(tag_);
    }
  }

 private:
  Tag tag_;
};

// A step, or a scope with a sampled clock.
template <bool kSampled>
class RichScope : Pinned {
 public:
  STRATA_INLINE RichScope(Off /*off*/) noexcept : opened_(0) {}
  STRATA_INLINE explicit RichScope(Opened opened) noexcept : opened_(opened) {}
  STRATA_INLINE ~RichScope() {
    if (opened_ == 0) return;
    constexpr Opened kUsual = kSampled ? kUntimedBit : 0;
    const bool ended =
        __builtin_expect((opened_ & (kUndoBits | kUsual)) == kUsual, 1) &&
        (kSampled ? TryAppendUntimed<false>(*current_writer, opened_)
                  : TryAppendTimed<false>(*current_writer, opened_));
    if (!ended) Close(opened_);
  }

 private:
  Opened opened_;
};

// Also instruments, which exist only while the scope is recorded.
template <typename... Arguments>
class InstrumentedScope : Pinned {
 public:
  InstrumentedScope(Off /*off*/) noexcept {}
  InstrumentedScope(Tag tag, Settings settings, std::uint32_t traits,
                    Arguments&&... arguments) {
    new (Place{&held_})
        Held{Slots<Arguments...>(static_cast<Arguments&&>(arguments)...)};
    live_ = true;
    held_.slots.Start();
    opened_ = Open(tag, settings.op, settings.sample_period,
                   traits | kHasInstruments);
  }
  STRATA_INLINE ~InstrumentedScope() {
    if (live_) Finish();
  }

 private:
  struct Held {
    static void* operator new(std::size_t /*size*/, Place place) {
      return place.address;
    }
    static void operator delete(void* /*address*/, Place /*place*/) {}
    Slots<Arguments...> slots;
  };

  void Finish() noexcept {
    Close(opened_);
    held_.slots.Stop();
    if (const Tag tag = opened_ & ~kUndoBits; tag != 0) {
      Measurements measurements(tag);
      held_.slots.Report(measurements);
      Release(tag);
    }
    held_.~Held();
  }

  union {
    Held held_;  // NOLINT(readability-identifier-naming): it is private.
  };
  Opened opened_ = 0;
  bool live_ = false;
};

// NOLINTEND(google-explicit-constructor)

// The tag of a scope without an Op. Zero for a literal not seen before.
template <Detail kDetail, bool kLiteral, typename NameType>
STRATA_INLINE Tag QuickTag(const CallSite& site,
                           const NameType& name) noexcept {
  if constexpr (kLiteral) {
    return site.LiteralTag();
  } else if constexpr (Is<NameType, Name>) {
    return name.tag(kDetail);
  } else {
    return InternName(site.Location(), name) | DetailBit(kDetail);
  }
}

template <Detail kDetail, bool kLiteral, typename NameType,
          typename... Arguments>
STRATA_INLINE auto MakeScope(const CallSite& site, const NameType& name,
                             Arguments&&... arguments) {
  static_assert(
      requires { Text(name); },
      "A scope's first argument is its name: a string or a strata::Name.");
  static_assert((CheckArgument<Arguments>() && ...));
  static_assert((0 + ... + int{Clock<Arguments>}) <= 1,
                "A scope takes one clock at most.");
  static_assert((0 + ... + int{Is<Arguments, Op>}) <= 1,
                "A scope takes one strata::Op at most.");
  constexpr bool kHasOp = (Is<Arguments, Op> || ...);
  constexpr bool kSampled = (Is<Arguments, SampledClock> || ...);
  constexpr bool kStep = kDetail == Detail::kSteps;
  constexpr std::uint32_t kTraits = kStep ? kIsStep : 0;

  Settings settings;
  (settings.Take(arguments), ...);
  const auto quick_tag = [&]() __attribute__((always_inline)) {
    if constexpr (kHasOp) {
      return InternOp(site.Location(), name, *settings.op) | DetailBit(kDetail);
    } else {
      return QuickTag<kDetail, kLiteral>(site, name);
    }
  };
  const auto known = [&](Tag tag) __attribute__((always_inline)) {
    return kLiteral && __builtin_expect(tag == 0, 0)
               ? site.LearnLiteral<kDetail>(name)
               : tag;
  };

  if constexpr ((Instrument<Arguments> || ...)) {
    using Scope = InstrumentedScope<Arguments...>;
    if (!ThreadRecords(kDetail)) return Scope(Off{});
    return Scope(known(quick_tag()), settings, kTraits,
                 static_cast<Arguments&&>(arguments)...);
  } else if constexpr (kHasOp && (kSampled || kStep)) {
    return RichScope<kSampled>(
        Open(quick_tag(), settings.op, settings.sample_period, kTraits));
  } else if constexpr (kSampled) {
    const Tag tag = quick_tag();
    if (!kStep && TryBeginUntimed(tag, settings.sample_period)) {
      // Spares the destructor its test.
      if ((tag & kUndoBits) != 0) __builtin_unreachable();
      return RichScope<true>(tag | kUntimedBit);
    }
    return RichScope<true>(OpenSampled(known(tag), settings.sample_period));
  } else if constexpr (kHasOp) {
    return PlainScope(BeginOp(site.Location(), name, *settings.op, kDetail));
  } else if constexpr (kStep) {
    return RichScope<false>(OpenStep(known(quick_tag())));
  } else {
    const Tag tag = quick_tag();
    if (TryBegin(tag)) return PlainScope(tag);
    return PlainScope(BeginSlowly(known(tag)));
  }
}

}  // namespace strata::internal::inline abi1

#endif  // STRATA_INTERNAL_SCOPE_H_
