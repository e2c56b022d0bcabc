// Leads a cell's two workers through a run.
#pragma once

#include <chrono>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "hw/control/jobs/jobs.h"
#include "hw/control/process/interruption.h"
#include "model/rows/row.h"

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

struct WorkerCommands {
  std::vector<std::string> near;
  std::vector<std::string> far;
  // As errors call them.
  std::string near_name = "near end";
  std::string far_name = "far end";
};

struct Reports {
  StreamReport near;
  StreamReport far;
};

/// Throws RunFailure, HostError or Interrupted. No worker outlives the call. The traffic starts
/// when `on_connected` returns.
Reports supervise(
    const WorkerCommands& commands, const Jobs& jobs, Duration timeout,
    const Interruption& interruption, const std::function<void()>& on_connected = [] {});

}  // namespace wiretwin::hw
