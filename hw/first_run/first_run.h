// `doctor --try`: a second of each backend that can run here, beside its prediction.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "hw/control/hosts/endpoints.h"
#include "hw/doctor/doctor.h"

namespace wiretwin::hw {

struct FirstRun {
  std::vector<Finding> findings;  ///< The checks', then the system's, then each trial's.
  std::string summary;            ///< What works, and what does not and why.
  bool has_failed = false;        ///< Some backend that the checks passed did not work.
};

/// Traffic goes only between the endpoints, or without any stays on this machine. The result holds
/// no address and no host's name. Throws Interrupted.
FirstRun try_backends(const HostState& host, std::vector<Finding> checks,
                      const Endpoints& endpoints, Catalog& catalog, const Backend& model);

}  // namespace wiretwin::hw
