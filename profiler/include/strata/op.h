// Describes the operator that a scope or span runs.
//
//   STRATA_SCOPE(name, strata::Op{.type = "Conv2D",
//                                 .phase = strata::kForward,
//                                 .flops = 2 * n,
//                                 .inputs = {{{1, 3, 8, 8}, "f32"}},
//                                 .params = {{"stride", 2}}});
//
// Lifetime: an Op borrows its strings and lists until the scope has begun.

#ifndef STRATA_OP_H_
#define STRATA_OP_H_

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "strata/base.h"

namespace strata {

// NOLINTBEGIN(google-explicit-constructor): these types exist to convert.

// A number of any arithmetic type, or unknown. It takes what braces would
// refuse as narrowing.
template <typename Value>
class Number {
 public:
  constexpr Number() noexcept = default;
  template <typename From>
    requires requires(const From& from) { static_cast<Value>(from * 1); }
  constexpr Number(const From& from) noexcept
      : value_(static_cast<Value>(from)), known_(true) {}

  constexpr bool known() const noexcept { return known_; }
  constexpr Value value() const noexcept { return value_; }

 private:
  Value value_ = 0;
  bool known_ = false;
};

// A tensor's dimensions, copied from a braced list or a range of integers.
class Shape {
 public:
  // Further dimensions count in rank() and print as "...".
  static constexpr std::size_t kMaxRank = 8;

  constexpr Shape() noexcept = default;
  constexpr Shape(std::initializer_list<Number<std::int64_t>> sizes) noexcept {
    for (const auto size : sizes) Append(size.value());
  }
  template <typename Range>
    requires requires(const Range& range) { range.begin() != range.end(); }
  constexpr Shape(const Range& sizes) noexcept {
    for (const auto size : sizes) Append(static_cast<std::int64_t>(size));
  }

  constexpr void Append(std::int64_t size) noexcept {
    if (rank_ < kMaxRank) sizes_[rank_] = size;
    ++rank_;
  }
  constexpr std::size_t rank() const noexcept { return rank_; }
  constexpr const std::int64_t* sizes() const noexcept { return sizes_; }

 private:
  std::int64_t sizes_[kMaxRank] = {};
  std::size_t rank_ = 0;
};

struct Tensor {
  Shape shape = {};
  Text data_type = {};
  Text role = {};  // Such as "weights". Empty for a plain input or output.
};

// A free parameter of an operator: a key with a number or a string.
struct Param {
  enum class Type : std::uint8_t { kInteger, kReal, kText };

  template <typename Value>
  constexpr Param(Text name, const Value& value) noexcept : key(name) {
    if constexpr (requires { Text(value); }) {
      text = value;
    } else if constexpr (__is_enum(Value) || requires { value % 2; }) {
      type = Type::kInteger;
      integer = static_cast<std::int64_t>(value);
    } else {
      type = Type::kReal;
      real = static_cast<double>(value);
    }
  }

  Text key;
  Type type = Type::kText;
  std::int64_t integer = 0;
  double real = 0;
  Text text;
};

// Borrows the elements of a contiguous container.
template <typename T>
class List {
 public:
  constexpr List() noexcept = default;
  constexpr List(const T* data, std::size_t size) noexcept
      : data_(data), size_(size) {}
  template <typename Container>
    requires requires(const Container& all, const T*& data) {
      data = all.data();
    }
  constexpr List(const Container& all) noexcept
      : data_(all.data()), size_(all.size()) {}

  constexpr const T* begin() const noexcept { return data_; }
  constexpr const T* end() const noexcept { return data_ + size_; }
  constexpr std::size_t size() const noexcept { return size_; }

 private:
  const T* data_ = nullptr;
  std::size_t size_ = 0;
};

// NOLINTEND(google-explicit-constructor)

// Tensors and parameters whose number is known only at run time.
struct OpLists {
  List<Tensor> inputs = {};
  List<Tensor> outputs = {};
  List<Param> params = {};
};

// Every field is optional. The first four join the scope's name to tell one
// tree node from another; the rest may differ from call to call.
struct Op {
  Text type = {};
  Phase phase = kNoPhase;
  Text backend = {};
  Number<std::uint64_t> id = {};
  Number<double> flops = {};
  Number<double> bytes = {};  // Read plus written.
  std::initializer_list<Tensor> inputs = {};
  std::initializer_list<Tensor> outputs = {};
  std::initializer_list<Param> params = {};
  const OpLists* lists = nullptr;  // Appended to the three lists above.
};

}  // namespace strata

#endif  // STRATA_OP_H_
