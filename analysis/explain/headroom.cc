#include "analysis/explain/headroom.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "model/scenario/timing.h"

namespace wiretwin {
namespace {

/// Of the amount of data.
constexpr double kHeadroomResolution = 0.005;
constexpr double kSlightestLoad = 1e-4;

/// Multiples of a cell's data.
struct Margin {
  bool is_narrow() const { return fails <= passes * (1 + kHeadroomResolution); }
  double middle() const { return std::sqrt(passes * fails); }

  std::size_t cell = 0;
  double passes = 1;
  double fails = 1;
};

Setup with_more_data(const Setup& setup, double factor) {
  const Cell& cell = setup.cell;
  Assignment more = cell.has_bursts() ? Assignment{"burst_us", to_microseconds(cell.burst_time)}
                                      : Assignment{"target_gbps", cell.target.in_gbps()};
  more.value =
      std::min(std::get<double>(more.value) * factor, variable_named(more.name).domain.max);
  return with_changes(setup, std::array{more});
}

}  // namespace

StageUse busiest_stage(const Row& row) {
  return std::ranges::max(row.stages, {},
                          [](const StageUse& stage) { return stage.is_wait ? 0 : stage.load; });
}

void find_headroom(const Plan& cells, std::span<Explanation> explanations, const Backend& backend,
                   const RunOptions& options) {
  std::vector<Margin> margins;
  for (std::size_t i = 0; i < explanations.size(); ++i) {
    const Row& row = explanations[i].row;
    if (!keeps_up(row) || row.stages.empty()) {
      continue;
    }
    const double most = 1 / std::max(busiest_stage(row).load, kSlightestLoad);
    const bool is_even = !row.cell.has_bursts() && !row.cell.has_stalls();
    explanations[i].headroom_pct = is_even ? 100 * most - 100 : 0;
    if (!is_even) {
      margins.push_back(
          {.cell = i,
           .fails = row.cell.has_bursts() ? std::min(most, 1 / duty_of(row.cell)) : most});
    }
  }
  // All cells' trials run together.
  for (std::erase_if(margins, std::mem_fn(&Margin::is_narrow)); !margins.empty();
       std::erase_if(margins, std::mem_fn(&Margin::is_narrow))) {
    Plan plan;
    for (const Margin& margin : margins) {
      plan.setups.push_back(with_more_data(cells.setups[margin.cell], margin.middle()));
      plan.rows.push_back({.cell = plan.setups.back().cell});
    }
    const std::vector<Row> rows = run_plan(plan, backend, options);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      Margin& margin = margins[i];
      (keeps_up(rows[i]) ? margin.passes : margin.fails) = margin.middle();
      explanations[margin.cell].headroom_pct = 100 * margin.passes - 100;
    }
  }
}

}  // namespace wiretwin
