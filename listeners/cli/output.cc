#include "listeners/cli/output.h"

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "strata/event_tree.h"
#include "strata/status.h"
#include "strata/trace.h"

namespace strata::cli {
namespace {

bool IsTrace(const std::string& path) {
  if (path.ends_with(".strata")) return true;
  std::error_code ignored;
  EventTree tree;
  return std::filesystem::is_regular_file(path, ignored) &&
         ReadTrace(path, {}, tree).ok();
}

}  // namespace

Output::~Output() {
  if (owned_) static_cast<void>(std::fclose(stream_));
}

Status Output::Redirect(const std::string& path) {
  if (path.empty()) return {};
  name_ = "the report to " + path;
  if (IsTrace(path)) {
    return {Status::Code::kInvalidArgument,
            "will not write " + name_ + ", which names a trace"};
  }
  std::FILE* file = std::fopen(path.c_str(), "we");
  if (file == nullptr) {
    error_ = errno;
    return Failure();
  }
  stream_ = file;
  owned_ = true;
  return {};
}

void Output::Write(std::string_view text) {
  if (error_ == 0 &&
      std::fwrite(text.data(), 1, text.size(), stream_) != text.size()) {
    error_ = errno;
  }
}

Status Output::Finish() {
  const int result = std::exchange(owned_, false) ? std::fclose(stream_)
                                                  : std::fflush(stream_);
  if (result != 0 && error_ == 0) error_ = errno;
  return error_ == 0 ? Status() : Failure();
}

int Output::descriptor() const { return fileno(stream_); }

Status Output::Failure() const {
  return {
      Status::Code::kUnavailable,
      "cannot write " + name_ + ": " + std::generic_category().message(error_)};
}

}  // namespace strata::cli
