#include "listeners/report_tables.h"

#include <cstdint>
#include <ios>
#include <ostream>
#include <span>
#include <string>
#include <vector>

#include "listeners/analysis/counter_view.h"
#include "listeners/analysis/flat_view.h"
#include "listeners/analysis/memory_view.h"
#include "listeners/analysis/open_scopes_view.h"
#include "listeners/analysis/summary.h"
#include "listeners/analysis/tree_view.h"
#include "listeners/analysis/view_options.h"
#include "listeners/analysis/wording.h"
#include "listeners/render/terminal.h"
#include "listeners/render/text_renderer.h"
#include "listeners/table.h"
#include "strata/event_tree.h"
#include "strata/report.h"

namespace strata::reporting {
namespace {

std::string TitleOf(const ThreadTree& thread) {
  std::string title = "Thread";
  AppendWord(title, thread.name);
  if (thread.thread_count > 1) {
    return title + " (" + Counted(thread.thread_count, "exited thread") + ")";
  }
  return title + " (#" + std::to_string(thread.id) +
         (thread.exited ? ", exited)" : ")");
}

}  // namespace

void AppendView(const EventTree& tree, const ReportOptions& options,
                std::vector<Table>& tables) {
  if (options.view == View::kMemory) {
    AppendMemoryView(tree, {.fold = options.fold}, tables);
    return;
  }
  const ViewOptions view = {.fold = options.fold,
                            .max_depth = options.max_depth,
                            .remainders = true,
                            .detailed = options.detailed};
  const auto table_of = [&](const Tree& part) {
    return options.view == View::kFlat
               ? FlatView(part, view)
               : TreeView(part, tree.summary.recorded_ns, view);
  };
  if (!options.per_thread || tree.threads.empty()) {
    tables.push_back(table_of(tree));
    return;
  }
  for (const ThreadTree& thread : tree.threads) {
    tables.push_back(table_of(thread));
    tables.back().title = TitleOf(thread);
    tables.back().origin = {{{.key = "thread"}, {thread.name}},
                            {{.key = "thread_id"}, {std::int64_t{thread.id}}}};
  }
}

void AppendFooter(const EventTree& tree, std::vector<Table>& tables) {
  tables.push_back(CounterView(tree.counters));
  tables.push_back(OpenScopesView(tree));
  tables.push_back(SummaryOf(tree));
}

void PrintTables(std::ostream& out, std::span<const Table> tables,
                 const ReportOptions& options) {
  const std::string text =
      RenderText(tables, StyleFor(DescriptorOf(out), options));
  out.write(text.data(), static_cast<std::streamsize>(text.size()));
}

}  // namespace strata::reporting
