// What the terminal can show, and writing to it.
#pragma once

#include <cstdio>
#include <string_view>

namespace wiretwin::cli {

/// Whether standard output is a terminal that shows colour, and NO_COLOR is unset or empty.
bool wants_colour();

/// That of COLUMNS, or else of the stream's terminal. 0 for a pipe or a file.
std::size_t width_of(std::FILE* stream);

/// Writes text for a person, with its lines broken to that width.
void tell(std::string_view text, std::FILE* stream = stderr);
void warn(std::string_view warning);

}  // namespace wiretwin::cli
