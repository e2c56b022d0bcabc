// Rounds of: weigh the cells by how well they are met, choose the values that they tell apart, and
// minimise. Rates have kinks where the bottleneck changes, so no one linearisation would do.
#include "analysis/calibrate/solver.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "analysis/statistics.h"
#include "model/uncertainty/influence.h"
#include "model/uncertainty/interval.h"

namespace wiretwin::fit {
namespace {

constexpr int kMostRounds = 8;
/// For slopes: well above the simulator's noise, and short of most kinks.
constexpr double kStep = 0.05;
constexpr double kLeastSlope = 0.015;
/// A round that lowers the squares by less than this share, or by less than 1, is the last.
constexpr double kLeastProgress = 0.1;

/// A leap to another stage must lower the squares by this much, and the stage be this busy.
constexpr double kLeastLeapGain = 1;
constexpr double kLeastLeapLoad = 0.05;

/// No cell is trusted more than this.
constexpr double kLeastSigma = 0.02;
/// Beyond this many sigmas an error counts by its size, not its square (Huber).
constexpr double kHuberSigmas = 2;
constexpr double kOutlierSigmas = 5;

/// What stands in for the rate of a cell that delivers nothing.
constexpr double kLeastRatio = 1e-3;

double busiest_fittable(const Row& row) {
  double load = kLeastRatio;
  for (const StageUse& stage : row.stages) {
    if (!stage.is_wait && !is_arithmetic(stage.name)) {
      load = std::max(load, stage.load);
    }
  }
  return load;
}

/// A collective or a ping-pong has no plateau, since its waits add to the wire's time.
bool is_on_plateau(const Row& row) {
  return is_arithmetic(row.outcome.bottleneck) && !row.cell.is_collective() &&
         !row.cell.is_ping_pong();
}

/// Whether the wire or the pacer limits the prediction, while something else limited the
/// measurement. No small change moves such a rate, so the fit follows the next stage's capacity.
bool is_short_of_plateau(const Observation& cell, const Row& row) {
  const double shortfall = log_error(cell, row) - cell.spread;
  return !cell.is_at_ceiling && is_on_plateau(row) &&
         shortfall > (busiest_fittable(row) > 0.9 ? 0.02 : 0.1);
}

/// Slopes are taken towards a slower stage, which shows even where two stages tie.
double slowing_step(const Unknown& unknown) { return kStep * unknown.slower(); }

double sum_of_squares(const Vector& values) {
  return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

/// Of normal errors with these sizes; no outlier moves it.
double robust_sigma(const Vector& sizes) { return 1.483 * median(sizes); }

double plain_sigma(const Vector& sizes) {
  return std::sqrt(sum_of_squares(sizes) / static_cast<double>(sizes.size()));
}

class Solver {
 public:
  Solver(std::span<const Observation> cells, const Start& start, FitTrials& trials)
      : cells_(cells),
        trials_(trials),
        unknowns_(trials.unknowns()),
        point_(start.point),
        follows_next_stage_(cells.size()),
        is_outlier_(start.is_outlier),
        weights_(cells.size()) {
    simulated_[point_] = start.rows;
    for (std::size_t i = 0; i < point_.size(); ++i) {
      if (point_[i] != 0) {
        chosen_.push_back(i);
      }
    }
  }

  Solution solve() {
    for (int round = 1; round <= kMostRounds; ++round) {
      const bool has_progressed = improve(round == 1) || blame_another_stage();
      // Only now is a cell that stays far off an outlier, and not the sole witness of some value.
      const bool is_due = (!has_progressed && round > 1) || round == kMostRounds - 1;
      if (is_due && !reject_outliers() && !has_progressed) {
        break;
      }
    }
    weigh(false);
    Solution solution{.problem = linearised(), .rows = rows_at(point_), .is_outlier = is_outlier_};
    for (const Vector& slopes : solution.problem.slopes) {
      solution.is_in_play.push_back(sum_of_squares(slopes) > 0);
    }
    // A value that only a discarded guess needed has returned to its prior.
    std::erase_if(chosen_, [&](std::size_t unknown) {
      return std::abs(point_[unknown]) < kStep && !solution.is_in_play[unknown];
    });
    solution.chosen = chosen_;
    return solution;
  }

 private:
  bool improve(bool is_first) {
    weigh(is_first);
    const Linearised start = linearised();
    chosen_ = worth_fitting(start, chosen_);
    point_ = minimise(start, chosen_,
                      {.residuals = [&](const Vector& point) { return residuals_at(point); },
                       .slopes = [&](const Vector& point) { return slopes_at(point, chosen_); }});
    const double before = sum_of_squares(start.residuals);
    return before - sum_of_squares(residuals_at(point_)) > std::max(kLeastProgress * before, 1.0);
  }

  double cost_at(const Vector& point) {
    return sum_of_squares(residuals_at(point)) + prior_cost(unknowns_, point);
  }

  /// A stage with headroom has no slope, so no small step finds that it is the true limit. This
  /// slows each such stage of the most overrated cell down to the measured rate, and keeps the
  /// best.
  bool blame_another_stage() {
    const Vector residuals = residuals_at(point_);
    std::size_t worst = 0;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      worst = residuals[kResidualsPerCell * i] > residuals[kResidualsPerCell * worst] ? i : worst;
    }
    double best_cost = cost_at(point_) - kLeastLeapGain;
    if (std::pow(residuals[kResidualsPerCell * worst], 2) < kLeastLeapGain) {
      return false;
    }
    const Row row = rows_at(point_)[worst];
    const Vector start = point_;
    std::optional<std::size_t> blamed;
    for (const auto& [value, load] : influences(cells_[worst].setup, row)) {
      const auto unknown =
          std::ranges::find_if(unknowns_, [&, &name = value->name](const auto& own) {
            return own.prior.name == name && own.applies_to(cells_[worst]);
          });
      if (unknown == unknowns_.end() || load >= 1 || load < kLeastLeapLoad) {
        continue;
      }
      const auto index = static_cast<std::size_t>(unknown - unknowns_.begin());
      Vector leap = start;
      leap[index] +=
          std::copysign(log_error(cells_[worst], row) - std::log(load), unknown->slower());
      if (const double cost = cost_at(leap); cost < best_cost) {
        best_cost = cost;
        point_ = leap;
        blamed = index;
      }
    }
    if (blamed && std::ranges::count(chosen_, *blamed) == 0) {
      chosen_.push_back(*blamed);
    }
    return blamed.has_value();
  }

  const std::vector<Row>& rows_at(const Vector& point) {
    if (!simulated_.contains(point)) {
      simulated_[point] = trials_.run_all(cells_, point);
    }
    return simulated_.at(point);
  }

  double rate_error(std::size_t cell, const Row& row) const {
    const bool is_guided = follows_next_stage_[cell] && is_arithmetic(row.outcome.bottleneck);
    const double error =
        log_error(cells_[cell], row) - (is_guided ? std::log(busiest_fittable(row)) : 0);
    return cells_[cell].is_at_ceiling ? std::min(error, 0.0) : error;
  }

  /// How far each cell's kind lies from the model, as a standard deviation.
  Vector typical_errors(double (*sigma_of)(const Vector& sizes)) {
    const std::vector<Row>& rows = rows_at(point_);
    std::map<Kind, Vector> errors;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      errors[kind_of(cells_[i])].push_back(std::abs(log_error(cells_[i], rows[i])));
    }
    std::map<Kind, double> typical;
    for (const auto& [kind, own] : errors) {
      typical[kind] = std::max(sigma_of(own), kLeastSigma);
    }
    Vector by_cell;
    for (const Observation& cell : cells_) {
      by_cell.push_back(typical[kind_of(cell)]);
    }
    return by_cell;
  }

  void weigh(bool is_first) {
    const std::vector<Row>& rows = rows_at(point_);
    const Vector typical = typical_errors(robust_sigma);
    const Vector scatter = typical_errors(plain_sigma);
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      const Observation& cell = cells_[i];
      follows_next_stage_[i] = is_short_of_plateau(cell, rows[i]);
      // What exceeds the model's usual error is for the fit to remove, and no sign of noise.
      const double usual = std::max(usual_error(cell.setup, rows[i]), kLeastSigma);
      const bool is_stalled = rows[i].outcome.limit() == Stage::rnr;
      const double model = is_first || is_stalled ? usual : std::min(scatter[i], usual);
      const double sigma = std::hypot(model, cell.spread);
      const double reach = kHuberSigmas * std::max(sigma, typical[i]);
      const double error = std::max(std::abs(rate_error(i, rows[i])), reach);
      weights_[i] = is_outlier_[i] ? 0 : std::sqrt(reach / error) / sigma;
    }
  }

  bool reject_outliers() {
    const std::vector<Row>& rows = rows_at(point_);
    const Vector typical = typical_errors(robust_sigma);
    bool found = false;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      const double error = std::abs(log_error(cells_[i], rows[i]));
      if (!is_outlier_[i] && error > kOutlierSigmas * std::hypot(typical[i], cells_[i].spread) &&
          error > 2 * usual_error(cells_[i].setup, rows[i])) {
        is_outlier_[i] = found = true;
      }
    }
    return found;
  }

  Vector residuals_at(const Vector& point) {
    const std::vector<Row>& rows = rows_at(point);
    Vector residuals;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      residuals.push_back(weights_[i] * rate_error(i, rows[i]));
      residuals.push_back(weights_[i] * loss_error(cells_[i], rows[i]));
    }
    return residuals;
  }

  /// The values that might move the cell's residuals; simulating for the rest would be waste.
  std::vector<std::string_view> suspects(std::size_t cell, const Row& row) const {
    const Setup& setup = cells_[cell].setup;
    std::vector<std::string_view> names;
    if (is_outlier_[cell] || (is_on_plateau(row) && !follows_next_stage_[cell])) {
      return names;
    }
    // Blocking threads share cores and memory, so a light one still slows the busiest. In
    // ping-pong the stages' times add up.
    const bool interplay = is_socket(setup.cell.transport) || setup.cell.is_ping_pong();
    const double least = (interplay ? 0.1 : 0.8) * busiest_fittable(row);
    for (const auto& [value, load] : influences(setup, row)) {
      if (load >= least) {
        names.emplace_back(value->name);
      }
    }
    return names;
  }

  Columns slopes_at(const Vector& point, const Indices& wanted) {
    const std::vector<Row>& rows = rows_at(point);
    Columns stepped(unknowns_.size(), point);
    for (const std::size_t unknown : wanted) {
      stepped[unknown][unknown] += slowing_step(unknowns_[unknown]);
    }
    std::vector<FitTrial> trials;
    std::vector<std::pair<std::size_t, std::size_t>> places;
    for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
      const auto names = suspects(cell, rows[cell]);
      for (const std::size_t unknown : wanted) {
        if (unknowns_[unknown].applies_to(cells_[cell]) &&
            std::ranges::count(names, unknowns_[unknown].prior.name) > 0) {
          trials.push_back({&cells_[cell], &stepped[unknown]});
          places.emplace_back(cell, unknown);
        }
      }
    }
    const std::vector<Row> changed = trials_.run(trials);
    Columns slopes(unknowns_.size(), Vector(kResidualsPerCell * cells_.size()));
    for (std::size_t i = 0; i < changed.size(); ++i) {
      const std::size_t cell = places[i].first;
      const std::size_t unknown = places[i].second;
      const auto weighted = [&](double change) {
        const double slope = change / slowing_step(unknowns_[unknown]);
        return std::abs(slope) < kLeastSlope ? 0 : weights_[cell] * slope;
      };
      slopes[unknown][kResidualsPerCell * cell] =
          weighted(rate_error(cell, changed[i]) - rate_error(cell, rows[cell]));
      slopes[unknown][kResidualsPerCell * cell + 1] =
          weighted(loss_error(cells_[cell], changed[i]) - loss_error(cells_[cell], rows[cell]));
    }
    return slopes;
  }

  Linearised linearised() {
    std::erase_if(simulated_, [&](const auto& entry) { return entry.first != point_; });
    Indices all(unknowns_.size());
    std::iota(all.begin(), all.end(), 0);
    Linearised problem{
        .point = point_, .residuals = residuals_at(point_), .slopes = slopes_at(point_, all)};
    for (const Unknown& unknown : unknowns_) {
      problem.prior_sigmas.push_back(unknown.prior_sigma);
    }
    return problem;
  }

  std::span<const Observation> cells_;
  FitTrials& trials_;
  const std::vector<Unknown>& unknowns_;
  Vector point_;
  Indices chosen_;
  std::map<Vector, std::vector<Row>> simulated_;

  // For each cell.
  std::vector<bool> follows_next_stage_;
  std::vector<bool> is_outlier_;
  Vector weights_;
};

}  // namespace

double log_error(const Observation& cell, const Row& predicted) {
  return std::log(std::max(speed_of(predicted, cell.basis).value_or(0) / cell.speed, kLeastRatio));
}

double loss_error(const Observation& cell, const Row& predicted) {
  const double kept = 1 - predicted.outcome.loss_pct.value_or(0) / 100;
  return cell.kept ? std::log(std::max(kept, kLeastRatio) / *cell.kept) : 0;
}

double usual_error(const Setup& setup, const Row& predicted) {
  const ErrorSpec& error = setup.platform.error;
  if (setup.cell.is_collective()) {
    return std::lerp(error.link, error.collectives, load_of(predicted, Stage::latency)) / 100;
  }
  if (is_on_plateau(predicted) && !is_socket(setup.cell.transport)) {
    return error.link / 100;
  }
  if (predicted.outcome.limit() == Stage::rnr) {
    return error.stalls / 100;
  }
  return (is_socket(setup.cell.transport) ? error.sockets : error.polled) / 100;
}

Solution solve(std::span<const Observation> cells, const Start& start, FitTrials& trials) {
  return Solver(cells, start, trials).solve();
}

}  // namespace wiretwin::fit
