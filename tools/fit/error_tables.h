// The generated part of docs/accuracy.md: a table of errors for each machine.
#pragma once

#include <string>

#include "tools/fit/platform_fit.h"

namespace wiretwin::fitting {

/// The page with that machine's table, which stands between two comments that name its platform,
/// written anew. Throws InputError if the page lacks them.
std::string with_error_table(std::string page, const PlatformFit& fit);

}  // namespace wiretwin::fitting
