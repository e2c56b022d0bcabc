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

}  // namespace wiretwin
