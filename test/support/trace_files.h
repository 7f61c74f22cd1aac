#ifndef STRATA_TEST_SUPPORT_TRACE_FILES_H_
#define STRATA_TEST_SUPPORT_TRACE_FILES_H_

#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <string_view>

#include "gtest/gtest.h"
#include "strata/trace.h"
#include "test/support/scratch_folder.h"

namespace strata::test {

inline std::string ReadFile(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

inline void WriteFile(const std::string& path, std::string_view bytes) {
  std::filesystem::remove(path);  // Truncating would wait for the disk.
  std::ofstream(path, std::ios::binary) << bytes;
}

inline EventTree Read(const std::string& path,
                      const ReadOptions& options = {}) {
  EventTree tree;
  const Status status = ReadTrace(path, options, tree);
  EXPECT_TRUE(status.ok()) << status;
  return tree;
}

}  // namespace strata::test

#endif  // STRATA_TEST_SUPPORT_TRACE_FILES_H_
