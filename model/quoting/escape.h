// Keeps users' text as text, wherever it goes.
#pragma once

#include <span>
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

/// How a quoted word holds line ends, other control characters and bytes that are not UTF-8.
enum class ShellControls {
  as_codes,     ///< For people to read and paste: one line, in the `$'...'` of bash and zsh.
  as_they_are,  ///< For any POSIX shell to run.
};

/// One argument of a shell's command, quoted if it needs to be.
std::string shell_word(std::string_view text, ShellControls controls = ShellControls::as_codes);
/// Text from which a POSIX shell reads exactly these words, where it follows a command's name.
std::string shell_arguments(std::span<const std::string> words);

}  // namespace wiretwin
