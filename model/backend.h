// What runs cells: the simulator, or real hardware.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "model/plan.h"
#include "model/row.h"
#include "model/setup.h"

namespace wiretwin {

class Backend {
 public:
  virtual ~Backend() = default;

  /// May be called from several threads at once.
  virtual Outcome run(const Setup& setup) const = 0;
};

struct RunOptions {
  unsigned threads = 1;
  /// Called after each cell, from one thread at a time.
  std::function<void(std::size_t done, std::size_t total)> on_progress;
};

/// The plan's rows, in order, each with the backend's outcome in place of any that it had. A cell
/// whose run throws becomes a `failed` row.
std::vector<Row> run_plan(const Plan& plan, const Backend& backend, const RunOptions& options);

}  // namespace wiretwin
