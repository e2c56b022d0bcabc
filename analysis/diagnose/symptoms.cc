#include "analysis/diagnose/symptoms.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "model/workload/collective.h"

namespace wiretwin::diagnosing {
namespace {

/// Standard deviations to the end of a 90% interval.
constexpr double kIntervalReach = 1.645;
constexpr double kFitReach = 2.5;

/// Figures are compared by ratio, after adding a floor below which they mean little.
struct SymptomColumn {
  std::string_view name;
  Figure Symptoms::* member;
  double floor;
  double sigma;
};

constexpr std::array kColumns{
    SymptomColumn{"loss_pct", &Symptoms::loss_pct, 3, 0.4},
    SymptomColumn{"RNR stalls a second", &Symptoms::stalls_per_second, 0.1, 0.7},
    SymptomColumn{"latency_p50_us", &Symptoms::latency_us, 1, 0.35},
    SymptomColumn{"cpu_tx_pct", &Symptoms::cpu_tx_pct, 5, 0.15},
    SymptomColumn{"cpu_rx_pct", &Symptoms::cpu_rx_pct, 5, 0.15},
};

/// Student's t with three degrees of freedom, over its peak. Its long tails keep one odd column
/// from overruling the rest.
double closeness(double deviations) { return std::pow(1 + deviations * deviations / 3, -2); }

double density(double difference, double deviation) {
  return 2 / (std::numbers::pi * std::numbers::sqrt3) * closeness(difference / deviation) /
         deviation;
}

double noise_of(const Symptoms& measured) { return std::max(kNoise, measured.sigma_below); }

double sigma_towards(const Symptoms& simulated, const Symptoms& measured, double spread) {
  return std::hypot(
      noise_of(measured), spread,
      measured.speed < simulated.speed ? simulated.sigma_below : simulated.sigma_above);
}

SpeedUnit unit_of(const Cell& cell, Basis basis) {
  if (basis == Basis::latency) {
    return {"us", 1, true};
  }
  if (!cell.is_collective()) {
    return {};
  }
  // A small collective's bandwidth rounds to nothing.
  if (cell.is_llm_step() || cell.payload < kibibytes(64)) {
    return {cell.is_llm_step() ? "us a step" : "us", cell.payload.bits() / 1e3, true};
  }
  return {"GB/s of bus bandwidth", bus_factor(cell.collective, cell.ranks) / 8};
}

}  // namespace

std::string_view name_of(DropPlace place) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"an unknown place", "the sender", "a switch", "the NIC's buffer", "the receive ring",
       "the socket buffer", "a place that no counter covers"});
  return kNames.at(static_cast<std::size_t>(place));
}

std::string Symptoms::figure() const {
  return rounded(unit.is_time ? unit.factor / speed : unit.factor * speed);
}

std::string Symptoms::figure_with_unit() const { return fmt::format("{} {}", figure(), unit.name); }

Symptoms symptoms_of(const Row& row, Basis basis) {
  const Outcome& outcome = row.outcome;
  Symptoms symptoms{.speed = speed_of(row, basis).value_or(0),
                    .loss_pct = outcome.loss_pct,
                    .drop_place = drop_place_of(outcome),
                    .latency_us = basis == Basis::rate ? outcome.latency_p50_us : std::nullopt,
                    .cpu_tx_pct = outcome.cpu_tx_pct,
                    .cpu_rx_pct = outcome.cpu_rx_pct,
                    .bottleneck = outcome.bottleneck,
                    .basis = basis,
                    .unit = unit_of(row.cell, basis)};
  if (outcome.rnr_retries) {
    symptoms.stalls_per_second = *outcome.rnr_retries / to_seconds(row.cell.duration);
  }
  if (outcome.gbps_low && outcome.gbps_high) {
    symptoms.sigma_below = gap(symptoms.speed, *outcome.gbps_low) / kIntervalReach;
    symptoms.sigma_above = gap(*outcome.gbps_high, symptoms.speed) / kIntervalReach;
  }
  const auto take_sigmas_of_time = [&](const Figure& low, const Figure& time, const Figure& high) {
    if (low && time && high) {
      symptoms.sigma_below = gap(*high, *time) / kIntervalReach;
      symptoms.sigma_above = gap(*time, *low) / kIntervalReach;
    }
  };
  take_sigmas_of_time(outcome.time_us_low, outcome.time_us, outcome.time_us_high);
  if (basis == Basis::latency) {
    take_sigmas_of_time(outcome.latency_p50_us_low, outcome.latency_p50_us,
                        outcome.latency_p50_us_high);
  }
  return symptoms;
}

double gap(double speed, double reference) {
  constexpr double kLeastSpeed = 1e-12;
  return std::log(std::max(speed, kLeastSpeed)) - std::log(std::max(reference, kLeastSpeed));
}

bool reproduces(const Symptoms& simulated, const Symptoms& measured, double spread) {
  // Less loss than simulated is no objection: some tools cannot see it.
  const bool covers_loss = measured.loss_pct.value_or(0) <= 5 + 2 * simulated.loss_pct.value_or(0);
  return covers_loss && std::abs(gap(measured.speed, simulated.speed)) <=
                            kFitReach * sigma_towards(simulated, measured, spread);
}

Deviation deviation_from(const Symptoms& simulated, const Row& row, double speed) {
  return {gap(speed, simulated.speed), kIntervalReach * simulated.sigma_below,
          kIntervalReach * simulated.sigma_above,
          least_that_matters(row, stage_named(simulated.bottleneck))};
}

double rate_likelihood(const Symptoms& simulated, const Symptoms& measured, double spread) {
  // An interval allows for estimates that may be far out. As often they are not, so a close match
  // counts for more than the interval alone would give it.
  const double difference = gap(measured.speed, simulated.speed);
  return std::midpoint(density(difference, noise_of(measured)),
                       density(difference, sigma_towards(simulated, measured, spread)));
}

double likelihood(const Symptoms& simulated, const Symptoms& measured, double spread) {
  double product = rate_likelihood(simulated, measured, spread);
  for (const Contrast& contrast : contrasts(simulated, measured)) {
    product *= closeness(contrast.distance);
  }
  if (simulated.is_lossy() && measured.is_lossy() && measured.drop_place != DropPlace::unknown &&
      measured.drop_place != simulated.drop_place) {
    product *= closeness(3);
  }
  return product;
}

std::vector<Contrast> contrasts(const Symptoms& first, const Symptoms& second) {
  std::vector<Contrast> found;
  for (const SymptomColumn& column : kColumns) {
    const Figure& a = first.*column.member;
    const Figure& b = second.*column.member;
    if (a && b) {
      found.push_back({column.name, *a, *b,
                       std::abs(gap(*a + column.floor, *b + column.floor)) / column.sigma});
    }
  }
  return found;
}

std::string rounded(double figure) {
  if (figure == 0 || figure >= 100) {
    return fmt::format("{:.{}f}", figure, figure == 0 || figure >= 1000 ? 0 : 1);
  }
  const int decimals = 2 - static_cast<int>(std::floor(std::log10(std::abs(figure))));
  return fmt::format("{:.{}f}", figure, std::clamp(decimals, 2, 9));
}

}  // namespace wiretwin::diagnosing
