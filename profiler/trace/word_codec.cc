#include "profiler/trace/word_codec.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "profiler/recorder/record.h"
#include "profiler/symbols/text_hash.h"
#include "profiler/trace/block.h"
#include "profiler/trace/bytes.h"
#include "profiler/trace/symbol_codec.h"
#include "strata/base.h"
#include "strata/internal/writer.h"

namespace strata::internal {
namespace {

// With a dictionary this small, a code is one byte and not two.
constexpr size_t kMaxNarrowDictionary = 128;
// Zeros after a column, so that bounds need checking only once a record.
constexpr size_t kPadding = kMaxVarintBytes * (kMaxBodyWords + 1);

// Durations straddle one and two bytes at random, so neither of these branches
// on which it is.
STRATA_INLINE uint8_t* PutDuration(uint8_t* at, uint32_t ticks) {
  if (ticks >= 1 << 14) [[unlikely]]
    return PutVarint(at, ticks);
  const uint32_t wide = ticks >= 0x80 ? 1 : 0;
  at[0] = static_cast<uint8_t>(ticks | wide << 7);
  at[1] = static_cast<uint8_t>(ticks >> 7);
  return at + 1 + wide;
}

STRATA_INLINE uint32_t TakeDuration(const uint8_t*& at) {
  const uint32_t first = at[0];
  const uint32_t wide = first >> 7;
  const uint32_t second = at[1] & -wide;
  if (second >= 0x80) [[unlikely]]
    return LowHalf(TakeVarint(at));
  at += 1 + wide;
  return (first & 0x7f) | second << 7;
}

// A record's tick as it is stored in its body. The low half, if it is not zero,
// goes with the other ticks.
Word TickRemainder(Word tick) {
  return Word{HighHalf(tick)} << 1 | (LowHalf(tick) != 0 ? 1 : 0);
}

void Assign(std::string& column, const void* begin, const void* end) {
  column.assign(static_cast<const char*>(begin), static_cast<const char*>(end));
}

// Pads the column, and gives its bytes without the padding.
std::span<const uint8_t> Padded(std::string& column) {
  const size_t size = column.size();
  column.append(kPadding, '\0');
  return {reinterpret_cast<const uint8_t*>(column.data()), size};
}

Word MapHeader(RecordHeader header, const SymbolMap& symbols) {
  const RecordLayout layout = LayoutOf(header.kind);
  if (header.body_words != layout.body_words) return 0;
  if (header.kind == ScopeBegin::kKind) {
    header.value = symbols.Tag(header.value);
  } else if (layout.value_is_site) {
    header.value = symbols.Site(header.value);
  }
  return header.ToWord();
}

void MapBody(const RecordLayout& layout, const SymbolMap& symbols, Word* body) {
  if (layout.traits_word >= 0) {
    Word& traits = body[layout.traits_word];
    traits = Word{symbols.Variant(HighHalf(traits))} << 32 | LowHalf(traits);
  }
  if (layout.metric_word >= 0) {
    body[layout.metric_word] = symbols.Site(LowHalf(body[layout.metric_word]));
  }
}

}  // namespace

// Large enough for any block. Only what is used becomes resident.
struct WordEncoder::Buffers {
  static constexpr size_t kSlots = 1 << 15;

  // Where each key may be in the dictionary. Keys that collide get in twice.
  std::array<uint16_t, kSlots> index_by_slot = {};
  std::array<Word, kMaxBlockWords> dictionary;
  std::array<uint16_t, kMaxBlockWords> codes;
  std::array<uint8_t, kMaxBlockWords * 5> leaves;
  std::array<uint8_t, kMaxBlockWords * 5> gaps;
  std::array<uint8_t, kMaxBlockWords * kMaxVarintBytes> bodies;
};

WordEncoder::WordEncoder()
    : buffers_(new Buffers),
      codes_(buffers_->codes.data()),
      leaves_(buffers_->leaves.data()),
      gaps_(buffers_->gaps.data()),
      bodies_(buffers_->bodies.data()) {}

WordEncoder::~WordEncoder() = default;

uint32_t WordEncoder::IndexOf(Word key, size_t slot) {
  uint16_t& index = buffers_->index_by_slot[slot % Buffers::kSlots];
  if (index >= dictionary_size_ || buffers_->dictionary[index] != key)
      [[unlikely]] {
    index = static_cast<uint16_t>(dictionary_size_++);
    buffers_->dictionary[index] = key;
  }
  return index;
}

size_t WordEncoder::Add(std::span<const Word> words) {
  const Word* word = words.data();
  const Word* const end = word + words.size();
  while (word < end) {
    // Copies, since a store through a byte pointer could change any member.
    uint16_t* codes = codes_;
    uint8_t* leaves = leaves_;
    uint8_t* gaps = gaps_;
    uint32_t last_low = last_low_;
    bool after_begin = after_begin_;
    for (; word < end; ++word) {
      const Word current = *word;
      const bool is_end = IsEnd(current);
      const uint32_t tag = is_end ? -HighHalf(current) : HighHalf(current);
      if (tag < HighHalf(DetailBit(Detail::kSteps))) [[unlikely]]
        break;
      const bool untimed = (tag & HighHalf(kUntimedBit)) != 0;
      const size_t slot = tag + (untimed ? Buffers::kSlots / 2 : 0);
      *codes++ = static_cast<uint16_t>(2 * IndexOf(Word{tag} << 32, slot) +
                                       (is_end ? 1 : 0));
      if (untimed) continue;
      const uint32_t ticks =
          LowHalf(current) - std::exchange(last_low, LowHalf(current));
      if (is_end && after_begin) {
        leaves = PutDuration(leaves, ticks);
      } else {
        gaps = PutVarint(gaps, ticks);
      }
      after_begin = !is_end;
    }
    codes_ = codes;
    leaves_ = leaves;
    gaps_ = gaps;
    last_low_ = last_low;
    after_begin_ = after_begin;
    if (word == end || !AddRecord({word, end})) break;
    word += 1 + RecordHeader::From(*word).body_words;
  }
  const auto taken = static_cast<size_t>(word - words.data());
  word_count_ += taken;
  return taken;
}

bool WordEncoder::AddRecord(std::span<const Word> words) {
  const RecordHeader header = RecordHeader::From(words[0]);
  const RecordLayout layout = LayoutOf(header.kind);
  if (header.ToWord() != words[0] || header.body_words != layout.body_words ||
      header.body_words >= words.size()) {
    return false;
  }
  const uint32_t index =
      IndexOf(words[0], words[0] * 0x9e3779b97f4a7c15U >> 40);
  *codes_++ = static_cast<uint16_t>(2 * index);
  if (index >= last_bodies_.size()) last_bodies_.resize(index + 1);
  for (size_t i = 0; i < header.body_words; ++i) {
    Word value = words[1 + i];
    if (i == 0 && layout.starts_with_tick) {
      if (const uint32_t low = LowHalf(value); low != 0) {
        gaps_ = PutVarint(gaps_, low - std::exchange(last_low_, low));
      }
      value = TickRemainder(value);
    }
    bodies_ = PutVarint(
        bodies_, Zigzag(value - std::exchange(last_bodies_[index][i], value)));
  }
  after_begin_ = header.kind == ScopeBegin::kKind;
  return true;
}

void WordEncoder::Finish(Columns& columns) {
  Buffers& buffers = *buffers_;
  columns.records.clear();
  ByteWriter write(columns.records);
  write(dictionary_size_);
  for (const Word key : std::span(buffers.dictionary).first(dictionary_size_)) {
    write(HighHalf(key), LowHalf(key));
  }
  columns.records.append(reinterpret_cast<const char*>(buffers.bodies.data()),
                         static_cast<size_t>(bodies_ - buffers.bodies.data()));
  if (dictionary_size_ <= kMaxNarrowDictionary) {
    columns.codes.resize(static_cast<size_t>(codes_ - buffers.codes.data()));
    std::copy(buffers.codes.data(), codes_, columns.codes.data());
  } else {
    Assign(columns.codes, buffers.codes.data(), codes_);
  }
  Assign(columns.leaves, buffers.leaves.data(), leaves_);
  Assign(columns.gaps, buffers.gaps.data(), gaps_);

  last_bodies_.clear();
  word_count_ = 0;
  dictionary_size_ = 0;
  codes_ = buffers.codes.data();
  leaves_ = buffers.leaves.data();
  gaps_ = buffers.gaps.data();
  bodies_ = buffers.bodies.data();
  last_low_ = 0;
  after_begin_ = false;
}

bool WordDecoder::Decode(Columns& columns, const SymbolMap& symbols,
                         std::vector<Word>& words) {
  const std::span<const uint8_t> records = Padded(columns.records);
  const uint8_t* at = records.data();
  if (!ReadDictionary(at, at + records.size(), symbols)) return false;
  return by_code_.size() <= 2 * kMaxNarrowDictionary
             ? DecodeCodes<uint8_t>(columns, at, symbols, words)
             : DecodeCodes<uint16_t>(columns, at, symbols, words);
}

bool WordDecoder::ReadDictionary(const uint8_t*& at, const uint8_t* end,
                                 const SymbolMap& symbols) {
  const uint64_t size = TakeVarint(at);
  if (size > kMaxBlockWords) return false;
  by_code_.assign(2 * size, 0);
  for (size_t index = 0; index < size; ++index) {
    if (at >= end) return false;
    const uint32_t high = LowHalf(TakeVarint(at));
    const Word key = Word{high} << 32 | LowHalf(TakeVarint(at));
    if (key == kContextTag) {
      by_code_[2 * index + 1] = -kContextTag;
    } else if (IsBegin(key)) {
      by_code_[2 * index] = Word{symbols.Tag(high)} << 32;
      by_code_[2 * index + 1] = -by_code_[2 * index];
    } else {
      by_code_[2 * index] = MapHeader(RecordHeader::From(key), symbols);
    }
  }
  return true;
}

template <typename Code>
bool WordDecoder::DecodeCodes(Columns& columns, const uint8_t* bodies,
                              const SymbolMap& symbols,
                              std::vector<Word>& words) {
  const auto* const bodies_end =
      reinterpret_cast<const uint8_t*>(std::to_address(columns.records.end())) -
      kPadding;
  const std::span<const uint8_t> all_leaves = Padded(columns.leaves);
  const std::span<const uint8_t> all_gaps = Padded(columns.gaps);
  const uint8_t* leaves = all_leaves.data();
  const uint8_t* gaps = all_gaps.data();
  const uint8_t* const leaves_end = leaves + all_leaves.size();
  const uint8_t* const gaps_end = gaps + all_gaps.size();
  const char* code_at = columns.codes.data();
  size_t codes_left = columns.codes.size() / sizeof(Code);
  if (codes_left > kMaxBlockWords) return false;
  // What the codes leave of a block is room for bodies.
  size_t room = kMaxBlockWords - codes_left;
  words.resize(kMaxBlockWords);
  Word* out = words.data();
  const std::span<const Word> by_code = by_code_;
  last_bodies_.clear();
  in_body_.reset();
  uint32_t low = 0;
  bool after_begin = false;

  for (; codes_left > 0; --codes_left, code_at += sizeof(Code)) {
    const size_t code = LoadBytes<Code>(code_at);
    if (code >= by_code.size()) return false;
    const Word word = by_code[code];
    if (IsEnd(word) || IsBegin(word)) [[likely]] {
      if ((TagIn(word) & kUntimedBit) != 0) {
        *out++ = word;
        continue;
      }
      if (IsEnd(word) && after_begin) {
        if (leaves >= leaves_end) return false;
        low += TakeDuration(leaves);
      } else {
        if (gaps >= gaps_end) return false;
        low += LowHalf(TakeVarint(gaps));
      }
      after_begin = !IsEnd(word);
      *out++ = word + low;
      continue;
    }

    const RecordHeader header = RecordHeader::From(word);
    if (word == 0 || header.body_words > room || bodies > bodies_end ||
        gaps > gaps_end) {
      return false;
    }
    const RecordLayout layout = LayoutOf(header.kind);
    if (code / 2 >= last_bodies_.size()) last_bodies_.resize(code / 2 + 1);
    *out++ = word;
    for (size_t i = 0; i < header.body_words; ++i) {
      in_body_[static_cast<size_t>(out - words.data()) + i] = true;
      out[i] = last_bodies_[code / 2][i] += Unzigzag(TakeVarint(bodies));
    }
    if (layout.starts_with_tick) {
      const bool has_low = (out[0] & 1) != 0;
      if (has_low) low += LowHalf(TakeVarint(gaps));
      out[0] = out[0] >> 1 << 32 | (has_low ? low : 0);
    }
    MapBody(layout, symbols, out);
    out += header.body_words;
    room -= header.body_words;
    after_begin = header.kind == ScopeBegin::kKind;
  }
  words.resize(static_cast<size_t>(out - words.data()));
  return true;
}

}  // namespace strata::internal
