// How events and tree nodes are described. The strings and pointers here stay
// valid until the process ends.

#ifndef STRATA_LABEL_H_
#define STRATA_LABEL_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "strata/base.h"

namespace strata {

// Identifies a path within one profiler, across snapshots, stops and resets.
using NodeId = std::uint32_t;
inline constexpr NodeId kRootNode = 0;

// What tells a node from its siblings: a name, and part of its Op.
struct Label {
  std::string_view name = {};
  std::string_view type = {};
  std::string_view backend = {};
  std::optional<std::uint64_t> id = {};
  Phase phase = kNoPhase;

  friend bool operator==(const Label&, const Label&) = default;
};

struct SourceLocation {
  std::string_view file = {};
  std::string_view function = {};
  std::uint32_t line = 0;
};

struct TensorInfo {
  std::vector<std::int64_t> shape = {};  // At most Shape::kMaxRank.
  std::size_t rank = 0;
  std::string data_type = {};
  std::string role = {};
};

// One combination of an Op's tensors and parameters.
struct OpVariant {
  std::vector<TensorInfo> inputs = {};
  std::vector<TensorInfo> outputs = {};
  std::vector<std::pair<std::string, std::string>> params = {};
};

// Such as "f32[1,3,8,8], weights f32[4,3,3,3] -> f32[1,4,6,6] stride=1".
STRATA_API std::string ToString(const OpVariant& variant);

}  // namespace strata

#endif  // STRATA_LABEL_H_
