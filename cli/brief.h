// A judged campaign on one screen, for `compare --brief`.
#pragma once

#include <string>

#include "cli/context.h"

namespace wiretwin::cli {

/// Each transport's best cell, the model's error, one cell's limit and its cure, and what to try
/// next.
std::string brief_of(const Plan& judged, const Context& context);

}  // namespace wiretwin::cli
