// Whether to colour tables.
#pragma once

namespace wiretwin::cli {

/// Whether standard output is a terminal that shows colour, and NO_COLOR is unset or empty.
bool wants_colour();

}  // namespace wiretwin::cli
