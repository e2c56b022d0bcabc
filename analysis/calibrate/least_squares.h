// Least squares with a normal prior about 0 on each unknown. Residuals are in standard deviations.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace wiretwin::fit {

using Vector = std::vector<double>;
using Columns = std::vector<Vector>;  ///< One for each unknown.
using Indices = std::vector<std::size_t>;

/// The problem near one point.
struct Linearised {
  Vector point;
  Vector prior_sigmas;
  Vector residuals;
  Columns slopes;
};

struct Functions {
  std::function<Vector(const Vector& point)> residuals;
  /// Only the chosen unknowns' columns are read.
  std::function<Columns(const Vector& point)> slopes;
};

/// Levenberg-Marquardt over the chosen unknowns, from `start`, for a few steps.
Vector minimise(const Linearised& start, const Indices& chosen, const Functions& functions);

/// `chosen`, and after them the unknowns that the residuals can tell apart from those before.
Indices worth_fitting(const Linearised& problem, Indices chosen);

/// The least of the linear problem over the chosen unknowns.
Vector linear_solution(const Linearised& problem, const Indices& chosen);

/// Of all unknowns, so that one which stands in for others is no surer than they are.
Columns covariance(const Linearised& problem);

/// How much of each residual the chosen unknowns absorb, from 0 to 1.
Vector leverages(const Linearised& problem, const Indices& chosen);

}  // namespace wiretwin::fit
