#include "analysis/calibrate/restarts.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/statistics.h"
#include "model/uncertainty/influence.h"

namespace wiretwin::fit {
namespace {

/// Misfits are sums of squared standard deviations. No error costs more than an outlier does.
constexpr double kOutlierMisfit = 25;
constexpr double kNotableMisfit = 4;
constexpr double kRivalMisfit = 9;
/// A value that the fit slowed by less may just have been a little off.
constexpr double kNotableSlowing = 0.2;
constexpr int kMostLeaps = 5;
constexpr double kCloseEnough = 0.01;

/// The same whatever limits the cell, so that two fits can be compared.
double misfit_of(const Observation& cell, double error) {
  const ErrorSpec& spec = cell.setup.platform.error;
  const double of_stream = is_socket(cell.setup.cell.transport) ? spec.sockets : spec.polled;
  const double usual = (cell.setup.cell.is_collective() ? spec.collectives : of_stream) / 100;
  return std::min(std::pow(error / std::hypot(usual, cell.spread), 2), kOutlierMisfit);
}

double misfit_of(const Observation& cell, const Row& row) {
  const double error = log_error(cell, row);
  return misfit_of(cell, cell.is_at_ceiling ? std::min(error, 0.0) : error) +
         misfit_of(cell, loss_error(cell, row));
}

class Restarts {
 public:
  Restarts(std::span<const Observation> cells, const std::vector<Row>& at_priors, FitTrials& trials)
      : cells_(cells),
        at_priors_(at_priors),
        trials_(trials),
        unknowns_(trials.unknowns()),
        best_(solve(cells, from_priors(), trials)) {}

  BestFit run() {
    leave_out_wildest();
    std::vector<RivalFit> challenges = all_challenges();
    const auto strongest = std::ranges::min_element(challenges, {}, &RivalFit::misfit);
    if (strongest != challenges.end() && strongest->misfit < misfit(best_) - 1) {
      restart({strongest->rival.point, strongest->rows, best_.is_outlier});
      challenges = all_challenges();
    }
    std::vector<Rival> rivals;
    for (const RivalFit& challenge : challenges) {
      if (challenge.misfit < misfit(best_) + kRivalMisfit) {
        rivals.push_back(challenge.rival);
      }
    }
    return {std::move(best_), std::move(rivals)};
  }

 private:
  struct RivalFit {
    Rival rival;
    double misfit = 0;
    std::vector<Row> rows;
  };

  Start from_priors() const {
    return {.point = Vector(unknowns_.size()),
            .rows = at_priors_,
            .is_outlier = std::vector<bool>(cells_.size())};
  }

  double misfit(const Vector& point, const std::vector<Row>& rows,
                const std::vector<bool>& is_outlier) const {
    double sum = prior_cost(unknowns_, point);
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      sum += is_outlier[i] ? kOutlierMisfit : misfit_of(cells_[i], rows[i]);
    }
    return sum;
  }

  double misfit(const Solution& solution) const {
    return misfit(solution.problem.point, solution.rows, solution.is_outlier);
  }

  void restart(const Start& start) {
    if (Solution other = solve(cells_, start, trials_); misfit(other) < misfit(best_)) {
      best_ = std::move(other);
    }
  }

  /// Among few cells, a fit that bends towards a wild one makes its neighbours look as wild.
  void leave_out_wildest() {
    std::map<Kind, Indices> groups;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      groups[kind_of(cells_[i])].push_back(i);
    }
    for (const auto& [kind, members] : groups) {
      Vector errors;
      for (const std::size_t i : members) {
        errors.push_back(log_error(cells_[i], at_priors_[i]));
      }
      const double usual = median(errors);
      const auto furthest = std::ranges::max_element(
          errors, {}, [&](double error) { return std::abs(error - usual); });
      const std::size_t wildest = members[static_cast<std::size_t>(furthest - errors.begin())];
      const bool harms_others = std::ranges::any_of(members, [&](std::size_t i) {
        return i != wildest && misfit_of(cells_[i], best_.rows[i]) > kNotableMisfit;
      });
      if (harms_others && misfit_of(cells_[wildest], *furthest - usual) >= kOutlierMisfit) {
        Start start = from_priors();
        for (std::size_t i = 0; i < cells_.size(); ++i) {
          start.is_outlier[i] =
              kind_of(cells_[i]) == kind ? i == wildest : static_cast<bool>(best_.is_outlier[i]);
        }
        restart(start);
      }
    }
  }

  /// The cell that asked most for the value to be slowed. A socket's stages all slow each other,
  /// so the solver sees their slopes without this.
  std::optional<std::size_t> witness_of(const Unknown& fitted) const {
    std::optional<std::size_t> witness;
    double most = kNotableSlowing / 2;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      const double error = log_error(cells_[i], at_priors_[i]);
      if (error > most && !best_.is_outlier[i] && !is_socket(cells_[i].setup.cell.transport) &&
          fitted.applies_to(cells_[i]) && decides(fitted.prior, best_.rows[i].outcome.bottleneck)) {
        most = error;
        witness = i;
      }
    }
    return witness;
  }

  Row simulate(const Observation& cell, const Vector& point) {
    return trials_.run_all({&cell, 1}, point).front();
  }

  static double load_on(const Unknown& unknown, const Observation& cell, const Row& row) {
    const std::vector<Influence> all = influences(cell.setup, row);
    const auto found = std::ranges::find(all, unknown.prior.name,
                                         [](const Influence& each) { return each.value->name; });
    return found == all.end() || !unknown.applies_to(cell) ? 0 : found->load;
  }

  /// Slows the value until the cell's rate is met. It may be a small part of its stage's time, so
  /// one leap is not enough.
  Row slow_to_fit(std::size_t other, const Observation& cell, Row row, Vector& point) {
    for (int leap = 0; leap < kMostLeaps && log_error(cell, row) > kCloseEnough; ++leap) {
      const double load = load_on(unknowns_[other], cell, row);
      if (load <= 0) {
        break;
      }
      point[other] += unknowns_[other].slower() * (log_error(cell, row) - std::log(load));
      if (prior_cost(unknowns_, point) > misfit(best_) + kRivalMisfit) {
        break;
      }
      row = simulate(cell, point);
    }
    return row;
  }

  /// For each other stage of the witness, its likeliest value.
  std::map<std::string, RivalFit> challenges_to(std::size_t fitted) {
    const std::optional<std::size_t> witness = witness_of(unknowns_[fitted]);
    Vector base = best_.problem.point;
    if (!witness || base[fitted] * unknowns_[fitted].slower() < kNotableSlowing) {
      return {};
    }
    base[fitted] = 0;
    const Observation& cell = cells_[*witness];
    const Row unslowed = simulate(cell, base);
    std::map<std::string, RivalFit> by_stage;
    for (std::size_t other = 0; other < unknowns_.size(); ++other) {
      if (decides(unknowns_[other].prior, best_.rows[*witness].outcome.bottleneck)) {
        continue;
      }
      Vector point = base;
      const Row row = slow_to_fit(other, cell, unslowed, point);
      const double least = prior_cost(unknowns_, point) + misfit_of(cell, row);
      const auto known = by_stage.find(row.outcome.bottleneck);
      if (point != base && least < misfit(best_) + kRivalMisfit &&
          (known == by_stage.end() || least < known->second.misfit)) {
        by_stage[row.outcome.bottleneck] = {{fitted, other, std::move(point)}, least};
      }
    }
    return by_stage;
  }

  std::vector<RivalFit> all_challenges() {
    std::vector<RivalFit> challenges;
    for (const std::size_t fitted : best_.chosen) {
      for (auto& [stage, challenge] : challenges_to(fitted)) {
        challenge.rows = trials_.run_all(cells_, challenge.rival.point);
        challenge.misfit = misfit(challenge.rival.point, challenge.rows, best_.is_outlier);
        challenges.push_back(std::move(challenge));
      }
    }
    return challenges;
  }

  std::span<const Observation> cells_;
  const std::vector<Row>& at_priors_;
  FitTrials& trials_;
  const std::vector<Unknown>& unknowns_;
  Solution best_;
};

}  // namespace

BestFit best_fit(std::span<const Observation> cells, const std::vector<Row>& at_priors,
                 FitTrials& trials) {
  return Restarts(cells, at_priors, trials).run();
}

}  // namespace wiretwin::fit
