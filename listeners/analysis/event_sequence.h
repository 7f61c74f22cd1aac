#ifndef STRATA_LISTENERS_ANALYSIS_EVENT_SEQUENCE_H_
#define STRATA_LISTENERS_ANALYSIS_EVENT_SEQUENCE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "listeners/table.h"
#include "strata/event.h"
#include "strata/listeners.h"

namespace strata::reporting {

// The first events of a recording or of one step. It has no lock.
class EventSequence {
 public:
  explicit EventSequence(const EventSequenceOptions& options)
      : options_(options) {}

  void Add(const Event& event);
  void Clear() { *this = EventSequence(options_); }
  std::int64_t left_out() const { return left_out_; }
  // A row per call, mark and counter value: threads as first seen, and each in
  // its own order. Times are from the earliest.
  Table ToTable(bool detailed) const;

 private:
  struct Entry {
    Event first = {};  // A begin, a mark or a counter value.
    std::size_t lane = 0;
    std::size_t depth = 0;  // Among the kept scopes.
    bool ended = false;
    std::optional<std::int64_t> duration_ns = {};
    std::vector<Field> measurements = {};
  };
  struct Lane {
    std::size_t number = 0;
    std::vector<std::size_t> open = {};  // Indices into `entries_`.
  };

  void Keep(const Event& event);
  // Counts one more event as kept or as left out, and says which.
  bool Admit();
  static Row ToRow(const Entry& entry, std::int64_t origin_ns, bool detailed);

  EventSequenceOptions options_;
  std::vector<Entry> entries_;
  absl::flat_hash_map<std::uint64_t, std::size_t> calls_;  // By execution.
  absl::flat_hash_map<std::uint32_t, Lane> lanes_;         // By thread.
  std::size_t kept_ = 0;
  std::int64_t left_out_ = 0;
};

}  // namespace strata::reporting

#endif  // STRATA_LISTENERS_ANALYSIS_EVENT_SEQUENCE_H_
