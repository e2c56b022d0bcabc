// Leads a cell's two workers through a run.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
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
  explicit RunFailure(const Note& unreachable)
      : std::runtime_error(unreachable.text),
        status_(Status::failed),
        kind_(unreachable.kind),
        host_(std::make_shared<const std::string>(unreachable.host)) {}

  Status status() const { return status_; }
  Note note() const { return {kind_, what(), host_ ? *host_ : ""}; }

 private:
  Status status_;
  Note::Kind kind_ = Note::Kind::remark;
  std::shared_ptr<const std::string> host_;  ///< Shared, since copying an exception must not throw.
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
