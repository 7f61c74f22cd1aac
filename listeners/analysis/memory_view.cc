#include "listeners/analysis/memory_view.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "listeners/analysis/memory_owners.h"
#include "listeners/analysis/memory_pools.h"
#include "listeners/analysis/wording.h"
#include "listeners/digits.h"
#include "listeners/table.h"
#include "strata/event_tree.h"
#include "strata/memory_profile.h"

namespace strata::reporting {
namespace {

bool IsTopLevel(const PoolProfile& pool) { return pool.parent.empty(); }

// Only a recording that came to its end can call a block a leak.
std::string_view DescribeUnfreed(const EventTree& tree) {
  if (tree.memory.ends_early) return "live at the end of the range";
  if (tree.CountOf(DiagnosticKind::kTraceNotClosed) > 0) {
    return "not freed when the program died";
  }
  const bool running = tree.summary.running ||
                       tree.CountOf(DiagnosticKind::kTraceInProgress) > 0;
  return running ? "not freed so far" : "never freed";
}

// Appends titled tables for a person, leaving out the empty ones.
class Sections {
 public:
  Sections(const EventTree& tree, const OwnerLimits& limits,
           std::vector<Table>& tables)
      : tree_(tree), limits_(limits), tables_(tables) {}

  void AddOverallPeak() {
    Add("All pools: held at the overall peak", OwnerTable::kAtOverallPeak,
        tree_.memory.pools);
  }

  void AddPeak(const PoolProfile& pool) {
    Add(pool, "held at the peak", OwnerTable::kAtPeak);
  }

  void AddPool(const PoolProfile& pool) {
    AddPeak(pool);
    Add(pool, DescribeUnfreed(tree_), OwnerTable::kNeverFreed);
    if (pool.growth_bytes > 0) {
      Add(pool,
          "grew in " + GroupDigits(pool.steps_grown) + " of " +
              Counted(pool.steps_compared, "step"),
          OwnerTable::kGrowth);
    }
    Add(pool, "allocations and lifetimes by tag", OwnerTable::kTags);
    Add(pool, "allocations and lifetimes by scope", OwnerTable::kPaths);
  }

 private:
  void Add(const PoolProfile& pool, std::string_view subject, OwnerTable kind) {
    Add(std::string(pool.name).append(": ").append(subject), kind, {&pool, 1});
  }

  void Add(std::string title, OwnerTable kind, Pools pools) {
    Table table = OwnersOf(tree_, pools, kind, limits_);
    if (table.rows.empty()) return;
    table.title = std::move(title);
    tables_.push_back(std::move(table));
  }

  const EventTree& tree_;
  OwnerLimits limits_;
  std::vector<Table>& tables_;
};

// With one pool at the top, the overall figures are its own.
bool HasOverall(const MemoryProfile& memory) {
  return std::ranges::count_if(memory.pools, IsTopLevel) > 1;
}

Table PoolsForPerson(const MemoryProfile& memory) {
  Table table = PoolsOf(memory);
  if (HasOverall(memory)) {
    table.rows.push_back(OverallOf(memory).rows.front());
    table.rows.back().synthetic = true;
  }
  return table;
}

}  // namespace

void AppendMemoryView(const EventTree& tree, const OwnerLimits& limits,
                      std::vector<Table>& tables) {
  tables.push_back(PoolsForPerson(tree.memory));
  Sections sections(tree, limits, tables);
  if (HasOverall(tree.memory)) sections.AddOverallPeak();
  for (const PoolProfile& pool : tree.memory.pools) sections.AddPool(pool);
}

void AppendMemoryRecords(const EventTree& tree, std::vector<Table>& tables) {
  const Pools pools = tree.memory.pools;
  Table& table = tables.emplace_back(PoolsOf(tree.memory));
  for (auto row = table.rows.begin(); const PoolProfile& pool : pools) {
    (row++)->lists = {PeakList(tree, {&pool, 1}, OwnerTable::kAtPeak)};
  }
  tables.push_back(OverallOf(tree.memory));
  tables.back().rows.front().lists = {
      PeakList(tree, pools, OwnerTable::kAtOverallPeak)};
  for (const OwnerTable kind :
       {OwnerTable::kOwners, OwnerTable::kTags, OwnerTable::kPaths}) {
    // Without this one, a view with no rows would have no key.
    tables.push_back(OwnersOf(tree, {}, kind, {}));
    for (const PoolProfile& pool : pools) {
      tables.push_back(OwnersOf(tree, {&pool, 1}, kind, {}));
    }
  }
}

void AppendMemoryBrief(const EventTree& tree, std::vector<Table>& tables) {
  const std::vector<PoolProfile>& pools = tree.memory.pools;
  if (pools.empty()) return;
  tables.push_back(PoolsForPerson(tree.memory));
  Sections sections(tree, {.top = 5}, tables);
  if (HasOverall(tree.memory)) {
    sections.AddOverallPeak();
  } else if (const auto only = std::ranges::find_if(pools, IsTopLevel);
             only != pools.end()) {
    sections.AddPeak(*only);
  }
  // An arena's one large block explains nothing, but what lies in it does.
  const PoolProfile& inner =
      *std::ranges::max_element(pools, {}, [](const PoolProfile& pool) {
        return std::pair(!IsTopLevel(pool), pool.peak_bytes);
      });
  if (!IsTopLevel(inner)) sections.AddPeak(inner);
}

}  // namespace strata::reporting
