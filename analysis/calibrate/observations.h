// The measured cells that a fit can use, and why the other rows were left out.
#pragma once

#include <map>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "model/run/plan.h"

namespace wiretwin::fit {

/// All repeats of one cell.
struct Observation {
  Setup setup;
  Basis basis{};
  double speed = 0;   ///< The median of their `speed_of`.
  double spread = 0;  ///< One run's standard deviation, as a share of that.
  /// As near the wire's or the pacer's limit as runs get. It then shows only that every other
  /// stage can carry this much.
  bool is_at_ceiling = false;
  Figure kept;  ///< The share of what was sent that arrived.
  bool passed_nic = true;
};

/// Cells of one kind scatter alike about the model.
using Kind = std::tuple<Transport, bool, Basis>;
inline Kind kind_of(const Observation& observed) {
  return {observed.setup.cell.transport, observed.setup.cell.is_collective(), observed.basis};
}

struct Observations {
  std::vector<Observation> cells;
  std::map<std::string, Count> left_out;  ///< Rows, by the reason.
  Count predicted_rows = 0;               ///< Used, though nobody measured them.
};

Observations observations_in(const Plan& measured);

/// The settings that tell the cell from its neighbours, as `NAME=VALUE` words.
std::vector<std::string> telling_settings(const Setup& setup);

}  // namespace wiretwin::fit
