// Scenario files and `--set`: settings with one value or several.
#pragma once

#include <string>
#include <vector>

#include "model/base/error.h"
#include "model/base/files.h"
#include "model/scenario/variable.h"

namespace wiretwin {

struct Axis {
  const Variable* variable = nullptr;
  std::vector<Value> values;
  std::vector<Location> places;  ///< One for each value.
};

/// Every combination of its axes' values; the first axis changes slowest.
using Sweep = std::vector<Axis>;

/// `over` replaces the axes of `base` that it also has, and its other axes follow.
Sweep overridden(Sweep base, const Sweep& over);

struct Scenario {
  Sweep common;
  /// The entries of `cells`, each of which overrides `common`. Without any, there is one, empty.
  std::vector<Sweep> groups{{}};
};

/// Throws InputError.
Scenario read_scenario(const TextFile& file);

/// Reads `NAME=VALUE` and `NAME=A,B,C`; the last for a name wins. Throws InputError.
Sweep read_overrides(const std::vector<std::string>& assignments);

}  // namespace wiretwin
