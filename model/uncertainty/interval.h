// Where nine in ten measurements of a predicted cell should fall.
#pragma once

#include "model/rows/row.h"
#include "model/scenario/setup.h"

namespace wiretwin {

/// `has_fixed_rate`, by the stage's name.
inline bool is_arithmetic(std::string_view stage) { return has_fixed_rate(stage_named(stage)); }

/// The standard deviation of the logarithm of a platform's or a profile's value.
double sigma_of(const Provenance& value);

/// Whether each of the cell's settings has a value that the platform was fitted to.
bool is_among_fitted_cells(const Setup& setup);

/// Sets the intervals of the rate, the time and the latency from the row's own stage loads, so it
/// needs no further run.
void set_interval(Row& simulated, const Setup& setup);

}  // namespace wiretwin
