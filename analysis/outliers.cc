#include "analysis/outliers.h"

#include <fmt/format.h>

#include <map>

#include "analysis/compare.h"
#include "analysis/statistics.h"

namespace wiretwin {
namespace {

constexpr std::size_t kFewestRepeats = 3;
constexpr std::size_t kMostNamed = 10;
constexpr double kLeastDistance = 0.05;
/// Median absolute deviations in 3.5 standard deviations, Iglewicz and Hoaglin's limit.
constexpr double kDeviations = 5.2;

struct RepeatRows {
  std::vector<std::size_t> rows;
  std::vector<Figure> figures;
};

/// How far from `centre` a figure may lie.
double reach(const std::vector<double>& figures, double centre) {
  std::vector<double> distances(figures.size());
  std::ranges::transform(figures, distances.begin(),
                         [&](double figure) { return std::abs(figure - centre); });
  // A few repeats often lie close together by chance.
  const double caution = 1 + 2 / static_cast<double>(figures.size() - 2);
  return std::max(kLeastDistance * centre, kDeviations * caution * median(distances));
}

}  // namespace

Figure outlier_figure(const Outcome& outcome) {
  if (outcome.has_failed() || outcome.status == Status::pending) {
    return std::nullopt;
  }
  if (outcome.gbps) {
    return outcome.gbps;
  }
  return outcome.time_us ? outcome.time_us : outcome.latency_p50_us;
}

std::vector<bool> find_outliers(std::span<const Figure> repeats) {
  std::vector<double> figures;
  for (const Figure& figure : repeats) {
    if (figure) {
      figures.push_back(*figure);
    }
  }
  std::vector<bool> outliers(repeats.size());
  if (figures.size() >= kFewestRepeats) {
    const double centre = median(figures);
    const double limit = reach(figures, centre);
    for (std::size_t i = 0; i < repeats.size(); ++i) {
      outliers[i] = std::abs(repeats[i].value_or(centre) - centre) > limit;
    }
  }
  return outliers;
}

std::vector<bool> find_outliers(std::span<const Row> rows) {
  std::map<std::string, RepeatRows> cells;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    RepeatRows& repeats = cells[loose_identity(rows[i].cell)];
    repeats.rows.push_back(i);
    repeats.figures.push_back(outlier_figure(rows[i].outcome));
  }
  std::vector<bool> outliers(rows.size());
  for (const auto& [cell, repeats] : cells) {
    const std::vector<bool> among_repeats = find_outliers(repeats.figures);
    for (std::size_t i = 0; i < repeats.rows.size(); ++i) {
      outliers[repeats.rows[i]] = among_repeats[i];
    }
  }
  return outliers;
}

std::string outlier_summary(std::span<const Row> rows) {
  const std::vector<bool> outliers = find_outliers(rows);
  std::string named;
  std::size_t count = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (outliers[i] && ++count <= kMostNamed) {
      named += fmt::format("{}row {}", named.empty() ? "" : ", ", i + 1);
    }
  }
  return count == 0 ? ""
                    : fmt::format("Outliers among their repeats, all kept: {} ({}{})\n", count,
                                  named, count > kMostNamed ? " and more" : "");
}

}  // namespace wiretwin
