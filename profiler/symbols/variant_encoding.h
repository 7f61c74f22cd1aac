// An Op's tensors and parameters as bytes, which is the form that is interned.

#ifndef STRATA_PROFILER_SYMBOLS_VARIANT_ENCODING_H_
#define STRATA_PROFILER_SYMBOLS_VARIANT_ENCODING_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "strata/base.h"
#include "strata/label.h"
#include "strata/op.h"

namespace strata::internal {

inline bool HasVariant(const Op& op) {
  return (op.inputs.size() | op.outputs.size() | op.params.size()) != 0 ||
         op.lists != nullptr;
}

// Encodes on the stack, in whole words.
class EncodedVariant {
 public:
  static constexpr size_t kMaxBytes = 4096;

  explicit EncodedVariant(const Op& op) noexcept;

  // Nothing if the Op needs more than kMaxBytes.
  std::optional<std::string_view> bytes() const;

 private:
  std::array<uint64_t, kMaxBytes / sizeof(uint64_t)> words_;
  const uint64_t* end_;  // Null after an overflow.
};

// Takes any bytes, and gives what can be read of them.
OpVariant DecodeVariant(std::string_view encoded);

}  // namespace strata::internal

#endif  // STRATA_PROFILER_SYMBOLS_VARIANT_ENCODING_H_
