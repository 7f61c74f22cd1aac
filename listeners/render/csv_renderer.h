#ifndef STRATA_LISTENERS_RENDER_CSV_RENDERER_H_
#define STRATA_LISTENERS_RENDER_CSV_RENDERER_H_

#include <span>

#include "listeners/render/records.h"
#include "listeners/table.h"

namespace strata::reporting {

// One heading, then the rows of all the tables with the first one's view. Text
// is quoted, cannot drive a terminal and is no formula to a spreadsheet. There
// must be a table.
void RenderCsv(std::span<const Table> tables, const Sink& sink);

}  // namespace strata::reporting

#endif  // STRATA_LISTENERS_RENDER_CSV_RENDERER_H_
