// Chooses the siblings that are not worth a row each.

#ifndef STRATA_LISTENERS_ANALYSIS_FOLDING_H_
#define STRATA_LISTENERS_ANALYSIS_FOLDING_H_

#include <cstdint>
#include <span>
#include <vector>

namespace strata::reporting {

struct Weight {
  std::int64_t amount = 0;  // A time or a size.
  bool notable = false;     // Worth a row however short, while there is room.
};

// Whether to fold each sibling. The smallest go while each is under `fold` of
// `whole` and together they stay small, so that many equal layers are not
// all folded away. Then all but the 100 largest go. One never goes alone.
std::vector<bool> ChooseFolded(std::span<const Weight> siblings,
                               std::int64_t whole, double fold);

}  // namespace strata::reporting

#endif  // STRATA_LISTENERS_ANALYSIS_FOLDING_H_
