#include "analysis/calibrate/next_cells.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "model/scenario/settings.h"
#include "model/scenario/variable.h"
#include "model/uncertainty/interval.h"

namespace wiretwin::fit {
namespace {

constexpr std::size_t kMostSuggestions = 4;
constexpr std::size_t kEnoughSizes = 2;
constexpr double kTellingRatio = 1.1;

/// The machine and the program of `like`, with all else at its default.
Setup plain(const Setup& like) {
  Cell cell;
  for (const std::string_view name : {"platform", "software", "hosts", "link_gbps", "mtu",
                                      "pcie_gen", "pcie_lanes", "collective", "ranks"}) {
    if (const Setting& setting = setting_named(name); like.is_stated(setting)) {
      setting.write(cell, setting.read(like.cell));
    }
  }
  // Long enough to show the bottleneck, which is all that is wanted.
  assign(cell, "duration_s", Duration(std::chrono::milliseconds(50)));
  assign(cell, "transport", like.cell.transport);
  assign(cell, "payload_bytes", like.cell.payload);
  return make_setup(std::move(cell), like.platform, like.software);
}

std::vector<Setup> candidates_like(const Setup& like) {
  std::vector<Setup> candidates;
  if (like.cell.is_llm_step()) {
    for (const double tokens : {1, 32, 4096}) {
      const std::vector<Assignment> changes{{"llm_tokens", tokens}};
      candidates.push_back(with_changes(like, changes));
    }
    return candidates;
  }
  if (like.cell.is_collective()) {
    for (const double size : {0x1p10, 0x1p16, 0x1p22, 0x1p28}) {
      const std::vector<Assignment> changes{{"payload_bytes", size}};
      candidates.push_back(with_changes(plain(like), changes));
    }
    return candidates;
  }
  for (const Transport transport : like.software.transports) {
    const std::string more = transport == Transport::dpdk ? "rx_queues" : "pairs";
    for (const double ways : {1, 2}) {
      for (const double size : {64, 1024, 8000, 1 << 20}) {
        const std::vector<Assignment> changes{
            {"transport", std::string(name_of(transport))}, {"payload_bytes", size}, {more, ways}};
        try {
          candidates.push_back(with_changes(plain(like), changes));
        } catch (const SettingError&) {
          break;  // Too large for the transport, as the next size would be.
        }
      }
    }
  }
  return candidates;
}

auto key_of(const Row& row) {
  return std::tuple(row.cell.software, row.cell.transport, row.outcome.bottleneck);
}

std::vector<Row> rows_at(const Vector& point, std::span<const Setup> candidates,
                         FitTrials& trials) {
  std::vector<Observation> cells;
  cells.reserve(candidates.size());
  for (const Setup& candidate : candidates) {
    cells.push_back({.setup = candidate});
  }
  return trials.run_all(cells, point);
}

/// The cell of a measured transport on which two fits differ most, if they do clearly.
std::optional<std::size_t> most_telling(std::span<const Row> first, std::span<const Row> second,
                                        const std::set<Transport>& measured) {
  std::optional<std::size_t> telling;
  double widest = kTellingRatio;
  for (std::size_t i = 0; i < first.size(); ++i) {
    const auto [low, high] =
        std::minmax({rate_of(first[i]).value_or(0), rate_of(second[i]).value_or(0)});
    if (measured.contains(first[i].cell.transport) && low > 0 && high > widest * low) {
      widest = high / low;
      telling = i;
    }
  }
  return telling;
}

}  // namespace

std::vector<Suggestion> next_cells(std::span<const Observation> cells, const BestFit& fit,
                                   FitTrials& trials) {
  const Solution& solution = fit.solution;
  std::map<decltype(key_of(Row{})), std::set<Bytes>> sizes;
  std::set<std::string> programs;
  std::set<Transport> measured;
  std::vector<Setup> candidates;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const Cell& cell = cells[i].setup.cell;
    sizes[key_of(solution.rows[i])].insert(cell.payload);
    measured.insert(cell.transport);
    if (programs.insert(cell.software).second) {
      std::ranges::move(candidates_like(cells[i].setup), std::back_inserter(candidates));
    }
  }
  const std::vector<Row> rows = rows_at(solution.problem.point, candidates, trials);

  const auto is_useless = [&](const Row& row) {
    const std::set<Bytes>& seen = sizes[key_of(row)];
    return !rate_of(row) || is_arithmetic(row.outcome.bottleneck) || seen.size() >= kEnoughSizes ||
           seen.contains(row.cell.payload);
  };
  // Unseen stages first, and among them those of the transports that the user evidently has.
  const auto rank = [&](const Row& row) {
    return std::tuple(is_useless(row), sizes[key_of(row)].size(),
                      !measured.contains(row.cell.transport));
  };
  std::vector<Suggestion> suggestions;
  std::set<std::size_t> suggested;
  const auto suggest = [&](std::size_t i) {
    sizes[key_of(rows[i])].insert(rows[i].cell.payload);
    if (suggestions.size() < kMostSuggestions && suggested.insert(i).second) {
      suggestions.push_back({telling_settings(candidates[i]), rows[i].outcome.bottleneck});
    }
  };
  for (const Rival& rival : fit.rivals) {
    if (const auto i = most_telling(rows, rows_at(rival.point, candidates, trials), measured)) {
      suggest(*i);
    }
  }
  while (!rows.empty() && suggestions.size() < kMostSuggestions) {
    const auto best = std::ranges::min_element(rows, {}, rank);
    if (is_useless(*best)) {
      break;
    }
    suggest(static_cast<std::size_t>(best - rows.begin()));
  }
  return suggestions;
}

}  // namespace wiretwin::fit
