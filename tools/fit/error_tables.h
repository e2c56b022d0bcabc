// The generated part of docs/accuracy.md: a table of errors for each machine, and one of verdicts.
#pragma once

#include <span>
#include <string>

#include "tools/fit/platform_fit.h"

namespace wiretwin::fitting {

/// The page with that machine's table, which stands between two comments that name its platform,
/// written anew. Throws InputError if the page lacks them.
std::string with_error_table(std::string page, const PlatformFit& fit);
/// The same for the verdicts on all machines' healthy cells.
std::string with_verdict_table(std::string page, std::span<const PlatformFit> fits);

}  // namespace wiretwin::fitting
