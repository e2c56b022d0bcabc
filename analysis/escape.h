// Keeps users' text as text, wherever it goes.
#pragma once

#include <string>
#include <string_view>

namespace wiretwin {

/// For an element or a quoted attribute of HTML or SVG. Like Markdown, it comes out as valid UTF-8
/// on one line.
std::string escape_xml(std::string_view text);
/// For anywhere but a line's start, in CommonMark, Python-Markdown and their usual extensions.
std::string escape_markdown(std::string_view text);
/// For one segment of a URL's path.
std::string escape_url(std::string_view text);
/// One word of a shell's command, on one line.
std::string shell_word(std::string_view text);

/// At most that many characters, with an ellipsis if some are lost.
std::string shortened(std::string_view text, std::size_t characters);

}  // namespace wiretwin
