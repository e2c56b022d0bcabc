// Explanations for people: the stages as bars, and the changes as a ranked list.
#pragma once

#include <span>
#include <string>

#include "analysis/explain/explain.h"

namespace wiretwin {

/// The prediction, its limit, and what to try first.
std::string answer_of(const Explanation& explanation);

/// Each starts with its answer. `width` is the terminal's, or 0.
std::string format_explanations(std::span<const Explanation> explanations, std::size_t width = 0);

}  // namespace wiretwin
