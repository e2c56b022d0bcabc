#include "analysis/calibrate/trials.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "model/base/text.h"

namespace wiretwin::fit {
namespace {

/// No working machine differs from the prior by more.
constexpr double kWidestFactor = 50;
constexpr double kUsualPriorSigma = 0.6;
/// The cores' speed moves every cost at once, so it is the first guess at why a machine differs.
constexpr double kSpeedPriorSigma = 1;

constexpr auto kNetworkSections =
    std::to_array<std::string_view>({"pcie.", "nic.", "switch.", "dcqcn."});

bool is_fittable(const Provenance& value) {
  // Links come in a few standard rates, and rows state theirs.
  return value.domain.kind == Domain::Kind::real && !value.stages.empty() &&
         std::get<double>(value.value) > 0 && value.name != "nic.link";
}

double prior_sigma_of(const Provenance& value) {
  // An earlier fit's certainty says nothing of today's machine.
  if (is_estimate(value.origin) && value.uncertainty_pct) {
    return std::max(*value.uncertainty_pct / 100, 1e-3);
  }
  return value.name == "cpu.fast_speed" ? kSpeedPriorSigma : kUsualPriorSigma;
}

}  // namespace

double Unknown::value_at(double coordinate) const {
  const double factor = std::clamp(std::exp(coordinate), 1 / kWidestFactor, kWidestFactor);
  return std::clamp(std::get<double>(prior.value) * factor, prior.domain.min, prior.domain.max);
}

double Unknown::slower() const {
  const bool is_speed = prior.domain.unit == Unit::gbps || prior.name.ends_with("speed") ||
                        prior.name.ends_with("flops");
  return is_speed ? -1 : 1;
}

bool Unknown::applies_to(const Observation& cell) const {
  return (software.empty() || software == cell.setup.cell.software) &&
         !cell.setup.cell.overrides.contains(prior.name) &&
         (cell.passed_nic || !starts_with_any(prior.name, kNetworkSections));
}

std::string Unknown::full_name() const {
  return software.empty() ? prior.name : software + ":" + prior.name;
}

std::vector<Unknown> unknowns_of(std::span<const Observation> cells,
                                 const CalibrationOptions& options) {
  std::map<std::string, const std::vector<Provenance>*> tables;
  for (const Observation& cell : cells) {
    tables.emplace("", cell.setup.platform.provenance.get());
    if (std::ranges::count(options.profiles, cell.setup.cell.software) > 0) {
      tables.emplace(cell.setup.cell.software, cell.setup.software.provenance.get());
    }
  }
  std::vector<Unknown> unknowns;
  for (const auto& [software, values] : tables) {
    for (const Provenance& value : *values) {
      const Unknown unknown{software, value, prior_sigma_of(value)};
      if (is_fittable(value) &&
          (value.origin != Origin::spec || (options.is_other_machine && software.empty())) &&
          (options.only.empty() || starts_with_any(unknown.full_name(), options.only))) {
        unknowns.push_back(unknown);
      }
    }
  }
  return unknowns;
}

double prior_cost(std::span<const Unknown> unknowns, const Vector& point) {
  double cost = 0;
  for (std::size_t i = 0; i < point.size(); ++i) {
    cost += std::pow(point[i] / unknowns[i].prior_sigma, 2);
  }
  return cost;
}

FitTrials::FitTrials(std::vector<Unknown> unknowns, const Backend& backend, RunOptions options,
                     std::size_t expected_runs)
    : unknowns_(std::move(unknowns)),
      backend_(backend),
      options_(std::move(options)),
      expected_runs_(expected_runs) {}

std::vector<Row> FitTrials::run(std::span<const FitTrial> trials) {
  Plan plan;
  for (const auto& [observed, point] : trials) {
    const Setup& setup = observed->setup;
    Cell cell = setup.cell;
    for (std::size_t i = 0; i < unknowns_.size(); ++i) {
      if ((*point)[i] != 0 && unknowns_[i].applies_to(*observed)) {
        cell.overrides[unknowns_[i].prior.name] = unknowns_[i].value_at((*point)[i]);
      }
    }
    plan.rows.emplace_back();
    plan.setups.push_back(make_setup(std::move(cell), setup.platform, setup.software));
  }
  expected_runs_ = std::max(expected_runs_, runs_ + 2 * trials.size());
  const auto on_progress = [this](std::size_t /*done*/, std::size_t /*total*/) {
    if (options_.on_progress) {
      options_.on_progress(++runs_, expected_runs_);
    }
  };
  return run_plan(plan, backend_, {.threads = options_.threads, .on_progress = on_progress});
}

std::vector<Row> FitTrials::run_all(std::span<const Observation> cells, const Vector& point) {
  std::vector<FitTrial> trials;
  for (const Observation& cell : cells) {
    trials.push_back({&cell, &point});
  }
  return run(trials);
}

void FitTrials::finish() const {
  if (options_.on_progress) {
    options_.on_progress(expected_runs_, expected_runs_);
  }
}

}  // namespace wiretwin::fit
