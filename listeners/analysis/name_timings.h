#ifndef STRATA_LISTENERS_ANALYSIS_NAME_TIMINGS_H_
#define STRATA_LISTENERS_ANALYSIS_NAME_TIMINGS_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "listeners/table.h"
#include "strata/event.h"
#include "strata/listeners.h"

namespace strata::reporting {

// The state of a TimingListener, without the lock.
class NameTimings {
 public:
  struct Entry {
    Timing steady = {};
    Timing warmup = {};
    std::optional<std::int64_t> latest_ns = {};
  };

  explicit NameTimings(const TimingOptions& options) : options_(options) {}

  void Add(const Event& event);
  // Empty for a name not heard of.
  Entry Get(std::string_view name) const;
  void Forget(std::string_view name);
  // A row per name, by falling total.
  Table ToTable() const;

 private:
  TimingOptions options_;
  absl::flat_hash_map<std::string_view, Entry> entries_;
  std::int64_t left_out_ = 0;
};

}  // namespace strata::reporting

#endif  // STRATA_LISTENERS_ANALYSIS_NAME_TIMINGS_H_
