// The one place that undoes what editors, terminals and web pages add to text.
#pragma once

#include <string>
#include <string_view>

#include "model/base/error.h"

namespace wiretwin {

inline constexpr std::string_view kNoBreakSpace = "\u00a0";

/// Throws InputError if these bytes, from any part of a file, show that it is not UTF-8 text.
void require_text(std::string_view bytes, const Location& where);

/// A whole file without its byte order mark or a Markdown fence around it, and with a line feed in
/// place of classic Mac OS line ends. Every file passes through this, and keeps its line numbers.
std::string text_of_file(std::string bytes);

/// With a space for each no-break space, as text from a web page has. Readers of rows do not use
/// it, because a row's own text is kept exactly as it came.
std::string with_plain_spaces(std::string_view text);

/// The same, and with a line feed for each line end of any kind.
std::string plain_text(std::string_view text);

/// The same for another program's print-out, which also loses its colour codes and window titles.
std::string plain_terminal_text(std::string_view text);

}  // namespace wiretwin
