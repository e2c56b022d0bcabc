// Runs another program's application on a testbed.
#pragma once

#include <functional>
#include <memory>

#include "sim/application.h"
#include "sim/run/testbed.h"

namespace wiretwin::sim {

/// `flow_between` gives two hosts' nodes in the testbed, or throws.
std::unique_ptr<Traffic> make_user_traffic(Testbed& testbed, Application& application,
                                           std::function<PatternFlow(NodeId, NodeId)> flow_between);

}  // namespace wiretwin::sim
