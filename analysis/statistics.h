// Plain statistics of a few figures. None may be given an empty list.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace wiretwin {

inline double mean(const std::vector<double>& figures) {
  return std::accumulate(figures.begin(), figures.end(), 0.0) / static_cast<double>(figures.size());
}

inline double median(std::vector<double> figures) {
  std::ranges::sort(figures);
  return std::midpoint(figures[(figures.size() - 1) / 2], figures[figures.size() / 2]);
}

/// Of a sample; 0 for a single figure.
inline double standard_deviation(const std::vector<double>& figures) {
  const double centre = mean(figures);
  double squares = 0;
  for (const double figure : figures) {
    squares += (figure - centre) * (figure - centre);
  }
  return figures.size() < 2 ? 0 : std::sqrt(squares / static_cast<double>(figures.size() - 1));
}

}  // namespace wiretwin
