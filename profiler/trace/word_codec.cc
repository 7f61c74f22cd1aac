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
#include "profiler/trace/tick_codec.h"
#include "strata/base.h"
#include "strata/internal/writer.h"

namespace strata::internal {
namespace {

// With a dictionary this small, a code is one byte and not two.
constexpr size_t kMaxNarrowDictionary = 128;
// Zeros after a column, so that bounds need checking only once a record.
constexpr size_t kPadding = kMaxVarintBytes * (kMaxBodyWords + 1);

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
  if (layout.site_word >= 0) {
    Word& site = body[layout.site_word];
    site = Word{HighHalf(site)} << 32 | symbols.Site(LowHalf(site));
  }
}

}  // namespace

// Large enough for any block. Only what is used becomes resident.
struct WordEncoder::Buffers {
  static constexpr size_t kSlots = 1 << 14;

  // The high half of a begin or end word, and its code. Tags that collide get
  // in the dictionary twice.
  struct Slot {
    uint32_t half;
    uint32_t code;
  };
  // A free slot holds a half that belongs in another: zero, except in the
  // first.
  void Free(uint32_t half) {
    SlotOf(half).half = 0;
    slots[0].half += slots[0].half == 0 ? 1 : 0;
  }
  // Sites are numbered densely, and their flags move them to other slots.
  Slot& SlotOf(uint32_t half) { return slots[(half + (half >> 15)) % kSlots]; }

  std::array<Slot, kSlots> slots = {{{1, 0}}};
  std::array<uint16_t, 1024> record_indices = {};  // Likewise, by a hash.
  std::array<Word, kMaxBlockWords> dictionary;
  std::array<uint16_t, kMaxBlockWords> codes;
  TickEncoder ticks;
  std::array<uint8_t, kMaxBlockWords> leaves;
  std::array<uint8_t, kMaxBlockWords> gaps;
  std::array<uint8_t, kMaxBlockWords * kMaxVarintBytes> bodies;
};

WordEncoder::WordEncoder()
    : buffers_(new Buffers),
      codes_(buffers_->codes.data()),
      leaves_(buffers_->leaves.data()),
      gaps_(buffers_->gaps.data()),
      bodies_(buffers_->bodies.data()) {}

WordEncoder::~WordEncoder() = default;

uint32_t WordEncoder::AddToDictionary(Word key) {
  buffers_->dictionary[dictionary_size_] = key;
  return dictionary_size_++;
}

size_t WordEncoder::Add(std::span<const Word> words) {
  const Word* word = words.data();
  const Word* const end = word + words.size();
  while ((word = AddKnown(word, end)) < end) {
    if (const Tag tag = TagIn(*word); IsBegin(tag)) {
      const uint32_t code = 2 * AddToDictionary(tag);
      buffers_->SlotOf(HighHalf(IsEnd(*word) ? tag : -tag)) = {
          HighHalf(IsEnd(*word) ? tag : -tag), code + (IsEnd(*word) ? 0 : 1)};
      // Last, in case the two share a slot.
      buffers_->SlotOf(HighHalf(*word)) = {HighHalf(*word),
                                           code + (IsEnd(*word) ? 1 : 0)};
    } else if (AddRecord({word, end})) {
      word += WordsInRecord(*word);
    } else {
      break;
    }
  }
  const auto taken = static_cast<size_t>(word - words.data());
  word_count_ += taken;
  return taken;
}

const Word* WordEncoder::AddKnown(const Word* word, const Word* end) {
  // Copies, since a store through a byte pointer could change any member.
  Buffers& buffers = *buffers_;
  uint16_t* codes = codes_;
  uint8_t* leaves = leaves_;
  uint8_t* gaps = gaps_;
  uint32_t last_low = last_low_;
  bool after_begin = after_begin_;
  for (; word < end; ++word) {
    const uint32_t half = HighHalf(*word);
    const uint32_t low = LowHalf(*word);
    const Buffers::Slot slot = buffers.SlotOf(half);
    if (slot.half != half) [[unlikely]]
      break;
    *codes++ = static_cast<uint16_t>(slot.code);
    if (static_cast<int32_t>(half) >= 0) {
      if ((half & HighHalf(kUntimedBit)) != 0) continue;
      *gaps++ = buffers.ticks.Encode(low - last_low);
      after_begin = true;
    } else if ((-half & HighHalf(kUntimedBit)) != 0) {
      continue;
    } else if (after_begin) {
      *leaves++ = buffers.ticks.Encode(low - last_low);
      after_begin = false;
    } else {
      *gaps++ = buffers.ticks.Encode(low - last_low);
    }
    last_low = low;
  }
  codes_ = codes;
  leaves_ = leaves;
  gaps_ = gaps;
  last_low_ = last_low;
  after_begin_ = after_begin;
  return word;
}

bool WordEncoder::AddRecord(std::span<const Word> words) {
  const RecordHeader header = RecordHeader::From(words[0]);
  const RecordLayout layout = LayoutOf(header.kind);
  if (header.ToWord() != words[0] || header.body_words != layout.body_words ||
      header.body_words >= words.size()) {
    return false;
  }
  uint16_t& known =
      buffers_->record_indices[words[0] * 0x9e3779b97f4a7c15U >> 54];
  if (known >= dictionary_size_ || buffers_->dictionary[known] != words[0]) {
    known = static_cast<uint16_t>(AddToDictionary(words[0]));
  }
  const uint32_t index = known;
  *codes_++ = static_cast<uint16_t>(2 * index);
  if (index >= last_bodies_.size()) last_bodies_.resize(index + 1);
  for (size_t i = 0; i < header.body_words; ++i) {
    Word value = words[1 + i];
    if (i == 0 && layout.starts_with_tick) {
      if (const uint32_t low = LowHalf(value); low != 0) {
        *gaps_++ = buffers_->ticks.Encode(low - std::exchange(last_low_, low));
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
    buffers.Free(HighHalf(key));
    buffers.Free(-HighHalf(key));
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

  buffers.ticks.Finish(columns.ticks);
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
  TickDecoder ticks(Padded(columns.ticks));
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
        low += ticks.Decode(*leaves++);
      } else {
        if (gaps >= gaps_end) return false;
        low += ticks.Decode(*gaps++);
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
      if (has_low) low += ticks.Decode(*gaps++);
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
