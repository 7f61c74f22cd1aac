#ifndef STRATA_STATUS_H_
#define STRATA_STATUS_H_

#include <cstdint>
#include <ostream>
#include <string>
#include <utility>

namespace strata {

// The outcome of a set-up call. It stands in for absl::Status, since a host may
// embed another version of Abseil.
class [[nodiscard]] Status {
 public:
  enum class Code : std::uint8_t {
    kOk,
    kInvalidArgument,
    kFailedPrecondition,
    kUnavailable,
  };

  Status() = default;
  Status(Code code, std::string message)
      : code_(code), message_(std::move(message)) {}

  bool ok() const { return code_ == Code::kOk; }
  Code code() const { return code_; }
  const std::string& message() const { return message_; }

  friend std::ostream& operator<<(std::ostream& out, const Status& status) {
    return out << (status.ok() ? "ok" : status.message_);
  }

 private:
  Code code_ = Code::kOk;
  std::string message_;
};

}  // namespace strata

#endif  // STRATA_STATUS_H_
