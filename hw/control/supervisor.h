// Leads a cell's two workers through a run.
#pragma once

#include <chrono>
#include <stdexcept>
#include <string>
#include <vector>

#include "hw/control/interruption.h"
#include "hw/control/jobs.h"
#include "model/row.h"

namespace wiretwin::hw {

/// Costs one cell.
class RunFailure : public std::runtime_error {
 public:
  RunFailure(Status status, const std::string& cause)
      : std::runtime_error(cause), status_(status) {}
  Status status() const { return status_; }

 private:
  Status status_;
};

struct Commands {
  std::vector<std::string> near;
  std::vector<std::string> far;
};

struct Reports {
  Report near;
  Report far;
};

/// Throws RunFailure, HostError or Interrupted. No worker outlives the call.
Reports supervise(const Commands& commands, const Jobs& jobs, Duration timeout,
                  const Interruption& interruption);

}  // namespace wiretwin::hw
