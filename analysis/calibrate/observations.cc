#include "analysis/calibrate/observations.h"

#include <fmt/format.h>

#include "analysis/compare.h"
#include "analysis/statistics.h"
#include "model/network/ceilings.h"
#include "model/scenario/settings.h"

namespace wiretwin::fit {
namespace {

/// Real runs fall a percent or two short of the wire, for no cause that the model has.
constexpr double kUsualShortfall = 0.025;
/// A rate further above it than this is a mistake, not noise.
constexpr double kMostNoise = 0.06;

/// A ping-pong's rate follows from its mean latency, which one slow message spoils.
Basis basis_to_fit(const Row& row) {
  return row.cell.is_ping_pong() && row.outcome.latency_p50_us > 0 ? Basis::latency : Basis::rate;
}

/// Empty if the row is usable.
std::string_view flaw_of(const Row& row, const Setup& setup) {
  const Outcome& outcome = row.outcome;
  if (outcome.has_failed()) {
    return "failed";
  }
  if (outcome.status == Status::carried_forward || outcome.status == Status::pending) {
    return "stale (carried-forward or pending)";
  }
  if (setup.cell.has_traffic_file()) {
    return "of mixed traffic";
  }
  if (outcome.status == Status::deferred || speed_of(row, basis_to_fit(row)).value_or(0) <= 0) {
    return "without a rate or a ping-pong's latency";
  }
  return impossibility(setup, row).empty() ? ""
                                           : "impossible (beyond the wire's or PCIe's ceiling)";
}

struct CellRepeats {
  const Setup* setup = nullptr;
  bool passed_nic = true;
  std::vector<double> speeds;
  std::vector<double> deviations;
  std::vector<double> kept;
};

void add(CellRepeats& repeats, const Row& row, Basis basis) {
  const Outcome& outcome = row.outcome;
  repeats.speeds.push_back(speed_of(row, basis).value_or(0));
  repeats.passed_nic &= !crossed_no_nic(row);
  if (basis == Basis::latency) {
    return;
  }
  if (outcome.gbps_std) {
    repeats.deviations.push_back(*outcome.gbps_std);
  }
  if (outcome.loss_pct && *outcome.loss_pct < 100) {
    repeats.kept.push_back(1 - *outcome.loss_pct / 100);
  } else if (outcome.tx_gbps && *outcome.tx_gbps > 0) {
    repeats.kept.push_back(std::min(repeats.speeds.back() / *outcome.tx_gbps, 1.0));
  }
}

double share_of_ceiling(const Setup& setup, double gbps) {
  const Rate wire = ceilings_of(setup).wire;
  return gbps / (setup.cell.target > Rate{} ? std::min(setup.cell.target, wire) : wire).in_gbps();
}

/// Rates a little above the wire's ceiling show how far below it noise may have put others.
double ceiling_slack(const Plan& measured) {
  double noise = 0;
  for (std::size_t i = 0; i < measured.rows.size(); ++i) {
    const double gbps = rate_of(measured.rows[i]).value_or(0);
    const double excess = gbps > 0 ? gbps / ceilings_of(measured.setups[i]).wire.in_gbps() - 1 : 0;
    noise = excess <= kMostNoise ? std::max(noise, excess) : noise;
  }
  return kUsualShortfall + noise;
}

Observation merged(const CellRepeats& repeats, Basis basis, double slack) {
  const double speed = median(repeats.speeds);
  const double stated = repeats.deviations.empty() ? 0 : mean(repeats.deviations);
  const Transport transport = repeats.setup->cell.transport;
  const bool can_lose = transport == Transport::dpdk || transport == Transport::udp;
  return {
      .setup = *repeats.setup,
      .basis = basis,
      .speed = speed,
      .spread = std::max(stated, standard_deviation(repeats.speeds)) / speed,
      .is_at_ceiling = basis == Basis::rate && share_of_ceiling(*repeats.setup, speed) >= 1 - slack,
      .kept = can_lose && !repeats.kept.empty() ? Figure(median(repeats.kept)) : std::nullopt,
      .passed_nic = repeats.passed_nic};
}

}  // namespace

Observations observations_in(const Plan& measured) {
  Observations found;
  std::map<std::pair<std::string, Basis>, CellRepeats> by_cell;
  for (std::size_t i = 0; i < measured.rows.size(); ++i) {
    const Row& row = measured.rows[i];
    const Setup& setup = measured.setups[i];
    if (const std::string_view flaw = flaw_of(row, setup); !flaw.empty()) {
      ++found.left_out[std::string(flaw)];
      continue;
    }
    found.predicted_rows += row.outcome.status == Status::predicted ? 1 : 0;
    CellRepeats& repeats = by_cell[{loose_identity(setup.cell), basis_to_fit(row)}];
    // The longest run, so that the order of the rows does not matter.
    if (repeats.setup == nullptr || setup.cell.duration > repeats.setup->cell.duration) {
      repeats.setup = &setup;
    }
    add(repeats, row, basis_to_fit(row));
  }
  const double slack = ceiling_slack(measured);
  for (const auto& [cell, repeats] : by_cell) {
    found.cells.push_back(merged(repeats, cell.second, slack));
  }
  return found;
}

std::vector<std::string> telling_settings(const Setup& setup) {
  std::vector<std::string> words;
  for (const Setting& setting : settings()) {
    const std::string value = to_text(setting.read(setup.cell));
    const bool is_incidental = setting.name == "platform" || setting.name == "duration_s" ||
                               setting.name == "repeats" || setting.name == "seed";
    if (setup.is_stated(setting) && value != setting.default_text && !is_incidental) {
      words.push_back(fmt::format("{}={}", setting.name, value));
    }
  }
  return words;
}

}  // namespace wiretwin::fit
