// Which values of the platform and the profile a simulated row rests on.
#pragma once

#include <vector>

#include "model/rows/row.h"
#include "model/scenario/setup.h"

namespace wiretwin {

/// Whether the value has a say in how fast that stage is, or how strong that effect.
bool decides(const Provenance& value, std::string_view stage);

struct Influence {
  const Provenance* value = nullptr;
  /// Of the busiest stage that it decides; 1 for the bottleneck, and for an effect in play.
  double load = 0;
};

/// Without the values that the cell overrides, and those whose stages took no part.
std::vector<Influence> influences(const Setup& setup, const Row& simulated);

}  // namespace wiretwin
