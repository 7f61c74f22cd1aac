// Chooses the siblings that are not worth a row each.

#ifndef STRATA_LISTENERS_ANALYSIS_FOLDING_H_
#define STRATA_LISTENERS_ANALYSIS_FOLDING_H_

#include <cstdint>
#include <span>
#include <vector>

namespace strata::reporting {

struct Weight {
  std::int64_t ns = 0;
  bool notable = false;  // Worth a row however short, while there is room.
};

// Whether to fold each sibling. The smallest go while each is under `fold` of
// `whole_ns` and together they stay small, so that many equal layers are not
// all folded away. Then all but the 100 largest go. One never goes alone.
std::vector<bool> ChooseFolded(std::span<const Weight> siblings,
                               std::int64_t whole_ns, double fold);

}  // namespace strata::reporting

#endif  // STRATA_LISTENERS_ANALYSIS_FOLDING_H_
