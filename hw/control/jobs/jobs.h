// Turns a cell into a job for each end, or says why this machine cannot run it as asked.
#pragma once

#include "hw/control/hosts/endpoints.h"
#include "hw/host/machine.h"
#include "hw/protocol/messages.h"
#include "model/scenario/setup.h"

namespace wiretwin::hw {

struct Jobs {
  Job near;
  Job far;
};

/// One for each of the cell's rails. Sockets whose traffic leaves the host take its surveyed
/// address, if none is named. Throws SettingError.
std::vector<Port> ports_for(const Cell& cell, const Endpoint& endpoint, bool leaves_host);

/// Throws SettingError for what only the simulator can run.
void refuse_simulated_parts(const Setup& setup);

/// If the user left `placement` alone and there are too few cores for it, the jobs' cell is
/// `unpinned`. Any other setting that cannot be honoured throws SettingError.
Jobs jobs_for(const Setup& setup, const Endpoints& endpoints, const Machine& machine);

}  // namespace wiretwin::hw
