// The part of `measure` that runs cells between a fleet's hosts, and judges them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/context.h"
#include "cli/fleet_options.h"
#include "hw/fleet/fleet_run.h"

namespace wiretwin::cli {

/// Empty if there are no hosts, or if all the cells are collectives. Throws InputError.
std::optional<hw::FleetRun> fleet_run(const FleetOptions& options, const Plan& cells,
                                      const std::vector<hw::Endpoint>& hosts);

/// The model's verdict on a fleet's rows.
std::string fleet_summary(std::vector<Row> rows, Context& context);

}  // namespace wiretwin::cli
