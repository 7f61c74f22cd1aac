#ifndef STRATA_PROFILER_TREE_LINKS_H_
#define STRATA_PROFILER_TREE_LINKS_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "profiler/tree/threads.h"
#include "strata/label.h"

namespace strata::internal {

// The innermost step around some work.
struct StepState {
  int64_t number = 0;
  bool warmup = false;
};

// One call of a scope or span: what a link stands for.
struct Execution {
  uint64_t id = 0;
  StepState step;
  ThreadKey thread;
  NodeId node = kRootNode;
  bool warmup = false;   // By its step, or as one of its path's first calls.
  bool awaited = false;  // A deferred measurement has yet to come.
};

// A stream's id, and a link's number in that stream.
using LinkKey = std::pair<uint32_t, uint64_t>;

// Remembers at least the kKept links last added or found, and at most twice
// as many. Nothing says when a Context is no longer in use.
class Links {
 public:
  static constexpr size_t kKept = 100'000;

  Execution& Add(LinkKey key, const Execution& execution) {
    if (recent_.size() >= kKept) {
      std::swap(recent_, older_);
      recent_.erase(recent_.begin(), recent_.end());  // Keeps its memory.
    }
    return recent_.insert_or_assign(key, execution).first->second;
  }

  // Null if forgotten. Valid until the next call.
  Execution* Find(LinkKey key) {
    if (const auto found = recent_.find(key); found != recent_.end()) {
      return &found->second;
    }
    const auto found = older_.find(key);
    if (found == older_.end()) return nullptr;
    const Execution execution = found->second;
    return &Add(key, execution);
  }

 private:
  absl::flat_hash_map<LinkKey, Execution> recent_;
  absl::flat_hash_map<LinkKey, Execution> older_;
};

}  // namespace strata::internal

#endif  // STRATA_PROFILER_TREE_LINKS_H_
