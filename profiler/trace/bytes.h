// The numbers and strings of a trace: LEB128 varints, zigzag where signed.

#ifndef STRATA_PROFILER_TRACE_BYTES_H_
#define STRATA_PROFILER_TRACE_BYTES_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "strata/base.h"

namespace strata::internal {

inline constexpr size_t kMaxVarintBytes = 10;

// Requires room. Returns the end.
STRATA_INLINE uint8_t* PutVarint(uint8_t* at, uint64_t value) {
  for (; value >= 0x80; value >>= 7) *at++ = static_cast<uint8_t>(value | 0x80);
  *at++ = static_cast<uint8_t>(value);
  return at;
}

// Reads at most kMaxVarintBytes, which the caller must have.
STRATA_INLINE uint64_t TakeVarint(const uint8_t*& at) {
  uint64_t value = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const uint8_t byte = *at++;
    value |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) break;
  }
  return value;
}

constexpr uint64_t Zigzag(uint64_t value) {
  return value << 1 ^ -(value >> 63);
}
constexpr uint64_t Unzigzag(uint64_t code) { return code >> 1 ^ -(code & 1); }

// A type with `Fields(visitor)` is written as the fields that it passes.
template <typename T, typename Visitor>
concept HasFields = requires(T& value, Visitor& visit) { value.Fields(visit); };

// Appends values to a string.
class ByteWriter {
 public:
  explicit ByteWriter(std::string& out) : out_(out) {}

  template <typename... Values>
  void operator()(const Values&... values) {
    (Put(values), ...);
  }

 private:
  template <std::integral Integer>
  void Put(Integer value) {
    const auto bits = static_cast<uint64_t>(value);
    uint8_t bytes[kMaxVarintBytes];
    uint8_t* end =
        PutVarint(bytes, std::signed_integral<Integer> ? Zigzag(bits) : bits);
    out_.append(reinterpret_cast<const char*>(bytes),
                static_cast<size_t>(end - bytes));
  }
  void Put(std::string_view text) {
    Put(text.size());
    out_.append(text);
  }
  template <typename T>
  void Put(const std::vector<T>& list) {
    Put(list.size());
    for (const T& item : list) Put(item);
  }
  template <HasFields<ByteWriter> T>
  void Put(T value) {
    value.Fields(*this);
  }

  std::string& out_;
};

// Reads what a ByteWriter wrote. Past the end, values are zero and ok() false.
// Strings point into the input.
class ByteReader {
 public:
  explicit ByteReader(std::string_view in) : in_(in) {}

  template <typename... Values>
  void operator()(Values&... values) {
    (Take(values), ...);
  }

  bool ok() const { return ok_; }
  bool empty() const { return in_.empty(); }

 private:
  std::string_view TakeBytes(size_t count) {
    ok_ = ok_ && count <= in_.size();
    const std::string_view bytes = in_.substr(0, ok_ ? count : 0);
    in_.remove_prefix(ok_ ? count : in_.size());
    return bytes;
  }
  template <std::integral Integer>
  void Take(Integer& value) {
    uint8_t bytes[kMaxVarintBytes] = {};
    in_.copy(reinterpret_cast<char*>(bytes), sizeof bytes);
    const uint8_t* end = bytes;
    const uint64_t bits = TakeVarint(end);
    TakeBytes(static_cast<size_t>(end - bytes));
    value = static_cast<Integer>(std::signed_integral<Integer> ? Unzigzag(bits)
                                                               : bits);
  }
  void Take(std::string_view& text) {
    size_t size = 0;
    Take(size);
    text = TakeBytes(size);
  }
  template <typename T>
  void Take(std::vector<T>& list) {
    size_t size = 0;
    Take(size);
    ok_ = ok_ && size <= kMaxListSize;
    while (ok_ && list.size() < size) Take(list.emplace_back());
  }
  template <HasFields<ByteReader> T>
  void Take(T& value) {
    value.Fields(*this);
  }

  static constexpr size_t kMaxListSize = 1 << 16;

  std::string_view in_;
  bool ok_ = true;
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_TRACE_BYTES_H_
