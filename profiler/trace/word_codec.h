// Turns the words of a block into five columns, and back.
//
// Each word but a record's body becomes a code: twice an index into the block's
// dictionary of tags and record headers, plus one for an end. Ticks become
// a byte each, those of an end straight after a begin ("leaves") apart from the
// rest ("gaps"). A body is stored as its difference from the last with its
// code.

#ifndef STRATA_PROFILER_TRACE_WORD_CODEC_H_
#define STRATA_PROFILER_TRACE_WORD_CODEC_H_

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "profiler/recorder/record.h"
#include "profiler/trace/block.h"
#include "profiler/trace/symbol_codec.h"
#include "strata/internal/writer.h"

namespace strata::internal {

inline constexpr size_t kMaxBlockWords = 1 << 15;

// The last body of each record header in a dictionary.
using LastBodies = std::vector<std::array<Word, kMaxBodyWords>>;

class WordEncoder {
 public:
  WordEncoder();
  ~WordEncoder();

  size_t size() const { return word_count_; }
  // Requires size() + words.size() <= kMaxBlockWords. Returns how many it took:
  // fewer than all at a record that is cut or malformed.
  size_t Add(std::span<const Word> words);
  // Fills in the words' columns, and starts the next block.
  void Finish(Columns& columns);

 private:
  struct Buffers;

  // Returns false for a bad record.
  bool AddRecord(std::span<const Word> words);
  // Adds begins and ends that are in the dictionary, and stops at anything
  // else.
  const Word* AddKnown(const Word* word, const Word* end);
  uint32_t AddToDictionary(Word key);

  std::unique_ptr<Buffers> buffers_;
  LastBodies last_bodies_;
  size_t word_count_ = 0;
  uint32_t dictionary_size_ = 0;
  uint16_t* codes_;
  uint8_t* leaves_;
  uint8_t* gaps_;
  uint8_t* bodies_;
  uint32_t last_low_ = 0;
  bool after_begin_ = false;
};

class WordDecoder {
 public:
  // Gives words that are safe to fold, with `symbols` applied, whatever the
  // columns hold. False if they are malformed. It may pad the columns.
  bool Decode(Columns& columns, const SymbolMap& symbols,
              std::vector<Word>& words);

  // Whether that word of the last block is part of a record's body.
  bool IsInBody(size_t index) const {
    return index < kMaxBlockWords && in_body_[index];
  }

 private:
  bool ReadDictionary(const uint8_t*& at, const uint8_t* end,
                      const SymbolMap& symbols);
  template <typename Code>
  bool DecodeCodes(Columns& columns, const uint8_t* bodies,
                   const SymbolMap& symbols, std::vector<Word>& words);

  std::bitset<kMaxBlockWords> in_body_;
  std::vector<Word> by_code_;  // Zero for a code that is not valid.
  LastBodies last_bodies_;
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_TRACE_WORD_CODEC_H_
