// Explanations for people: the stages as bars, and the changes as a ranked list.
#pragma once

#include <span>
#include <string>

#include "analysis/explain/explain.h"

namespace wiretwin {

std::string format_explanations(std::span<const Explanation> explanations);

}  // namespace wiretwin
