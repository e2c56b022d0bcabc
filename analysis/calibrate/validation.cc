#include "analysis/calibrate/validation.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "model/scenario/settings.h"
#include "model/uncertainty/interval.h"

namespace wiretwin::fit {
namespace {

constexpr std::size_t kLeastLinkCells = 5;
/// Of a logarithm. One wild cell must not widen every interval, whose tails allow for a few.
constexpr double kLargestCountedError = 0.3;

/// A standard deviation from few errors, which leans on what was expected as on two more of them.
class Scatter {
 public:
  void add(double error, double spread, double leverage) {
    squares_ += error * error + spread * spread;
    freedom_ += 1 - leverage;
    ++count_;
  }
  std::size_t count() const { return count_; }
  double percent(double expected) const {
    const double sigma = std::sqrt((squares_ + 2 * expected * expected) / (freedom_ + 2));
    return std::min(100 * sigma, kErrorDomain.max);
  }

 private:
  double squares_ = 0;
  double freedom_ = 0;
  std::size_t count_ = 0;
};

Vector refitted_without(const Solution& solution, const Indices& cells) {
  Linearised problem = solution.problem;
  for (const std::size_t cell : cells) {
    for (std::size_t i = kResidualsPerCell * cell; i < kResidualsPerCell * (cell + 1); ++i) {
      problem.residuals[i] = 0;
      for (Vector& slopes : problem.slopes) {
        slopes[i] = 0;
      }
    }
  }
  return linear_solution(problem, solution.chosen);
}

void note_settings(FittedCells& entry, const Cell& cell) {
  for (const std::string_view name :
       {"payload_bytes",   "batch",  "hosts",      "pairs",     "tx_queues", "rx_queues",
        "direction",       "mtu",    "rails",      "placement", "roce_op",   "workload",
        "workload_device", "gemm_n", "fft_length", "overlap",   "link_gbps", "target_gbps",
        "collective",      "ranks",  "algorithm",  "pattern"}) {
    const Value value = setting_named(name).read(cell);
    if (!is_known(value)) {
      continue;
    }
    std::vector<Value>& values = entry.settings[std::string(name)];
    if (const auto place = std::ranges::lower_bound(values, value);
        place == values.end() || *place != value) {
      values.insert(place, value);
    }
  }
}

}  // namespace

double error_pct(const Observation& cell, const Row& predicted) {
  const double error = log_error(cell, predicted);
  return 100 * std::abs(std::expm1(cell.basis == Basis::latency ? -error : error));
}

std::vector<HeldOut> held_out_errors(std::span<const Observation> cells, const Solution& solution,
                                     FitTrials& trials) {
  std::vector<HeldOut> all;
  for (const std::string_view name : {"payload_bytes", "pairs"}) {
    std::map<Value, Indices> groups;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (!solution.is_outlier[i]) {
        groups[setting_named(name).read(cells[i].setup.cell)].push_back(i);
      }
    }
    if (groups.size() < 2) {
      continue;
    }
    HeldOut& held_out = all.emplace_back(HeldOut{.setting = name, .groups = groups.size()});
    for (const auto& [value, members] : groups) {
      std::vector<Observation> unseen;
      for (const std::size_t member : members) {
        unseen.push_back(cells[member]);
      }
      std::vector<Row> rows = trials.run_all(unseen, refitted_without(solution, members));
      for (std::size_t i = 0; i < rows.size(); ++i) {
        held_out.errors.push_back(error_pct(unseen[i], rows[i]));
        held_out.cells.push_back(members[i]);
        held_out.rows.push_back(
            {.cell = unseen[i].setup.cell, .outcome = std::move(rows[i].outcome)});
      }
    }
  }
  return all;
}

std::vector<FittedCells> fitted_cells(std::span<const Observation> cells, const Solution& solution,
                                      std::span<const HeldOut> held_out) {
  struct TransportFit {
    FittedCells entry;
    Scatter scatter;
    double expected = 0;
  };
  const Vector absorbed = leverages(solution.problem, solution.chosen);
  std::map<std::size_t, double> unseen_errors;
  for (const HeldOut& unseen : held_out) {
    for (std::size_t i = 0; i < unseen.cells.size(); ++i) {
      unseen_errors.emplace(unseen.cells[i], log_error(cells[unseen.cells[i]], unseen.rows[i]));
    }
  }
  std::map<std::pair<std::string, Transport>, TransportFit> groups;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const Cell& cell = cells[i].setup.cell;
    const Stage limit = solution.rows[i].outcome.limit();
    // A stream's outlier is a fault, but healthy collectives have dips.
    if (solution.is_outlier[i] && !cell.is_collective()) {
      continue;
    }
    TransportFit& group = groups[{cell.software, cell.transport}];
    group.entry.software = cell.software;
    group.entry.transport = cell.transport;
    note_settings(group.entry, cell);
    // Any cell shows that each stage carries its rate, but only one that its threads limit says how
    // well their costs are known.
    if (has_fixed_rate(limit) || limit == Stage::rnr || is_pcie(limit)) {
      continue;
    }
    const auto unseen = unseen_errors.find(i);
    const bool was_left_out = unseen != unseen_errors.end();
    const double error = was_left_out ? unseen->second : log_error(cells[i], solution.rows[i]);
    group.scatter.add(std::min(std::abs(error), kLargestCountedError), cells[i].spread,
                      was_left_out || solution.is_outlier[i] ? 0 : absorbed[kResidualsPerCell * i]);
    group.expected = usual_error(cells[i].setup, solution.rows[i]);
  }
  std::vector<FittedCells> all;
  for (auto& [key, group] : groups) {
    if (group.scatter.count() > 0) {
      group.entry.error_pct = group.scatter.percent(group.expected);
    }
    all.push_back(std::move(group.entry));
  }
  return all;
}

Figure link_error_pct(std::span<const Observation> cells, const Solution& solution) {
  Scatter scatter;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (!solution.is_outlier[i] && is_arithmetic(solution.rows[i].outcome.bottleneck) &&
        cells[i].passed_nic && cells[i].basis == Basis::rate &&
        !cells[i].setup.cell.is_collective()) {
      scatter.add(log_error(cells[i], solution.rows[i]), cells[i].spread, 0);
    }
  }
  if (scatter.count() < kLeastLinkCells) {
    return std::nullopt;
  }
  return scatter.percent(cells.front().setup.platform.error.link / 100);
}

}  // namespace wiretwin::fit
