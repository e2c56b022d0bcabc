#include "analysis/calibrate/calibration.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/calibrate/next_cells.h"
#include "analysis/calibrate/restarts.h"
#include "analysis/calibrate/validation.h"
#include "model/base/text.h"

namespace wiretwin {
namespace {

using fit::Observation;

/// A cell this many times below the prior's prediction shows a fault, not a slower machine.
constexpr double kCollapse = 50;
/// For the progress bar.
constexpr std::size_t kUsualRunsPerCell = 60;
/// A fitted value stands in for one that explains this share of its variance.
constexpr double kNotableShare = 0.15;

std::string platform_of(const Plan& measured) {
  std::set<std::string> names;
  for (const Setup& setup : measured.setups) {
    names.insert(printable(setup.cell.platform));
  }
  if (names.size() > 1) {
    throw InputError(fmt::format(
        "the rows name several platforms ({}); fit one machine at a time, or choose with "
        "--set platform=NAME",
        fmt::join(names, ", ")));
  }
  return measured.setups.empty() ? "" : measured.setups.front().cell.platform;
}

void check_count(std::size_t cells, const std::map<std::string, Count>& left_out) {
  if (cells > kMostCalibrationCells) {
    throw InputError(fmt::format("{} different cells; calibrate takes at most {}", cells,
                                 kMostCalibrationCells));
  }
  if (cells == 0) {
    std::string reasons;
    for (const auto& [reason, count] : left_out) {
      reasons += fmt::format("; {} {}", count, reason);
    }
    throw InputError("no usable cell, so nothing was written" + reasons);
  }
}

/// Takes out of both lists the cells that no value could explain.
void drop_unfittable(fit::Observations& observed, std::vector<Row>& rows) {
  std::vector<Observation> cells;
  std::vector<Row> kept;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double speed = speed_of(rows[i], observed.cells[i].basis).value_or(0);
    if (speed <= 0) {
      ++observed.left_out["for which the simulator gives no rate"];
    } else if (speed > kCollapse * observed.cells[i].speed) {
      ++observed.left_out["collapsed (under a fiftieth of the prediction; try diagnose)"];
    } else {
      cells.push_back(observed.cells[i]);
      kept.push_back(std::move(rows[i]));
    }
  }
  observed.cells = std::move(cells);
  rows = std::move(kept);
}

std::vector<std::string> warnings_about(const fit::Observations& observed,
                                        const CalibrationOptions& options) {
  std::set<std::string> warnings;
  if (observed.predicted_rows > 0) {
    warnings.insert(
        fmt::format("{} of the rows are predictions, not measurements", observed.predicted_rows));
  }
  for (const Observation& cell : observed.cells) {
    if (!cell.passed_nic) {
      warnings.insert(
          "traffic that passed no NIC, as on loopback, moves no value of a NIC, of PCIe or of a "
          "switch");
    }
    if (std::ranges::count(options.profiles, cell.setup.cell.software) == 0) {
      warnings.insert(
          fmt::format("the profile {} is a file of its own, so its costs are not fitted",
                      in_quotes(cell.setup.cell.software)));
    }
  }
  return {warnings.begin(), warnings.end()};
}

/// A value that differs between cells is a sweep, and says nothing of the machine as it is.
std::vector<GivenValue> given_values(std::span<const Observation> cells,
                                     const CalibrationOptions& options) {
  std::vector<GivenValue> given;
  for (const auto& entry : cells.front().setup.cell.overrides) {
    std::set<std::string> owners;
    for (const Observation& cell : cells) {
      const auto own = cell.setup.cell.overrides.find(entry.first);
      if (own == cell.setup.cell.overrides.end() || own->second != entry.second) {
        owners.clear();
        break;
      }
      const bool is_platforms =
          std::ranges::count(*cell.setup.platform.provenance, entry.first, &Provenance::name) > 0;
      owners.insert(is_platforms ? "" : cell.setup.cell.software);
    }
    for (const std::string& owner : owners) {
      if (owner.empty() || std::ranges::count(options.profiles, owner) > 0) {
        given.push_back({owner, entry.first, entry.second});
      }
    }
  }
  return given;
}

bool is_used(const fit::Unknown& unknown, std::span<const Observation> cells) {
  const std::string& name = unknown.prior.name;
  const bool is_for_compute = name.starts_with("gpu.") || name.starts_with("workload.");
  const bool is_for_cpu = name.starts_with("workload.cpu_");
  const bool is_for_collectives =
      name.starts_with("collective.") || name.starts_with("node.") || name == "nic.duplex_time";
  const bool is_for_fabrics =
      name.starts_with("switch.") || name.starts_with("dcqcn.") || name == "nic.ack_timeout";
  const auto is_relevant = [&](const Cell& cell) {
    if (name.starts_with("llm.")) {
      return cell.is_llm_step();
    }
    if (name == "gpu.sm_copy") {
      return cell.is_collective();
    }
    if (is_for_compute) {
      return cell.has_workload() && (!is_for_cpu || cell.workload_device == WorkloadDevice::cpu);
    }
    if (is_for_collectives || is_for_fabrics) {
      return is_for_fabrics ? cell.has_fabric() : cell.is_collective();
    }
    return unknown.software.empty() || name.starts_with(name_of(cell.transport));
  };
  return std::ranges::any_of(cells, [&](const Observation& observed) {
    return unknown.applies_to(observed) && is_relevant(observed.setup.cell);
  });
}

std::string outlier_in_words(const Observation& cell, const Row& predicted) {
  const bool is_latency = cell.basis == Basis::latency;
  return fmt::format(
      "{:.4g} {} against {:.4g} predicted: {}", is_latency ? 1 / cell.speed : cell.speed,
      is_latency ? "us" : "Gb/s",
      (is_latency ? predicted.outcome.latency_p50_us : rate_of(predicted)).value_or(0),
      fmt::join(fit::telling_settings(cell.setup), " "));
}

void sort_values(Calibration& calibration, const std::vector<fit::Unknown>& unknowns,
                 std::span<const Observation> cells, const fit::BestFit& best) {
  const fit::Solution& solution = best.solution;
  const fit::Columns covariance = fit::covariance(solution.problem);
  const auto is_chosen = [&](std::size_t i) { return std::ranges::count(solution.chosen, i) > 0; };
  for (std::size_t i = 0; i < unknowns.size(); ++i) {
    const fit::Unknown& unknown = unknowns[i];
    if (!is_chosen(i)) {
      if (is_used(unknown, cells)) {
        const bool is_rival = std::ranges::count(best.rivals, i, &fit::Rival::other) > 0;
        (solution.is_in_play[i] || is_rival ? calibration.inseparable : calibration.unseen)
            .push_back(unknown.full_name());
      }
      continue;
    }
    FittedValue value{.software = unknown.software,
                      .prior = unknown.prior,
                      .value = unknown.value_at(solution.problem.point[i]),
                      .uncertainty_pct = 100 * std::sqrt(covariance[i][i])};
    for (std::size_t other = 0; other < unknowns.size(); ++other) {
      if (!is_chosen(other) && std::pow(covariance[i][other], 2) >
                                   kNotableShare * covariance[i][i] * covariance[other][other]) {
        value.stands_in_for.push_back(unknowns[other].full_name());
      }
    }
    for (const fit::Rival& rival : best.rivals) {
      if (rival.fitted == i) {
        value.stands_in_for.push_back(unknowns[rival.other].full_name());
        // If the rival is the limit, this value may be as good as its prior.
        value.uncertainty_pct =
            std::max(value.uncertainty_pct, 100 * std::abs(solution.problem.point[i]));
      }
    }
    value.uncertainty_pct = std::min(value.uncertainty_pct, kErrorDomain.max);
    calibration.fitted.push_back(std::move(value));
  }
}

}  // namespace

Calibration calibrate(const Plan& measured, const Backend& backend,
                      const CalibrationOptions& options) {
  Calibration calibration{.start = platform_of(measured),
                          .is_other_machine = options.is_other_machine};
  fit::Observations observed = fit::observations_in(measured);
  const std::vector<Observation>& cells = observed.cells;
  check_count(cells.size(), observed.left_out);
  fit::FitTrials trials(fit::unknowns_of(cells, options), backend, options.run,
                        kUsualRunsPerCell * cells.size());
  std::vector<Row> before = trials.run_all(cells, fit::Vector(trials.unknowns().size()));
  drop_unfittable(observed, before);
  if (cells.empty()) {
    trials.finish();
    check_count(0, observed.left_out);
  }
  calibration.left_out = observed.left_out;
  calibration.given = given_values(cells, options);
  calibration.warnings = warnings_about(observed, options);

  const fit::BestFit best = fit::best_fit(cells, before, trials);
  const fit::Solution& solution = best.solution;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (solution.is_outlier[i]) {
      calibration.outliers.push_back(outlier_in_words(cells[i], solution.rows[i]));
    } else {
      calibration.errors_before.push_back(fit::error_pct(cells[i], before[i]));
      calibration.errors_after.push_back(fit::error_pct(cells[i], solution.rows[i]));
    }
  }
  sort_values(calibration, trials.unknowns(), cells, best);
  calibration.held_out = fit::held_out_errors(cells, solution, trials);
  calibration.fitted_cells = fit::fitted_cells(cells, solution, calibration.held_out);
  calibration.link_error_pct = fit::link_error_pct(cells, solution);
  calibration.next_cells = fit::next_cells(cells, best, trials);
  trials.finish();
  return calibration;
}

}  // namespace wiretwin
