// Builds trees by hand, and takes reports apart.

#ifndef STRATA_TEST_LISTENERS_REPORT_TEXT_H_
#define STRATA_TEST_LISTENERS_REPORT_TEXT_H_

#include <cstddef>
#include <cstdint>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "strata/event_tree.h"

namespace strata::test {

inline constexpr std::int64_t kMs = 1'000'000;

// The figures of `count` equal calls.
inline Figures Calls(std::int64_t count, std::int64_t total_ns,
                     std::int64_t self_ns) {
  const std::int64_t each = total_ns / count;
  return {.count = count,
          .timed = count,
          .total_ns = total_ns,
          .self_ns = self_ns,
          .min_ns = each,
          .max_ns = each,
          .latest_ns = each,
          .mean_ns = static_cast<double>(each),
          .deviation_ns = 0,
          .p50_ns = each,
          .p90_ns = each,
          .p99_ns = each};
}

inline Figures Leaf(std::int64_t ns) { return Calls(1, ns, ns); }

// Adds a scope at `depth`, from 1, after every node so far. The result is valid
// until the next call.
inline Node& Add(Tree& tree, std::uint32_t depth, std::string_view name,
                 Figures figures) {
  const std::size_t index = tree.nodes.size();
  std::size_t parent = index - 1;
  while (tree.nodes[parent].depth >= depth) parent = tree.nodes[parent].parent;
  tree.nodes[parent].children.push_back(index);
  return tree.nodes.emplace_back(Node{.id = static_cast<NodeId>(index),
                                      .kind = NodeKind::kScope,
                                      .label = {.name = name},
                                      .parent = parent,
                                      .depth = depth,
                                      .figures = std::move(figures)});
}

inline std::vector<std::string> Lines(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream in(text);
  for (std::string line; std::getline(in, line);) lines.push_back(line);
  return lines;
}

// The first line that has `part`, without its bar and with single spaces.
inline std::string LineWith(const std::string& text, std::string_view part) {
  for (const std::string& line : Lines(text)) {
    if (line.find(part) == std::string::npos) continue;
    std::string result;
    std::istringstream words(line);
    for (std::string word; words >> word;) {
      if (word.starts_with("\xE2\x96")) continue;  // The block elements.
      result.append(result.empty() ? "" : " ").append(word);
    }
    return result;
  }
  return "(no such line)";
}

// The width of text with no wide or combining characters.
inline std::size_t CodePoints(std::string_view text) {
  std::size_t count = 0;
  for (const char byte : text) {
    if ((static_cast<unsigned char>(byte) & 0xC0U) != 0x80) ++count;
  }
  return count;
}

}  // namespace strata::test

#endif  // STRATA_TEST_LISTENERS_REPORT_TEXT_H_
