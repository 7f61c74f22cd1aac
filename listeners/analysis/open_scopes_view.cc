#include "listeners/analysis/open_scopes_view.h"

#include <cstddef>
#include <cstdint>
#include <string>

#include "listeners/analysis/wording.h"
#include "listeners/table.h"
#include "strata/event_tree.h"

namespace strata::reporting {

Table OpenScopesView(const EventTree& tree) {
  Table table = {
      .view = "open_scopes",
      .name_heading = "scope",
      .has_paths = true,
      .columns = {{"open_ns", "open for", "ns"},
                  {"thread", "thread", "", Notation::kText, 90},
                  {"thread_id", "id", "", Notation::kIdentifier, 80}},
  };
  const bool died = tree.CountOf(DiagnosticKind::kTraceNotClosed) > 0;
  if (!died && tree.CountOf(DiagnosticKind::kTraceInProgress) == 0) {
    return table;
  }
  for (const ThreadTree& thread : tree.threads) {
    std::size_t depth = 0;
    for (const ThreadTree::OpenScope& scope : thread.open_scopes) {
      table.rows.push_back({.name = std::string(scope.label.name),
                            .qualifier = Qualifier(scope.label),
                            .depth = depth++,
                            .cells = {CellOf(scope.open_ns), Cell{thread.name},
                                      Cell{std::int64_t{thread.id}}}});
    }
  }
  if (!table.rows.empty()) {
    table.title = died ? "Open when the program died" : "Open now";
  }
  return table;
}

}  // namespace strata::reporting
