// A collective for real: a cell in, a worker for each rank, a row out.
#pragma once

#include <vector>

#include "hw/control/hosts/endpoints.h"
#include "hw/control/process/interruption.h"
#include "hw/host/machine.h"
#include "model/rows/row.h"
#include "model/scenario/setup.h"

namespace wiretwin::hw {

struct RankJob {
  Endpoint endpoint;
  Job job;
};

/// Ranks take a fleet's hosts in order, or without a fleet the near and the far end in turn. Throws
/// SettingError if a setting cannot be honoured.
std::vector<RankJob> rank_jobs_for(const Setup& setup, const Endpoints& endpoints,
                                   const Machine& machine);

/// The row's settings are those that were in effect. Throws RunFailure, HostError or Interrupted.
Row run_collective(std::vector<RankJob> ranks, Duration warm_up, std::optional<Duration> timeout,
                   const Interruption& interruption);

/// `machines` names each rank's. The row is `failed`, without figures, if any value was wrong.
Row collective_row(const Cell& cell, const std::vector<RankReport>& reports,
                   const std::vector<std::string>& machines);

}  // namespace wiretwin::hw
