// The figures by which a measurement and a simulation are held together.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/verdict.h"
#include "model/rows/row.h"

namespace wiretwin::diagnosing {

/// The standard deviation between runs of a healthy cell, as a share of its rate.
inline constexpr double kNoise = 0.02;
/// Noise seldom takes a rate further than this, and MiB taken for MB takes it just beyond.
inline constexpr double kNoiseReach = 2.15 * kNoise;
inline constexpr double kNotableLossPct = 1;

std::string_view name_of(DropPlace place);

/// How the tool that measures such a cell gives its speed.
struct SpeedUnit {
  std::string_view name = "Gb/s";
  double factor = 1;
  bool is_time = false;
};

struct Symptoms {
  bool is_lossy() const { return loss_pct >= kNotableLossPct; }

  /// Its speed in words, with the unit or without: a rate, a bus bandwidth or a time.
  std::string figure() const;
  std::string figure_with_unit() const;

  double speed = 0;  ///< As `speed_of` gives it.
  /// Standard deviations of its logarithm: a model's uncertainty, or a measurement's spread.
  double sigma_below = 0;
  double sigma_above = 0;
  Figure loss_pct;
  DropPlace drop_place{};  ///< Where most were lost.
  Figure stalls_per_second;
  Figure latency_us;
  Figure cpu_tx_pct;
  Figure cpu_rx_pct;
  std::string bottleneck;
  Basis basis{};
  SpeedUnit unit;
};

Symptoms symptoms_of(const Row& row, Basis basis);

/// The logarithm of one speed over another.
double gap(double speed, double reference);

/// Whether noise and the model's uncertainty, widened by `spread`, cover the difference in rate and
/// loss.
bool reproduces(const Symptoms& simulated, const Symptoms& measured, double spread);

/// As `compare` would find it for that row, had it measured `speed`.
Deviation deviation_from(const Symptoms& simulated, const Row& row, double speed);

/// The probability density of the measurement if the simulated set-up is the true one.
double likelihood(const Symptoms& simulated, const Symptoms& measured, double spread);
/// The same for the rate alone.
double rate_likelihood(const Symptoms& simulated, const Symptoms& measured, double spread);

/// The likelihood of a rate under some fault unknown: any within a factor of about seven.
inline constexpr double kAnyRate = 0.5;

/// One column besides the rate that two sets of symptoms both have.
struct Contrast {
  std::string_view column;
  double first = 0;
  double second = 0;
  double distance = 0;  ///< In standard deviations of the model's error on that column.
};

std::vector<Contrast> contrasts(const Symptoms& first, const Symptoms& second);

/// To three or four digits, and never with an exponent.
std::string rounded(double figure);

}  // namespace wiretwin::diagnosing
