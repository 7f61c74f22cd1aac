#include "profiler/symbols/variant_encoding.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "profiler/symbols/text_hash.h"
#include "strata/base.h"
#include "strata/label.h"
#include "strata/op.h"

namespace strata {
namespace internal {
namespace {

// An item is a head word, its numbers, and two strings padded to whole words.
enum class Item : uint8_t { kInput, kOutput, kInteger, kReal, kText };

struct Head {
  Item item;
  uint8_t number_count;
  uint16_t rank;
  uint16_t first_size;
  uint16_t second_size;
};
static_assert(sizeof(Head) == sizeof(uint64_t));

constexpr size_t WordsFor(size_t bytes) { return (bytes + 7) / 8; }

// The 1 to 7 bytes at `data`, zero-padded, without reading past them.
uint64_t LoadPartialWord(const char* data, size_t size) {
  static_assert(std::endian::native == std::endian::little);
  if (size >= 4) {
    return LoadBytes<uint32_t>(data) | LoadBytes<uint32_t>(data + size - 4)
                                           << (8 * (size - 4));
  }
  return LoadBytes<uint8_t>(data) |
         LoadBytes<uint8_t>(data + size / 2) << (8 * (size / 2)) |
         LoadBytes<uint8_t>(data + size - 1) << (8 * (size - 1));
}

class Encoder {
 public:
  Encoder(uint64_t* begin, uint64_t* limit) : cursor_(begin), limit_(limit) {}

  template <typename Tensors>
  void PutTensors(Item item, const Tensors& tensors) {
    for (const Tensor& tensor : tensors) {
      const size_t rank = tensor.shape.rank();
      Put(item, rank, {tensor.shape.sizes(), std::min(rank, Shape::kMaxRank)},
          tensor.data_type, tensor.role);
    }
  }

  template <typename Params>
  void PutParams(const Params& params) {
    for (const Param& param : params) {
      if (param.type == Param::Type::kText) {
        Put(Item::kText, 0, {}, param.key, param.text);
        continue;
      }
      const bool real = param.type == Param::Type::kReal;
      const int64_t bits =
          real ? std::bit_cast<int64_t>(param.real) : param.integer;
      Put(real ? Item::kReal : Item::kInteger, 0, {&bits, 1}, param.key, {});
    }
  }

  const uint64_t* end() const { return overflowed_ ? nullptr : cursor_; }

 private:
  STRATA_INLINE void Put(Item item, size_t rank, List<int64_t> numbers,
                         Text first, Text second) {
    const size_t words =
        1 + numbers.size() + WordsFor(first.size()) + WordsFor(second.size());
    if (words > static_cast<size_t>(limit_ - cursor_)) {
      overflowed_ = true;
      return;
    }
    *cursor_++ = std::bit_cast<uint64_t>(
        Head{item, static_cast<uint8_t>(numbers.size()),
             static_cast<uint16_t>(rank), static_cast<uint16_t>(first.size()),
             static_cast<uint16_t>(second.size())});
    for (const int64_t number : numbers) {
      *cursor_++ = static_cast<uint64_t>(number);
    }
    PutText(first);
    PutText(second);
  }

  STRATA_INLINE void PutText(Text text) {
    size_t at = 0;
    for (; at + 8 <= text.size(); at += 8) {
      *cursor_++ = LoadBytes<uint64_t>(text.data() + at);
    }
    if (at < text.size()) {
      *cursor_++ = LoadPartialWord(text.data() + at, text.size() - at);
    }
  }

  uint64_t* cursor_;
  uint64_t* limit_;
  bool overflowed_ = false;
};

// The shortest text that reads back as the same number, or the same float.
std::string RealToString(double real) {
  std::array<char, 32> text = {};
  char* const last = text.data() + text.size();
  const auto narrow = static_cast<float>(real);
  return {text.data(), narrow == real
                           ? std::to_chars(text.data(), last, narrow).ptr
                           : std::to_chars(text.data(), last, real).ptr};
}

std::string TensorsToString(const std::vector<TensorInfo>& tensors) {
  return absl::StrJoin(
      tensors, ", ", [](std::string* out, const TensorInfo& tensor) {
        absl::StrAppend(out, tensor.role, tensor.role.empty() ? "" : " ",
                        tensor.data_type, "[", absl::StrJoin(tensor.shape, ","),
                        tensor.rank > tensor.shape.size() ? ",...]" : "]");
      });
}

}  // namespace

// NOLINTNEXTLINE(*-member-init): only the words up to `end_` are read.
EncodedVariant::EncodedVariant(const Op& op) noexcept {
  Encoder encoder(words_.data(), words_.data() + words_.size());
  encoder.PutTensors(Item::kInput, op.inputs);
  if (op.lists != nullptr) encoder.PutTensors(Item::kInput, op.lists->inputs);
  encoder.PutTensors(Item::kOutput, op.outputs);
  if (op.lists != nullptr) encoder.PutTensors(Item::kOutput, op.lists->outputs);
  encoder.PutParams(op.params);
  if (op.lists != nullptr) encoder.PutParams(op.lists->params);
  end_ = encoder.end();
}

std::optional<std::string_view> EncodedVariant::bytes() const {
  if (end_ == nullptr) return std::nullopt;
  return std::string_view(reinterpret_cast<const char*>(words_.data()),
                          reinterpret_cast<const char*>(end_));
}

OpVariant DecodeVariant(std::string_view encoded) {
  const auto take = [&encoded](size_t size) {
    const std::string_view taken = encoded.substr(0, size);
    encoded.remove_prefix(std::min(encoded.size(), WordsFor(size) * 8));
    return taken;
  };
  const auto take_word = [&take] {
    return LoadBytes<uint64_t>(&take(8).front());
  };
  OpVariant variant;
  while (encoded.size() >= sizeof(Head)) {
    const auto head = std::bit_cast<Head>(take_word());
    std::vector<int64_t> numbers;
    while (numbers.size() < head.number_count && encoded.size() >= 8) {
      numbers.push_back(static_cast<int64_t>(take_word()));
    }
    std::string first(take(head.first_size));
    std::string second(take(head.second_size));
    if (head.item == Item::kInput || head.item == Item::kOutput) {
      (head.item == Item::kInput ? variant.inputs : variant.outputs)
          .push_back({std::move(numbers), head.rank, std::move(first),
                      std::move(second)});
      continue;
    }
    if (!numbers.empty()) {
      second = head.item == Item::kReal
                   ? RealToString(std::bit_cast<double>(numbers[0]))
                   : absl::StrCat(numbers[0]);
    }
    variant.params.emplace_back(std::move(first), std::move(second));
  }
  return variant;
}

}  // namespace internal

std::string ToString(const OpVariant& variant) {
  std::vector<std::string> parts;
  if (!variant.inputs.empty()) {
    parts.push_back(internal::TensorsToString(variant.inputs));
  }
  if (!variant.outputs.empty()) {
    parts.push_back("-> " + internal::TensorsToString(variant.outputs));
  }
  for (const auto& [key, value] : variant.params) {
    parts.push_back(absl::StrCat(key, "=", value));
  }
  return absl::StrJoin(parts, " ");
}

}  // namespace strata
