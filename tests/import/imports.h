// Imports text as the commands do.
#pragma once

#include <string>
#include <string_view>

#include "analysis/import/import.h"

namespace wiretwin::testing {

/// The text of a file in `corpus`.
std::string fixture(const std::string& name);

/// With the first `from` replaced. Throws if there is none.
std::string edited(std::string text, std::string_view from, std::string_view to);

/// `setting` is one `NAME=VALUE`.
Plan imported(const std::string& text, const std::string& setting = "");

/// The values of those columns, or of settings: spaces part them, ` | ` the rows, and unknown is
/// `?`.
std::string shown(const Plan& plan, std::string_view columns);

}  // namespace wiretwin::testing
