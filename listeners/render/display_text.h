// Makes any bytes safe for a terminal and measures them, with no locale.

#ifndef STRATA_LISTENERS_RENDER_DISPLAY_TEXT_H_
#define STRATA_LISTENERS_RENDER_DISPLAY_TEXT_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace strata::reporting {

// Invalid bytes become escapes such as \xff, so different names stay different.
std::string ValidUtf8(std::string_view bytes);

// Valid UTF-8 that cannot drive a terminal: control, direction and invisible
// characters become escapes too.
std::string Escaped(std::string_view bytes);

// Escaped text of a known width. Emoji lose their joiners and modifiers, on
// whose width terminals disagree.
std::string Printable(std::string_view bytes);

// The rest take printable text.

// In terminal columns.
std::size_t Width(std::string_view text);

// At most `width` columns, with an ellipsis in place of the middle: generated
// names tend to differ at their ends.
std::string Shorten(std::string_view text, std::size_t width);

// Lines of at most `width` columns, broken at spaces where there are any.
std::vector<std::string> Wrap(std::string_view text, std::size_t width);

}  // namespace strata::reporting

#endif  // STRATA_LISTENERS_RENDER_DISPLAY_TEXT_H_
