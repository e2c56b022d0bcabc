// Ranks the faults that could lie behind a measured cell.
#pragma once

#include <span>
#include <vector>

#include "analysis/diagnose/measurement.h"

namespace wiretwin::diagnosing {

struct Suspect {
  /// With the settings to blame, such as `rails=1: all traffic takes…`.
  std::string cause() const;
  /// Whether a link holds it back, rather than work for each packet.
  bool limits_bytes() const;

  const Fault* fault = nullptr;
  Changes changes;  ///< From the row's cell to the faulty one.
  Changes blamed;
  Symptoms simulated;
  double weight = 0;     ///< Its odds times its likelihood.
  int explained = 0;     ///< Neighbours that disagree, and that it reproduces too.
  int contradicted = 0;  ///< Neighbours that it would have changed in a way that they do not show.
  bool is_refuted = false;  ///< Another size of the same run was faster than it allows.
};

/// The faults that reproduce the measurement, each in its best form.
std::vector<Suspect> find_suspects(const Measurement& measurement, SimulationCache& trials);

/// Drops the suspects under which some other row of a paste could not have been so fast. A run that
/// the paste repeats, as before and after a repair, counts only at its slowest.
void drop_refuted(std::vector<Suspect>& suspects, const Measurement& own,
                  std::span<const Measurement> measurements);

/// Weighs the leading suspects by what they would do to the neighbours, and keeps those that stand,
/// likeliest first.
void rank(std::vector<Suspect>& suspects, const Measurement& own,
          std::span<const Measurement* const> neighbours, SimulationCache& trials);

/// A few other cells of the same machine: from all over a print-out's sweep, or else from nearby in
/// the file, the most alike first.
std::vector<const Measurement*> neighbours_of(std::span<const Measurement> measurements,
                                              std::size_t index);

}  // namespace wiretwin::diagnosing
