// Colour for tables on a terminal. It only stresses words that say the same without it.
#pragma once

#include <string>
#include <string_view>

namespace wiretwin::cli {

/// Whether standard output is a terminal that shows colour, and NO_COLOR is unset or empty.
bool wants_colour();

/// The table with each verdict, failure and warning in its colour.
std::string coloured(std::string_view table);

}  // namespace wiretwin::cli
