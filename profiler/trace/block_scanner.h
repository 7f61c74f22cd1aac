#ifndef STRATA_PROFILER_TRACE_BLOCK_SCANNER_H_
#define STRATA_PROFILER_TRACE_BLOCK_SCANNER_H_

#include <cstdint>
#include <string>

#include "profiler/base/file.h"
#include "profiler/trace/block.h"
#include "strata/status.h"

namespace strata::internal {

// Reads a trace's intact blocks in order, and steps over the rest.
class BlockScanner {
 public:
  // Checks that it is a trace of a version that can be read.
  Status Open(const std::string& path);

  // False at the end.
  bool Next(Columns& columns);

  uint64_t offset() const { return offset_; }
  uint64_t size() const { return file_.size(); }
  // The bytes stepped over between blocks, and after the last.
  uint64_t damaged_bytes() const { return damaged_bytes_; }
  uint64_t trailing_bytes() const { return size() - end_of_last_block_; }

 private:
  bool ReadBlockHere(Columns& columns);
  void FindNextMark();

  File file_;
  BlockUnpacker unpacker_;
  std::string bytes_;
  uint64_t offset_ = 0;
  uint64_t end_of_last_block_ = 0;
  uint64_t damaged_bytes_ = 0;
  uint64_t bytes_read_in_vain_ = 0;
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_TRACE_BLOCK_SCANNER_H_
