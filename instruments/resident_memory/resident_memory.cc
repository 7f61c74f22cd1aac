#include "strata/resident_memory.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdint>
#include <system_error>

#include "strata/instrument.h"

namespace strata {
namespace {

constexpr std::int64_t kUnknown = -1;

// Opens the file each time: a kept descriptor would go on describing the parent
// after a fork.
std::int64_t ReadResidentBytes() {
  const int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  if (file < 0) return kUnknown;
  char text[64];
  const ssize_t size = read(file, text, sizeof text);
  close(file);
  if (size <= 0) return kUnknown;

  // The second number is the resident pages.
  char* const end = text + size;
  const char* const space = std::find(text, end, ' ');
  std::int64_t pages = 0;
  if (space == end ||
      std::from_chars(space + 1, end, pages).ec != std::errc()) {
    return kUnknown;
  }
  return pages * sysconf(_SC_PAGESIZE);
}

std::int64_t ResidentBytes() {
  const int saved_errno = errno;
  const std::int64_t bytes = ReadResidentBytes();
  errno = saved_errno;
  return bytes;
}

}  // namespace

void ResidentMemory::Start() noexcept { start_bytes_ = ResidentBytes(); }

void ResidentMemory::Stop() noexcept { stop_bytes_ = ResidentBytes(); }

void ResidentMemory::Report(Measurements& measurements) const noexcept {
  if (stop_bytes_ < 0) return;
  measurements.Add("resident", stop_bytes_, "B");
  if (start_bytes_ < 0) return;
  measurements.Add("resident change", stop_bytes_ - start_bytes_, "B");
}

}  // namespace strata
