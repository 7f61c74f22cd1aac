#ifndef STRATA_TEST_SUPPORT_TRACE_FILES_H_
#define STRATA_TEST_SUPPORT_TRACE_FILES_H_

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <string_view>

#include "gtest/gtest.h"
#include "strata/trace.h"

namespace strata::test {

// A new folder, removed with all that is in it.
class ScratchFolder {
 public:
  ScratchFolder() { EXPECT_NE(mkdtemp(path_.data()), nullptr); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(path_); }

  const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const {
    return std::string(path_).append("/").append(name);
  }

 private:
  std::string path_ = testing::TempDir() + "strata-XXXXXX";
};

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
