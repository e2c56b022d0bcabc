#include "analysis/diagnose/ranking.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "analysis/compare.h"
#include "model/network/ceilings.h"
#include "model/network/wire.h"

namespace wiretwin::diagnosing {
namespace {

constexpr std::size_t kNeighbours = 4;
constexpr std::size_t kRowsAround = 24;
constexpr std::size_t kLeaders = 4;
/// A file may mix days and set-ups, so one neighbour moves the odds by no more than this factor.
constexpr double kNeighbourSay = 3;
/// The likelihood of a rate under some fault unknown: any within a factor of about seven.
constexpr double kAnyRate = 0.5;
/// Each further step of a fault is a little rarer, which also settles ties.
constexpr double kNextStepOdds = 0.95;

Symptoms scaled_by(Symptoms symptoms, double scale) {
  symptoms.speed *= scale;
  return symptoms;
}

/// The simulator gives both ends the same hardware. With a sound sender and nothing to pause it,
/// the same rate arrives, and the receiving NIC drops the rest.
Symptoms at_receiver_only(const Symptoms& faulty, const Symptoms& sound) {
  const double sent = sound.speed / (1 - std::min(sound.loss_pct.value_or(0), 99.0) / 100);
  Symptoms symptoms = faulty;
  symptoms.loss_pct = std::max(0.0, 100 * (1 - faulty.speed / sent));
  symptoms.drop_place = DropPlace::nic;
  symptoms.bottleneck = info_of(Stage::pcie_rx).name;
  return symptoms;
}

std::optional<Symptoms> simulate(const Measurement& measurement, const Fault& fault,
                                 const Changes& changes, SimulationCache& trials) {
  if (changes.empty()) {
    return scaled_by(measurement.predicted, fault.scale);
  }
  std::optional<Symptoms> faulty = trials.run(
      measurement.setup, changes, measurement.measured.basis, measurement.measured.speed);
  const Transport transport = measurement.row.cell.transport;
  if (faulty && faulty->basis == Basis::rate && fault.may_be_at_receiver &&
      (transport == Transport::dpdk || transport == Transport::udp)) {
    Symptoms lossy = at_receiver_only(*faulty, measurement.predicted);
    if (likelihood(lossy, measurement.measured, 0) > likelihood(*faulty, measurement.measured, 0)) {
      return lossy;
    }
  }
  return faulty;
}

/// With a wide interval nearly anything would fit, so a fault must also close most of the gap, or
/// make an impossible figure possible.
bool fits(const Measurement& measurement, const Symptoms& simulated, const Fault& fault) {
  const double before = std::abs(gap(measurement.measured.speed, measurement.predicted.speed));
  const double after = std::abs(gap(measurement.measured.speed, simulated.speed));
  const double allowed = fault.spread > 0 || after < kNoiseReach ? 0.6 : 1.0 / 3;
  const bool lifts_limit = measurement.row.judgement.verdict == Verdict::impossible &&
                           simulated.bottleneck != measurement.predicted.bottleneck;
  return reproduces(simulated, measurement.measured, fault.spread) &&
         (lifts_limit || after <= before * allowed);
}

/// A set-up whose ceiling is well below the measurement need not be simulated.
bool is_out_of_reach(const Measurement& measurement, const Changes& changes) {
  if (changes.empty() || measurement.measured.basis == Basis::latency ||
      measurement.measured.speed > measurement.predicted.speed) {
    return false;
  }
  try {
    return gap(measurement.measured.speed,
               ceilings_of(with_changes(measurement.setup, changes)).lowest().in_gbps()) >
           2 * kNoiseReach;
  } catch (const SettingError&) {
    return true;
  }
}

/// Bisects the variants for those on either side of the measured rate.
std::optional<Suspect> best_variant(const Measurement& measurement, const Fault& fault,
                                    SimulationCache& trials) {
  const std::vector<Changes> variants = fault.variants(measurement.setup);
  std::optional<Suspect> best;
  std::size_t mild = 0;
  std::size_t severe = variants.size();
  while (mild < severe) {
    const std::size_t middle = (mild + severe - 1) / 2;  // Mild ones simulate faster.
    const Changes& changes = variants[middle];
    const std::optional<Symptoms> simulated = is_out_of_reach(measurement, changes)
                                                  ? std::nullopt
                                                  : simulate(measurement, fault, changes, trials);
    if (!simulated || (simulated->speed > measurement.measured.speed) == fault.speeds_up) {
      severe = middle;
    } else {
      mild = middle + 1;
    }
    if (simulated && fits(measurement, *simulated, fault)) {
      const double weight = fault.odds * std::pow(kNextStepOdds, middle) *
                            likelihood(*simulated, measurement.measured, fault.spread);
      if (!best || weight > best->weight) {
        best = {&fault, changes, fault.known_state ? Changes{} : changes, *simulated, weight};
      }
    }
  }
  return best;
}

/// A packet rate that matches the bit rate rules out a slip in converting one of them.
bool rates_agree(const Row& row) {
  return row.outcome.pps &&
         std::abs(gap(row.outcome.gbps.value_or(0),
                      *row.outcome.pps * counted_bytes(row.cell).bits() / 1e9)) < 0.005;
}

void weigh(Suspect& suspect, const Measurement& neighbour, SimulationCache& trials) {
  const Fault& fault = *suspect.fault;
  const std::vector<Changes> variants = fault.variants(neighbour.setup);
  if (std::ranges::none_of(variants, [&](const Changes& changes) {
        return text_of(changes) == text_of(suspect.changes);
      })) {
    return;
  }
  const std::optional<Symptoms> simulated = simulate(neighbour, fault, suspect.changes, trials);
  if (!simulated) {
    return;
  }
  const bool is_felt = std::abs(gap(simulated->speed, neighbour.predicted.speed)) > kNoiseReach;
  if (!is_felt && !neighbour.disagrees()) {
    return;
  }
  const double otherwise =
      std::max(kAnyRate, rate_likelihood(neighbour.predicted, neighbour.measured, 0));
  // A fault of its own can make a neighbour slower than this one would, but not faster.
  const bool has_own_fault = neighbour.disagrees() && neighbour.measured.speed < simulated->speed;
  suspect.weight *=
      std::clamp(rate_likelihood(*simulated, neighbour.measured, fault.spread) / otherwise,
                 has_own_fault ? 0.7 : 1 / kNeighbourSay, kNeighbourSay);
  if (neighbour.disagrees() && fits(neighbour, *simulated, fault)) {
    ++suspect.explained;
  } else if (is_felt && neighbour.measured.speed > simulated->speed &&
             !reproduces(*simulated, neighbour.measured, fault.spread)) {
    ++suspect.contradicted;
  }
}

bool share_a_machine(const Row& a, const Row& b) {
  return a.outcome.host == b.outcome.host && a.cell.platform == b.cell.platform &&
         a.cell.link == b.cell.link && a.cell.hosts == b.cell.hosts;
}

}  // namespace

bool Measurement::disagrees() const {
  return row.judgement.verdict != Verdict::ok &&
         std::abs(gap(measured.speed, predicted.speed)) > noise_reach;
}

std::string Suspect::cause() const {
  return blamed.empty() ? fault->words.cause : text_of(blamed) + ": " + fault->words.cause;
}

bool Suspect::limits_bytes() const {
  const Stage limit = stage_named(simulated.bottleneck);
  return limit == Stage::wire || is_pcie(limit);
}

std::vector<Suspect> find_suspects(const Measurement& measurement, SimulationCache& trials) {
  const bool is_fast = measurement.measured.speed > measurement.predicted.speed;
  std::vector<Suspect> suspects;
  const auto consider = [&](const Fault& fault) {
    if ((fault.speeds_up || fault.scale > 1) == is_fast &&
        (fault.scale == 1 || measurement.measured.basis == Basis::rate)) {
      if (std::optional<Suspect> suspect = best_variant(measurement, fault, trials)) {
        suspects.push_back(std::move(*suspect));
      }
    }
  };
  std::ranges::for_each(fault_book().faults, consider);
  if (!rates_agree(measurement.row)) {
    std::ranges::for_each(fault_book().units, consider);
  }
  return suspects;
}

void rank(std::vector<Suspect>& suspects, std::span<const Measurement* const> neighbours,
          SimulationCache& trials) {
  std::ranges::stable_sort(suspects, std::greater(), &Suspect::weight);
  for (Suspect& suspect : std::span(suspects).first(std::min(kLeaders, suspects.size()))) {
    for (const Measurement* neighbour : neighbours) {
      if (!suspect.fault->is_fault) {
        weigh(suspect, *neighbour, trials);
      }
    }
  }
  const auto leaders = std::span(suspects).first(std::min(kLeaders, suspects.size()));
  std::ranges::stable_sort(leaders, std::greater(), &Suspect::weight);
}

std::vector<const Measurement*> neighbours_of(std::span<const Measurement> measurements,
                                              std::size_t index) {
  const Row& own = measurements[index].row;
  std::vector<std::pair<std::pair<std::ptrdiff_t, std::size_t>, const Measurement*>> by_distance;
  for (std::size_t i = index - std::min(index, kRowsAround);
       i < std::min(measurements.size(), index + kRowsAround + 1); ++i) {
    const Row& other = measurements[i].row;
    if (share_a_machine(own, other)) {
      const auto differences = std::ranges::count_if(settings(), [&](const Setting& setting) {
        return setting.get(own.cell) != setting.get(other.cell);
      });
      by_distance.push_back(
          {{differences, std::max(i, index) - std::min(i, index)}, &measurements[i]});
    }
  }
  std::ranges::sort(by_distance);
  std::set<std::string> seen{loose_identity(own.cell)};
  std::vector<const Measurement*> neighbours;
  for (const auto& [distance, measurement] : by_distance) {
    if (neighbours.size() < kNeighbours &&
        seen.insert(loose_identity(measurement->row.cell)).second) {
      neighbours.push_back(measurement);
    }
  }
  return neighbours;
}

}  // namespace wiretwin::diagnosing
