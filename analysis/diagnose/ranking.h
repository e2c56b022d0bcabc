// Ranks the faults that could lie behind a measured cell.
#pragma once

#include <span>
#include <vector>

#include "analysis/diagnose/faults.h"
#include "analysis/diagnose/symptoms.h"
#include "analysis/diagnose/trials.h"

namespace wiretwin::diagnosing {

/// A row with a measured rate and a predicted one.
struct Measurement {
  /// Beyond both the verdict's allowance and the noise between runs.
  bool disagrees() const;

  const Row& row;
  const Setup& setup;
  Symptoms measured;
  Symptoms predicted;
  double noise_reach = kNoiseReach;
};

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
};

/// The faults that reproduce the measurement, each in its best form.
std::vector<Suspect> find_suspects(const Measurement& measurement, SimulationCache& trials);

/// Weighs the leading suspects by what they would do to the neighbours, and sorts them all.
void rank(std::vector<Suspect>& suspects, std::span<const Measurement* const> neighbours,
          SimulationCache& trials);

/// A few other cells of the same machine from nearby in the file, the most alike first.
std::vector<const Measurement*> neighbours_of(std::span<const Measurement> measurements,
                                              std::size_t index);

}  // namespace wiretwin::diagnosing
