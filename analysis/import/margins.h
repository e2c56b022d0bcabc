// Undoes what schedulers, loggers and terminals do to the ends of a print-out's lines.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace wiretwin::importing {

/// Without the rank, time stamp, host or pod before each line. A label is whatever stands before
/// one of `line_starts` somewhere in the text, with any other numbers. Lines keep their numbers.
std::string without_labels(std::string_view text, std::span<const std::string_view> line_starts);

/// With each of the longest lines joined to the next, if they could be where a terminal wrapped.
/// Lines keep their numbers.
std::optional<std::string> unwrapped(std::string_view text);

}  // namespace wiretwin::importing
