#include "bench/workloads/idx_file.h"

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <memory>
#include <string>
#include <system_error>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "bench/workloads/tensor.h"

namespace demo {
namespace {

using Bytes = std::vector<std::uint8_t>;

// The first word of a file of unsigned bytes, less its number of dimensions.
constexpr std::int64_t kMagic = 0x800;

// Reads up to `limit` bytes. Memory grows with what arrives, so a damaged
// header cannot ask for terabytes.
Bytes Read(gzFile file, std::int64_t limit) {
  constexpr std::int64_t kBlock = 1 << 20;
  Bytes bytes;
  while (std::ssize(bytes) < limit) {
    const std::int64_t size = std::ssize(bytes);
    const std::int64_t wanted = std::min(kBlock, limit - size);
    bytes.resize(size + wanted);
    const int got =
        gzread(file, bytes.data() + size, static_cast<unsigned>(wanted));
    bytes.resize(size + std::max(got, 0));
    if (got < wanted) break;
  }
  return bytes;
}

// Reads a big-endian 32-bit word. Returns -1 if the file has ended.
std::int64_t ReadWord(gzFile file) {
  const Bytes bytes = Read(file, 4);
  std::int64_t word = 0;
  for (const std::uint8_t byte : bytes) word = word << 8 | byte;
  return bytes.size() == 4 ? word : -1;
}

absl::StatusOr<Bytes> ReadItems(gzFile file, const Shape& item_shape) {
  const std::int64_t dimensions = std::ssize(item_shape) + 1;
  if (ReadWord(file) != kMagic + dimensions) {
    return absl::DataLossError(absl::StrCat("is not an IDX file of bytes in ",
                                            dimensions, " dimensions"));
  }
  const std::int64_t items = ReadWord(file);
  if (items <= 0) return absl::DataLossError("has no items");
  for (const std::int64_t size : item_shape) {
    if (ReadWord(file) != size) {
      return absl::DataLossError(absl::StrCat("has items that are not ",
                                              absl::StrJoin(item_shape, "x")));
    }
  }
  const std::int64_t expected = items * ElementCount(item_shape);
  // Reading past the end makes zlib verify the checksum.
  Bytes bytes = Read(file, expected + 1);
  if (std::ssize(bytes) != expected) {
    return absl::DataLossError(
        absl::StrCat("has ", std::ssize(bytes) < expected ? "fewer" : "more",
                     " than the ", items, " items that its header states"));
  }
  return bytes;
}

}  // namespace

absl::StatusOr<Bytes> ReadIdxFile(const std::string& path,
                                  const Shape& item_shape) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(
      gzopen(path.c_str(), "rb"), gzclose);
  if (file == nullptr) {
    const std::string reason = std::generic_category().message(errno);
    return absl::NotFoundError(
        absl::StrCat("cannot open ", path, ": ", reason));
  }
  absl::StatusOr<Bytes> bytes = ReadItems(file.get(), item_shape);
  // An error from zlib explains any other. Its message begins with the path.
  int error = Z_OK;
  const char* message = gzerror(file.get(), &error);
  if (error != Z_OK) {
    return absl::DataLossError(absl::StrCat("cannot read ", message));
  }
  if (!bytes.ok()) {
    return absl::DataLossError(
        absl::StrCat(path, " ", bytes.status().message()));
  }
  return bytes;
}

}  // namespace demo
