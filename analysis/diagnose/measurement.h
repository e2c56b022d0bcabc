// A measured row beside its prediction, and the costly settings that the row itself states.
#pragma once

#include <optional>

#include "analysis/diagnose/faults.h"
#include "analysis/diagnose/symptoms.h"
#include "analysis/diagnose/trials.h"

namespace wiretwin::diagnosing {

/// One of the book's `remedies`, and what it would give.
struct Remedy {
  const Fault* entry = nullptr;
  Changes changes;
  Symptoms cured;
};

/// A row with a measured rate and a predicted one.
struct Measurement {
  /// Its figure is a finding, and beyond the noise between runs.
  bool disagrees() const;
  bool is_slower() const { return measured.speed < predicted.speed; }
  /// The better of a collective's two timings.
  double best_speed() const;

  const Row& row;
  const Setup& setup;
  Symptoms measured;
  Symptoms predicted;
  double noise_reach = kNoiseReach;
  bool is_off = false;  ///< Whether its figure is a finding.
  std::size_t sweep = 0;
  std::optional<Remedy> stated_fault;
};

/// The first remedy that gains enough, of those that count as a fault or of all.
std::optional<Remedy> find_remedy(const Measurement& measurement, bool only_faults,
                                  SimulationCache& trials);

/// An ordinary rate of link that the stream fills, as exactly as a healthy link is filled.
/// `shortfall` is the share by which it may fall short.
std::optional<Rate> link_filled(const Setup& setup, double gbps, double shortfall);

}  // namespace wiretwin::diagnosing
