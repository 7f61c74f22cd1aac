// Fits a table's columns into a width.

#ifndef STRATA_LISTENERS_RENDER_TEXT_LAYOUT_H_
#define STRATA_LISTENERS_RENDER_TEXT_LAYOUT_H_

#include <cstddef>
#include <vector>

#include "listeners/table.h"

namespace strata::reporting {

inline constexpr std::size_t kColumnGap = 2;
inline constexpr std::size_t kIndentWidth = 3;

struct PlacedColumn {
  std::size_t index = 0;  // Into Table::columns.
  std::size_t text_width = 0;
  std::size_t bar_width = 0;  // With the space before it; zero for no bar.

  std::size_t width() const { return text_width + bar_width; }
};

struct TextLayout {
  std::size_t gutter = 0;      // For the mark of the hot path.
  std::size_t name_width = 0;  // With the tree lines.
  std::size_t max_indent = 0;  // Deeper rows give their level as a number.
  std::vector<PlacedColumn> columns = {};
  // The columns with something to show and no room, by index.
  std::vector<std::size_t> spilled = {};
  std::vector<std::size_t> dropped = {};

  std::size_t width() const;
};

// Gives up columns, least important first, before it cuts names very short.
TextLayout LayOut(const Table& table, std::size_t width);

}  // namespace strata::reporting

#endif  // STRATA_LISTENERS_RENDER_TEXT_LAYOUT_H_
