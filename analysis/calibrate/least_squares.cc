#include "analysis/calibrate/least_squares.h"

#include <algorithm>
#include <eigen3/Eigen/Cholesky>
#include <eigen3/unsupported/Eigen/NonLinearOptimization>
#include <numeric>
#include <optional>

namespace wiretwin::fit {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr Index kMostEvaluations = 6;
/// The simulator's own noise hides a smaller gain.
constexpr double kLeastRelativeGain = 0.02;

/// An unknown is told apart if this share of its slopes' squares is unlike the chosen ones'.
constexpr double kLeastNovelty = 0.02;
/// It is then fitted if that lowers the squares by this much, or if it is known to this sigma.
constexpr double kNotableGain = 3;
constexpr double kSureSigma = 0.1;
/// This much is left only where the chosen ones have run out of reach, so any other may help.
constexpr double kDecisiveGain = 9;

Index index(std::size_t size) { return static_cast<Index>(size); }

Indices all_of(const Linearised& problem) {
  Indices all(problem.point.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

/// The residuals, then the chosen unknowns' distances from their priors.
VectorXd stacked(const Linearised& problem, const Indices& chosen) {
  Vector all = problem.residuals;
  for (const std::size_t unknown : chosen) {
    all.push_back(problem.point[unknown] / problem.prior_sigmas[unknown]);
  }
  return VectorXd::Map(all.data(), index(all.size()));
}

MatrixXd jacobian(const Linearised& problem, const Indices& chosen) {
  const Index rows = index(problem.residuals.size());
  MatrixXd matrix = MatrixXd::Zero(rows + index(chosen.size()), index(chosen.size()));
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    matrix.col(index(i)).head(rows) = VectorXd::Map(problem.slopes[chosen[i]].data(), rows);
    matrix(rows + index(i), index(i)) = 1 / problem.prior_sigmas[chosen[i]];
  }
  return matrix;
}

MatrixXd gram(const MatrixXd& matrix) { return matrix.transpose().lazyProduct(matrix); }

MatrixXd inverse_of_gram(const MatrixXd& matrix) {
  return gram(matrix).llt().solve(MatrixXd::Identity(matrix.cols(), matrix.cols()));
}

Vector moved(Vector point, const Indices& chosen, const VectorXd& step) {
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    point[chosen[i]] += step(index(i));
  }
  return point;
}

/// As Eigen wants it; its argument is the step from the start.
class Functor {
 public:
  Functor(const Linearised& start, const Indices& chosen, const Functions& functions)
      : start_(start), chosen_(chosen), functions_(functions), here_(start) {}

  Index values() const { return index(start_.residuals.size() + chosen_.size()); }

  int operator()(const VectorXd& step, VectorXd& residuals) {
    here_.point = moved(start_.point, chosen_, step);
    here_.residuals = functions_.residuals(here_.point);
    residuals = stacked(here_, chosen_);
    return 0;
  }

  int df(const VectorXd& step, MatrixXd& slopes) {
    const Vector point = moved(start_.point, chosen_, step);
    here_.slopes = point == start_.point ? start_.slopes : functions_.slopes(point);
    slopes = jacobian(here_, chosen_);
    return 0;
  }

 private:
  const Linearised& start_;
  const Indices& chosen_;
  const Functions& functions_;
  Linearised here_;
};

/// Leaves in a Gram matrix what the pivot's column cannot explain.
void sweep(MatrixXd& products, Index pivot, double ridge) {
  const VectorXd column = products.col(pivot);
  products -= column.lazyProduct(column.transpose()) / (column(pivot) + ridge);
}

}  // namespace

Vector minimise(const Linearised& start, const Indices& chosen, const Functions& functions) {
  if (chosen.empty()) {
    return start.point;
  }
  Functor functor(start, chosen, functions);
  Eigen::LevenbergMarquardt<Functor> solver(functor);
  // The unknowns are logarithms, so one scale suits all, and a first step of 1 is far enough.
  solver.useExternalScaling = true;
  solver.diag = VectorXd::Ones(index(chosen.size()));
  solver.parameters.factor = 1;
  solver.parameters.maxfev = kMostEvaluations;
  solver.parameters.ftol = kLeastRelativeGain;
  VectorXd step = VectorXd::Zero(index(chosen.size()));
  solver.minimize(step);
  return moved(start.point, chosen, step);
}

Indices worth_fitting(const Linearised& problem, Indices chosen) {
  const Indices all = all_of(problem);
  const Index size = index(all.size());
  const MatrixXd slopes = jacobian(problem, all);
  MatrixXd with_residuals(slopes.rows(), size + 1);
  with_residuals << slopes, stacked(problem, all);
  MatrixXd posterior = gram(with_residuals);
  MatrixXd data = gram(slopes.topRows(index(problem.residuals.size())));
  const VectorXd whole = data.diagonal();

  const auto take = [&](std::size_t unknown) {
    sweep(posterior, index(unknown), 0);
    sweep(data, index(unknown), 1e-6);
  };
  std::ranges::for_each(chosen, take);
  while (true) {
    std::optional<std::size_t> best;
    double best_score = 0;
    for (const std::size_t unknown : all) {
      const Index i = index(unknown);
      if (std::ranges::count(chosen, unknown) > 0) {
        continue;
      }
      const double gain = posterior(i, size) * posterior(i, size) / posterior(i, i);
      const bool is_novel = data(i, i) > kLeastNovelty * whole(i);
      const bool is_sure = data(i, i) * kSureSigma * kSureSigma >= 1;
      // Among equal gains, the one that the residuals say most about.
      const double score = gain + std::log1p(std::max(data(i, i), 0.0));
      if ((gain >= kDecisiveGain || (is_novel && (is_sure || gain >= kNotableGain))) &&
          score > best_score) {
        best = unknown;
        best_score = score;
      }
    }
    if (!best) {
      return chosen;
    }
    chosen.push_back(*best);
    take(*best);
  }
}

Vector linear_solution(const Linearised& problem, const Indices& chosen) {
  const MatrixXd slopes = jacobian(problem, chosen);
  const VectorXd gradient = slopes.transpose().lazyProduct(stacked(problem, chosen));
  return moved(problem.point, chosen, -inverse_of_gram(slopes).lazyProduct(gradient));
}

Columns covariance(const Linearised& problem) {
  const MatrixXd matrix = inverse_of_gram(jacobian(problem, all_of(problem)));
  Columns columns;
  for (Index i = 0; i < matrix.cols(); ++i) {
    columns.emplace_back(matrix.col(i).begin(), matrix.col(i).end());
  }
  return columns;
}

Vector leverages(const Linearised& problem, const Indices& chosen) {
  const MatrixXd slopes = jacobian(problem, chosen);
  const MatrixXd weighted = slopes.lazyProduct(inverse_of_gram(slopes));
  Vector shares;
  for (Index row = 0; row < index(problem.residuals.size()); ++row) {
    shares.push_back(weighted.row(row).dot(slopes.row(row)));
  }
  return shares;
}

}  // namespace wiretwin::fit
