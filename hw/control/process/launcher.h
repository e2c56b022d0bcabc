// How a program is started on an endpoint: directly, in a namespace, or through ssh or srun.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hw/control/hosts/endpoints.h"

namespace wiretwin::hw {

using CommandWords = std::vector<std::string>;

/// What a scheduler must grant a program.
struct Needs {
  Count cores = 1;
  bool gpu = false;
};

/// What to run here so that `program` runs on the endpoint, with this end's input and output.
/// Whatever a remote login prints first goes to standard error.
CommandWords command_on(const Endpoint& endpoint, CommandWords program, Needs needs = {});

/// The same for the job's worker. Throws HostError if it is not built.
CommandWords worker_command(const Endpoint& endpoint, const Job& job);

/// Their paths on this machine. Both throw HostError if it is not built.
std::string worker_for(Transport transport);
std::string gpu_plugin();

}  // namespace wiretwin::hw
