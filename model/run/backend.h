// What runs cells: the simulator, or real hardware.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "model/rows/row.h"
#include "model/run/plan.h"
#include "model/scenario/setup.h"

namespace wiretwin {

class Backend {
 public:
  virtual ~Backend() = default;

  /// The outcome, and the cell as it really ran. Throws HostError if this host cannot run it.
  virtual Row run(const Setup& setup) const = 0;
};

struct RunOptions {
  unsigned threads = 1;
  /// Called after each cell, from one thread at a time.
  std::function<void(std::size_t done, std::size_t total)> on_progress;
  /// Called now and then during a slow cell, likewise, with the share of it that is done.
  std::function<void(std::size_t done, std::size_t total, double share)> on_slow_cell;
};

/// The plan's row of that index, with what the backend gave in place of any outcome that it had.
Row run_row(const Plan& plan, std::size_t index, const Backend& backend);

/// For a backend that may run on several threads at once. The plan's rows, in order, each with the
/// backend's outcome in place of any that it had. A cell whose run throws becomes a `failed` row.
std::vector<Row> run_plan(const Plan& plan, const Backend& backend, const RunOptions& options);

}  // namespace wiretwin
