#ifndef STRATA_LISTENERS_RENDER_TEXT_RENDERER_H_
#define STRATA_LISTENERS_RENDER_TEXT_RENDERER_H_

#include <span>
#include <string>

#include "listeners/render/terminal.h"
#include "listeners/table.h"

namespace strata::reporting {

// The tables, a blank line apart. No line is wider than the style allows, and
// no string in a table can drive the terminal.
std::string RenderText(std::span<const Table> tables, const TextStyle& style);

}  // namespace strata::reporting

#endif  // STRATA_LISTENERS_RENDER_TEXT_RENDERER_H_
