#include "profiler/trace/block.h"

#define ZSTD_STATIC_LINKING_ONLY  // For the name of a parameter.
#include <zstd.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <string>
#include <string_view>

namespace strata::internal {

static_assert(std::endian::native == std::endian::little);

namespace {

// Ticks are noise: seeking repeats in them doubles the time and saves nothing,
// so they get Huffman coding alone. A small column is not worth its tables.
void Tune(ZSTD_CCtx& context, size_t size, bool holds_ticks) {
  constexpr size_t kSmallColumn = 4096;
  constexpr int kHuffman = 1;
  constexpr int kPlain = 2;
  ZSTD_CCtx_setParameter(&context, ZSTD_c_targetLength, holds_ticks ? 4096 : 0);
  ZSTD_CCtx_setParameter(
      &context, ZSTD_c_literalCompressionMode,
      holds_ticks || size >= kSmallColumn ? kHuffman : kPlain);
}

}  // namespace

std::string TraceHeader() {
  return std::string(kTraceSignature)
      .append(reinterpret_cast<const char*>(&kTraceVersion),
              sizeof kTraceVersion);
}

BlockPacker::BlockPacker() : context_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  if (context_ == nullptr) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_minMatch, 7);
}

std::string BlockPacker::Pack(const Columns& columns) {
  std::string block(kBlockMark);
  block.resize(kBlockHeaderBytes);
  for (const std::string* column : Columns::All(columns)) {
    Tune(*context_, column->size(),
         column == &columns.leaves || column == &columns.gaps);
    const size_t bound = ZSTD_compressBound(column->size());
    if (frame_.size() < bound) frame_.resize(bound);
    const size_t size = ZSTD_compress2(context_.get(), frame_.data(), bound,
                                       column->data(), column->size());
    if (ZSTD_isError(size) != 0) throw std::bad_alloc();
    block.append(frame_, 0, size);
  }
  const auto size = static_cast<uint32_t>(block.size() - kBlockHeaderBytes);
  std::memcpy(&block[kBlockMark.size()], &size, sizeof size);
  return block;
}

BlockUnpacker::BlockUnpacker() : context_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
  if (context_ == nullptr) throw std::bad_alloc();
}

bool BlockUnpacker::Unpack(std::string_view frames, Columns& columns) {
  // A frame of zstd's cannot hold more than this for each of its bytes.
  constexpr size_t kMaxExpansion = 1 << 15;
  size_t room = kMaxBlockBytes;
  for (std::string* column : Columns::All(columns)) {
    const size_t packed =
        ZSTD_findFrameCompressedSize(frames.data(), frames.size());
    if (ZSTD_isError(packed) != 0) return false;
    const auto size = ZSTD_getFrameContentSize(frames.data(), packed);
    if (size > room || size > packed * kMaxExpansion) return false;
    room -= size;
    column->resize(size);
    if (ZSTD_decompressDCtx(context_.get(), column->data(), size, frames.data(),
                            packed) != size) {
      return false;
    }
    frames.remove_prefix(packed);
  }
  return frames.empty();
}

}  // namespace strata::internal
