#include "analysis/diagnose/ranking.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numbers>
#include <set>

#include "analysis/compare.h"
#include "analysis/print_outs.h"
#include "analysis/size_sweeps.h"
#include "model/network/ceilings.h"
#include "model/network/wire.h"

namespace wiretwin::diagnosing {
namespace {

constexpr std::size_t kNeighbours = 4;
constexpr std::size_t kRowsAround = 24;
constexpr std::size_t kLeaders = 4;
/// A file may mix days and set-ups, so one neighbour moves the odds by no more than this factor.
constexpr double kNeighbourSay = 3;
/// Each further step of a fault is a little rarer, which also settles ties.
constexpr double kNextStepOdds = 0.95;
/// Of the logarithm of two rates: more than a healthy sweep's sizes stray from the model.
constexpr double kRefutingGap = 0.25;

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
  if (fault.at_most && measurement.measured.speed < simulated.speed) {
    return gap(measurement.predicted.speed, simulated.speed) > std::numbers::ln2;
  }
  if (measurement.measured.stalls_per_second == 0 &&
      stage_named(simulated.bottleneck) == Stage::rnr) {
    return false;
  }
  const double before = std::abs(gap(measurement.measured.speed, measurement.predicted.speed));
  const double after = std::abs(gap(measurement.measured.speed, simulated.speed));
  const double allowed = fault.spread > 0 || after < kNoiseReach ? 0.6 : 1.0 / 3;
  const bool lifts_limit = measurement.row.judgement.verdict == Verdict::impossible &&
                           simulated.bottleneck != measurement.predicted.bottleneck;
  return reproduces(simulated, measurement.measured, fault.spread) &&
         (lifts_limit || after <= before * allowed);
}

double likelihood_under(const Fault& fault, const Symptoms& simulated, const Symptoms& measured) {
  const double near = likelihood(simulated, measured, fault.spread);
  return fault.at_most && measured.speed < simulated.speed ? std::max(near, kAnyRate) : near;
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
  const std::vector<Changes> variants = fault.variants(measurement.setup, measurement.row);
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
                            likelihood_under(fault, *simulated, measurement.measured);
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

void weigh(Suspect& suspect, const Measurement& neighbour, bool is_same_run,
           SimulationCache& trials) {
  const Fault& fault = *suspect.fault;
  const std::vector<Changes> variants = fault.variants(neighbour.setup, neighbour.row);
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
  const double under_fault = fault.at_most && has_own_fault
                                 ? otherwise
                                 : rate_likelihood(*simulated, neighbour.measured, fault.spread);
  // The sizes of one print-out err together, so they can only count against a suspect.
  suspect.weight *= std::clamp(under_fault / otherwise, has_own_fault ? 0.7 : 1 / kNeighbourSay,
                               is_same_run && is_print_out(neighbour.row) ? 1 : kNeighbourSay);
  if (neighbour.disagrees() && fits(neighbour, *simulated, fault)) {
    ++suspect.explained;
  } else if (is_felt && neighbour.measured.speed > simulated->speed &&
             !reproduces(*simulated, neighbour.measured, fault.spread)) {
    ++suspect.contradicted;
    suspect.is_refuted |= is_same_run && !fault.speeds_up &&
                          gap(neighbour.measured.speed, simulated->speed) > kRefutingGap;
  }
}

/// Whether the row outran a link or a bus that the suspect slows for all traffic.
bool outran(const Measurement& other, const Suspect& suspect, const Measurement& own) {
  Changes shared;
  for (Assignment change : suspect.changes) {
    if (change.name == "link_gbps" && suspect.fault->only_on_spark) {
      // That state holds each rail back.
      change.value = std::get<double>(change.value) *
                     static_cast<double>(other.sweep == own.sweep ? 1 : other.row.cell.rails);
    }
    if (change.name == "link_gbps" || change.name.starts_with("pcie_")) {
      shared.push_back(change);
    }
  }
  if (shared.empty() || other.measured.basis != Basis::rate || crossed_no_nic(other.row)) {
    return false;
  }
  const Rate most = ceilings_of(with_changes(other.setup, shared)).lowest();
  return gap(other.best_speed(), most.in_gbps()) > 2 * kNoiseReach + suspect.fault->spread;
}

/// The smallest size, the fastest, and two between.
std::vector<const Measurement*> witnesses_of(std::span<const Measurement> measurements,
                                             const Measurement& own) {
  std::vector<const Measurement*> sweep;
  for (const Measurement& other : measurements) {
    if (other.sweep == own.sweep && other.row.cell.payload != own.row.cell.payload) {
      sweep.push_back(&other);
    }
  }
  if (sweep.size() <= kNeighbours) {
    return sweep;
  }
  const std::set<const Measurement*> chosen{
      sweep.front(), sweep[sweep.size() / 2], sweep[sweep.size() * 3 / 4],
      std::ranges::max(sweep, {}, [](const Measurement* other) { return other->measured.speed; })};
  return {chosen.begin(), chosen.end()};
}

bool share_a_machine(const Row& a, const Row& b) {
  return a.outcome.host == b.outcome.host && a.cell.platform == b.cell.platform &&
         a.cell.link == b.cell.link && a.cell.hosts == b.cell.hosts;
}

}  // namespace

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

void drop_refuted(std::vector<Suspect>& suspects, const Measurement& own,
                  std::span<const Measurement> measurements) {
  if (!is_print_out(own.row) || !own.is_slower()) {
    return;
  }
  // For each run, the fastest row of each of its sweeps.
  std::map<std::string, std::map<std::size_t, const Measurement*>> runs;
  for (const Measurement& other : measurements) {
    if (is_print_out(other.row) && other.row.cell.platform == own.row.cell.platform) {
      const Measurement*& fastest = runs[run_key(other.row)][other.sweep];
      fastest = fastest == nullptr || other.best_speed() > fastest->best_speed() ? &other : fastest;
    }
  }
  std::erase_if(suspects, [&](const Suspect& suspect) {
    const auto refutes = [&](const auto& sweep) { return outran(*sweep.second, suspect, own); };
    return std::ranges::any_of(runs, [&](const auto& run) {
      const auto own_sweep = run.second.find(own.sweep);
      return own_sweep != run.second.end() ? refutes(*own_sweep)
                                           : std::ranges::all_of(run.second, refutes);
    });
  });
}

void rank(std::vector<Suspect>& suspects, const Measurement& own,
          std::span<const Measurement* const> neighbours, SimulationCache& trials) {
  std::ranges::stable_sort(suspects, std::greater(), &Suspect::weight);
  std::vector<Suspect> leaders;
  for (Suspect& suspect : suspects) {
    for (const Measurement* neighbour : neighbours) {
      if (!suspect.fault->is_fault && !suspect.is_refuted) {
        const bool is_same_run =
            neighbour->sweep == own.sweep && neighbour->row.outcome.date == own.row.outcome.date;
        weigh(suspect, *neighbour, is_same_run, trials);
      }
    }
    if (!suspect.is_refuted) {
      leaders.push_back(std::move(suspect));
    }
    if (leaders.size() == kLeaders) {
      break;
    }
  }
  std::ranges::stable_sort(leaders, std::greater(), &Suspect::weight);
  suspects = std::move(leaders);
}

std::vector<const Measurement*> neighbours_of(std::span<const Measurement> measurements,
                                              std::size_t index) {
  const Row& own = measurements[index].row;
  if (is_print_out(own)) {
    return witnesses_of(measurements, measurements[index]);
  }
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
