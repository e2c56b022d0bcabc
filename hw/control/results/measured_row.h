// Makes a row of what the two ends reported.
#pragma once

#include "hw/control/process/supervisor.h"
#include "model/rows/row.h"

namespace wiretwin::hw {

/// With the values that the workers found.
Cell cell_in_effect(Cell cell, std::span<const Facts> facts);

/// The row's settings are those that were in effect. It is `failed`, without figures, if nothing
/// arrived, if data was wrong, if a reliable transport lost any, or if a workload never ran.
Row measured_row(const Job& job, const Reports& reports);

/// The share of the duration that the GPU, or the mean workload thread, spent computing.
double compute_share(const Cell& cell, const Reports& reports);

/// For the row's note: what held the workers back, besides the traffic. Empty if nothing did.
std::string disturbances_in(std::span<const Facts> facts);

}  // namespace wiretwin::hw
