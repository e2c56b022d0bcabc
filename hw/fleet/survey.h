// What must be asked before a run: which hosts an allocation has, and what each host is like.
#pragma once

#include <string>
#include <vector>

#include "hw/control/hosts/endpoints.h"

namespace wiretwin::hw {

/// The hosts of a Slurm node list such as `node[1-4]`. Throws HostError and InputError.
std::vector<Endpoint> allocated_hosts(const std::string& node_list, const LaunchOptions& options);

/// Fills in each endpoint's `survey`, unless all are started directly. A host that does not answer
/// has a `problem` there. Throws HostError if this machine lacks the launcher.
void survey(Endpoints& endpoints);

}  // namespace wiretwin::hw
