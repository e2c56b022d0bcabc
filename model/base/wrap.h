// Breaks text into lines.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wiretwin {

/// Joins the words with spaces into lines of at most `width` bytes. A longer word gets a line of
/// its own. No words give no lines.
std::vector<std::string> wrap_words(std::span<const std::string> words, std::size_t width);

/// The same for text, which is broken at its spaces.
std::vector<std::string> wrap_text(std::string_view text, std::size_t width);

/// The columns that it takes on a terminal. Colour codes take none.
std::size_t shown_width(std::string_view text);

enum class Wording { prose, command };
/// A sentence starts with a capital and then a small letter, or has a comma. No command does.
Wording wording_of(std::string_view advice);

/// `start` and then `text`, in lines of at most `width` columns, each indented as far as `start`
/// reaches. A command's lines end in backslashes, so that it can still be pasted. A width of 0
/// breaks nothing.
std::string hanging(std::string_view start, std::string_view text, std::size_t width,
                    Wording wording = Wording::prose);

/// Breaks only the lines that are too wide. One that has columns goes on below its last.
std::string fit_lines(std::string_view text, std::size_t width);

}  // namespace wiretwin
