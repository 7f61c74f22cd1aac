#ifndef STRATA_PROFILER_TREE_LINKS_H_
#define STRATA_PROFILER_TREE_LINKS_H_

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <list>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "profiler/tree/threads.h"
#include "strata/label.h"

namespace strata::internal {

// The innermost step around some work.
class StepState {
 public:
  constexpr StepState() = default;
  StepState(int64_t number, bool warmup, int64_t ordinal = 0)
      : value_(warmup ? -number : number), ordinal_(ordinal) {}

  int64_t number() const { return std::abs(value_); }  // Zero outside any.
  bool warmup() const { return value_ < 0; }
  // Its place among the steps of all names that are in the figures, or zero.
  int64_t ordinal() const { return ordinal_; }

 private:
  int64_t value_ = 0;
  int64_t ordinal_ = 0;
};

// One call of a scope or span: what a link stands for.
struct Execution {
  uint64_t id = 0;
  StepState step;
  ThreadKey thread;
  NodeId node = kRootNode;
  bool warmup = false;    // By its step, or as one of its path's first calls.
  bool left_out = false;  // By a filter.
  bool awaited = false;   // A deferred measurement has yet to come.
};

// A stream's id, and a link's number in that stream.
using LinkKey = std::pair<uint32_t, uint64_t>;

// Remembers the links most recently added or found, since nothing says when a
// Context is no longer in use. They are kept, and forgotten, in runs of
// consecutive numbers: one table of them all would miss the cache every time.
class Links {
 public:
  static constexpr size_t kKept = 200'000;

  Execution& Add(LinkKey key, const Execution& execution);
  // Adds it only if it has been forgotten.
  void Renew(LinkKey key, const Execution& execution) {
    if (Find(key) == nullptr) Add(key, execution);
  }
  // Null if forgotten. Valid until the next Add().
  Execution* Find(LinkKey key);

 private:
  static constexpr uint64_t kRunLength = 64;

  struct Run {
    LinkKey key;           // With the number divided by kRunLength.
    uint64_t present = 0;  // A bit for each link.
    std::vector<Execution> links = {};
  };

  // Moves the run that holds `key` to the front. False if there is none.
  bool Touch(LinkKey key);

  std::list<Run> runs_;  // The most recently used first.
  absl::flat_hash_map<LinkKey, std::list<Run>::iterator> index_;
  size_t size_ = 0;
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_TREE_LINKS_H_
