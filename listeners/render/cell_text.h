// Writes a table's values for a person, with no locale.

#ifndef STRATA_LISTENERS_RENDER_CELL_TEXT_H_
#define STRATA_LISTENERS_RENDER_CELL_TEXT_H_

#include <cstddef>
#include <string>

#include "listeners/table.h"

namespace strata::reporting {

// Printable text such as "~1.25 ms", or nothing for a blank cell.
std::string CellText(const Column& column, const Cell& cell);

// `width` columns, filled in proportion to a share.
std::string Bar(const Cell& share, std::size_t width);

}  // namespace strata::reporting

#endif  // STRATA_LISTENERS_RENDER_CELL_TEXT_H_
