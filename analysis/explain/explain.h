// Runs each cell as it is and with each change, and ranks the changes by what they gave.
#pragma once

#include <span>
#include <vector>

#include "analysis/explain/changes.h"
#include "model/run/backend.h"

namespace wiretwin {

/// Two predictions may each lie 1% from `--exact`, so a smaller difference shows nothing.
inline constexpr double kLeastGainPct = 2;
inline constexpr Count kMostExplainedCells = 1000;

struct Trial {
  Change change;
  Row row;
  Figure gain_pct;     ///< Unknown if the run failed, or if nothing arrived without the change.
  bool helps = false;  ///< It raises the rate or cuts the loss, and does not worsen the other.
};

struct Explanation {
  Row row;  ///< The cell as it is.
  /// Those that help come first: by least effort, then by most gain. Where set traffic must get
  /// through, those that end its loss come before all others. Empty if `row` has no rate.
  std::vector<Trial> trials;
  /// How much more it could take, if it keeps up. With bursts or stalls it is found by trial.
  Figure headroom_pct;
};

/// Whether it is a paced stream that delivers its target and loses nothing.
bool keeps_up(const Row& row);
/// Whether it loses, or never sends, some of a traffic that is given, as a sensor's is, and not as
/// much as can go.
bool needs_cure(const Row& row);
/// What counts in place of the rate: when a traffic file's last flow ends, or ping-pong's latency.
Figure time_to_shorten(const Row& row);

/// One for each distinct cell, in order. Where no change is enough alone, it tries them in pairs.
/// Throws InputError if the plan has too many cells.
std::vector<Explanation> explain(const Plan& plan, const Backend& backend,
                                 const RunOptions& options);

/// Each cell's row and then its trials' rows, with columns that say what was changed.
std::vector<Row> rows_of(std::span<const Explanation> explanations);

}  // namespace wiretwin
