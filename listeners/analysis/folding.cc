#include "listeners/analysis/folding.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace strata::reporting {

std::vector<bool> ChooseFolded(std::span<const Weight> siblings,
                               std::int64_t whole, double fold) {
  constexpr std::size_t kMaxShown = 100;
  constexpr double kThresholdsInAFold = 10;

  std::vector<bool> folded(siblings.size());
  if (!(fold > 0)) return folded;

  // Among equals the last seen go first.
  std::vector<std::size_t> rising(siblings.size());
  std::iota(rising.begin(), rising.end(), std::size_t{0});
  std::ranges::sort(rising, [&](std::size_t left, std::size_t right) {
    return std::pair(siblings[left].amount, right) <
           std::pair(siblings[right].amount, left);
  });

  const double threshold = fold * static_cast<double>(whole);
  double room = kThresholdsInAFold * threshold;
  std::size_t shown = siblings.size();
  for (const std::size_t index : rising) {
    const auto amount = static_cast<double>(siblings[index].amount);
    if (amount >= threshold || amount > room) break;
    if (siblings[index].notable) continue;
    room -= amount;
    folded[index] = true;
    --shown;
  }
  for (const std::size_t index : rising) {
    if (shown <= kMaxShown) break;
    if (!folded[index]) --shown;
    folded[index] = true;
  }
  if (shown + 1 == siblings.size()) folded.assign(siblings.size(), false);
  return folded;
}

}  // namespace strata::reporting
