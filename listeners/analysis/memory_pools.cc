#include "listeners/analysis/memory_pools.h"

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "listeners/analysis/figure_columns.h"
#include "listeners/table.h"
#include "strata/memory_profile.h"

namespace strata::reporting {
namespace {

constexpr int kHidden = Column::kHidden;
constexpr Notation kScaled = Notation::kScaled;
constexpr Notation kNonZero = Notation::kNonZero;

// Those of UseCells(), then those of PoolCells().
std::vector<Column> Columns() {
  return {
      {"peak_bytes", "peak", "B"},
      {"peak_ns", "at", "ns", kScaled, 80},
      {"peak_step", "in step", "", kScaled, 85},
      {"live_bytes", "live", "B", kScaled, 90},
      {"mean_bytes", "mean", "B", kScaled, 70, /*spills=*/true},
      {"growth_bytes", "growth", "B", kNonZero, 60, /*spills=*/true},
      {"steps_compared", "", "", kScaled, kHidden},
      {"steps_grown", "", "", kScaled, kHidden},

      {"pool", "", "", Notation::kText, kHidden},
      {"parent", "", "", Notation::kText, kHidden},
      {"reserved_bytes", "", "B", kScaled, kHidden},
      {"peak_reserved_bytes", "reserved", "B", kScaled, 50, /*spills=*/true},
      {"share_of_reserved", "used", "", Notation::kShare, 45, /*spills=*/true},
      {"swapped_in_bytes", "swapped in", "B", kNonZero, 20, /*spills=*/true},
      {"swapped_in_blocks", "", "", kScaled, kHidden},
      {"swapped_out_bytes", "swapped out", "B", kNonZero, 20, /*spills=*/true},
      {"swapped_out_blocks", "", "", kScaled, kHidden},
      {"unmatched_frees", "unmatched frees", "", kNonZero, 10, /*spills=*/true},
      {"double_allocations", "double allocations", "", kNonZero, 10,
       /*spills=*/true},
      {"failed_allocations", "failed allocations", "", kNonZero, 10,
       /*spills=*/true},
  };
}

// Blank, where CellOf() would be unknown.
Cell IfAny(const std::optional<std::int64_t>& number) {
  return number ? Cell{*number} : Cell{};
}

std::vector<Cell> UseCells(const MemoryUse& use, bool inexact) {
  return {{use.peak_bytes, inexact},
          IfAny(use.peak_ns),
          IfAny(use.peak_step),
          {use.live_bytes, inexact},
          CellOf(use.mean_bytes, inexact),
          {use.growth_bytes, inexact && use.growth_bytes != 0},
          {use.steps_compared},
          {use.steps_grown}};
}

std::vector<Cell> PoolCells(const PoolProfile& pool, bool inexact) {
  return {
      {pool.name},
      pool.parent.empty() ? Cell{} : Cell{pool.parent},
      IfAny(pool.reserved_bytes),
      IfAny(pool.peak_reserved_bytes),
      ShareCell(pool.peak_bytes, pool.peak_reserved_bytes.value_or(0), inexact),
      {pool.swapped_in.bytes},
      {pool.swapped_in.blocks},
      {pool.swapped_out.bytes},
      {pool.swapped_out.blocks},
      {pool.unmatched_frees},
      {pool.double_allocations},
      {pool.failed_allocations}};
}

}  // namespace

Table PoolsOf(const MemoryProfile& memory) {
  Table table = {
      .view = "memory", .name_heading = "memory pool", .columns = Columns()};
  for (const PoolProfile& pool : memory.pools) {
    Row row = {.name = std::string(pool.name),
               .cells = UseCells(pool, !memory.exact)};
    for (const Cell& cell : PoolCells(pool, !memory.exact)) {
      row.cells.push_back(cell);
    }
    if (!pool.parent.empty()) {
      row.remarks = {std::string("carved out of ").append(pool.parent)};
    }
    table.rows.push_back(std::move(row));
  }
  if (table.rows.empty()) {
    table.remarks = {
        "No memory pools were recorded. Report blocks with STRATA_ALLOC and "
        "STRATA_FREE, from <strata/memory.h>."};
  } else if (!memory.exact) {
    table.diagnostics = {
        "The memory figures are inexact, since some records are missing."};
  }
  return table;
}

Table OverallOf(const MemoryProfile& memory) {
  Table table = {.view = "overall", .columns = Columns()};
  table.rows.push_back({.name = "(all pools)",
                        .cells = UseCells(memory.overall, !memory.exact)});
  table.rows.back().cells.resize(table.columns.size());
  return table;
}

}  // namespace strata::reporting
