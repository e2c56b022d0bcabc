// Reads a paste with every tool's reader.
#pragma once

#include "analysis/import/reading.h"
#include "model/base/files.h"

namespace wiretwin::importing {

/// In the order of their lines. `or_silent` also takes a command that printed nothing, which a
/// scenario's comment resembles. Throws InputError.
Findings read_print_out(const TextFile& file, bool or_silent);

}  // namespace wiretwin::importing
