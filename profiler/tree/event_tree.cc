#include "strata/event_tree.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

namespace strata {

const Metric* Figures::FindMetric(std::string_view name) const {
  const auto found = std::ranges::find(metrics, name, &Metric::name);
  return found == metrics.end() ? nullptr : &*found;
}

const Node* Tree::Find(std::initializer_list<std::string_view> path) const {
  // Siblings may share a name, so every match is followed.
  std::vector<const Node*> matches = {&root()};
  for (const std::string_view name : path) {
    std::vector<const Node*> next;
    for (const Node* match : matches) {
      for (const size_t child : match->children) {
        if (nodes[child].label.name == name) next.push_back(&nodes[child]);
      }
    }
    matches = std::move(next);
  }
  return matches.empty() ? nullptr : matches.front();
}

std::vector<std::string_view> Tree::Path(const Node& node) const {
  std::vector<std::string_view> names;
  for (const Node* at = &node; at->depth > 0; at = &nodes[at->parent]) {
    names.push_back(at->label.name);
  }
  std::ranges::reverse(names);
  return names;
}

int64_t EventTree::CountOf(DiagnosticKind kind) const {
  const auto found = std::ranges::find(diagnostics, kind, &Diagnostic::kind);
  return found == diagnostics.end() ? 0 : found->count;
}

}  // namespace strata
