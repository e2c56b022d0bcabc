#include "analysis/explain/explain.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "analysis/explain/headroom.h"
#include "model/base/error.h"
#include "model/rows/unsent.h"
#include "model/scenario/timing.h"

namespace wiretwin {
namespace {

/// Of a target. Some is still on its way when the run ends.
constexpr double kNearlyAll = 0.99;
/// A change that leaves no more than this share of the loss is a step towards a cure.
constexpr double kMuchLessLoss = 0.75;

Plan distinct_cells(const Plan& plan) {
  Plan distinct;
  std::set<std::string> seen;
  for (std::size_t i = 0; i < plan.rows.size(); ++i) {
    if (seen.insert(identity(plan.setups[i].cell)).second) {
      distinct.rows.push_back(plan.rows[i]);
      distinct.setups.push_back(plan.setups[i]);
    }
    if (std::ssize(seen) > kMostExplainedCells) {
      throw InputError(fmt::format("explain takes at most {} cells; choose some with --set",
                                   kMostExplainedCells));
    }
  }
  return distinct;
}

void judge(Trial& trial, const Row& unchanged) {
  const Figure old_rate = rate_of(unchanged);
  const Figure new_rate = rate_of(trial.row);
  if (!new_rate || !old_rate) {
    return;
  }
  if (*old_rate == 0) {
    trial.helps = *new_rate > 0;
    return;
  }
  const Figure old_time = time_to_shorten(unchanged);
  const Figure new_time = time_to_shorten(trial.row);
  const double gain =
      100 * ((old_time && new_time ? *old_time / *new_time : *new_rate / *old_rate) - 1);
  trial.gain_pct = rounded_figure(gain);
  const double missed = missing_pct(unchanged).value_or(0);
  const double misses = missing_pct(trial.row).value_or(0);
  double least_gain = kLeastGainPct;
  if (needs_cure(unchanged) && misses <= kMuchLessLoss * missed) {
    least_gain = -kLeastGainPct;
  } else if (missed > 0 && misses == 0) {
    least_gain = 0;
  }
  trial.helps = trial.row.outcome.loss_pct.value_or(0) <= unchanged.outcome.loss_pct.value_or(0) &&
                misses <= missed && gain >= least_gain;
}

std::optional<Setup> if_allowed(const Setup& setup, const Change& change) {
  try {
    return with_changes(setup, change.assignments);
  } catch (const InputError&) {
    return std::nullopt;  // Such as a payload that no longer fits a packet.
  }
}

/// Adds a trial of each change that `propose` gives for a cell. All cells' trials run together.
template <class Propose>
void try_changes(const Plan& cells, std::vector<Explanation>& explanations, const Backend& backend,
                 const RunOptions& options, Propose propose) {
  Plan plan;
  std::vector<std::pair<Explanation*, Change>> tried;
  for (std::size_t i = 0; i < explanations.size(); ++i) {
    if (!rate_of(explanations[i].row)) {
      continue;
    }
    for (Change& change : propose(cells.setups[i], explanations[i])) {
      if (const std::optional<Setup> changed = if_allowed(cells.setups[i], change)) {
        plan.rows.push_back({.cell = changed->cell, .extras = cells.rows[i].extras});
        plan.setups.push_back(*changed);
        tried.emplace_back(&explanations[i], std::move(change));
      }
    }
  }
  std::vector<Row> rows = run_plan(plan, backend, options);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    auto& [explanation, change] = tried[i];
    explanation->trials.push_back({std::move(change), std::move(rows[i])});
    judge(explanation->trials.back(), explanation->row);
  }
}

bool cures(const Trial& trial) { return trial.helps && missing_pct(trial.row) == 0; }

/// Where two stages are full at once, a change that relieves one only moves the bottleneck. It may
/// help together with another. One that was not enough may be when it is made again.
std::vector<Change> pairs_worth_trying(const Explanation& explanation) {
  const std::vector<Trial>& trials = explanation.trials;
  std::vector<Change> pairs;
  const auto is_enough = [&](const Trial& trial) {
    return needs_cure(explanation.row) ? cures(trial) : trial.helps;
  };
  if (keeps_up(explanation.row) || std::ranges::any_of(trials, is_enough)) {
    return pairs;
  }
  const auto moves_limit = [&](const Trial& trial) {
    return trial.helps || (trial.gain_pct > -kLeastGainPct &&
                           trial.row.outcome.bottleneck != explanation.row.outcome.bottleneck);
  };
  for (auto first = trials.begin(); first != trials.end(); ++first) {
    if (std::optional<Change> again = twice_over(first->change); again && first->helps) {
      pairs.push_back(std::move(*again));
    }
    for (auto second = first + 1; second != trials.end(); ++second) {
      if (moves_limit(*first) || moves_limit(*second)) {
        pairs.push_back(combined(first->change, second->change));
      }
    }
  }
  return pairs;
}

void rank(std::vector<Trial>& trials, bool by_cure) {
  std::ranges::stable_sort(trials, {}, [&](const Trial& trial) {
    // The rest keep their order, since their differences are noise.
    return std::tuple(!trial.helps, by_cure && !cures(trial), trial.change.effort,
                      trial.helps ? -trial.gain_pct.value_or(rate_of(trial.row).value_or(0)) : 0);
  });
}

Row with_columns(Row row, std::vector<ExtraColumn> columns) {
  // The input may be an earlier explanation's rows.
  std::erase_if(row.extras, [&](const ExtraColumn& extra) {
    return find_named(columns, extra.name) != nullptr;
  });
  std::ranges::move(columns, std::back_inserter(row.extras));
  return row;
}

std::vector<ExtraColumn> columns_for(const Trial* trial) {
  const bool is_trial = trial != nullptr;
  return {{"change", is_trial ? trial->change.words : ""},
          {"change_settings", is_trial ? settings_of(trial->change) : ""},
          {"effort", is_trial ? std::string(name_of(trial->change.effort)) : ""},
          {"gain_pct", is_trial && trial->gain_pct ? to_text(*trial->gain_pct) : "", true},
          {"helps", is_trial ? fmt::to_string(trial->helps) : "", true}};
}

}  // namespace

bool keeps_up(const Row& row) {
  const Cell& cell = row.cell;
  return cell.is_paced() && !cell.is_collective() && !cell.has_traffic_file() && cell.flow == 0 &&
         !cell.is_ping_pong() && missing_pct(row) == 0 &&
         row.outcome.gbps >= kNearlyAll * mean_target(cell).in_gbps();
}

bool needs_cure(const Row& row) {
  return row.unsent_pct > 0 ||
         (row.outcome.loss_pct > 0 && (row.cell.is_paced() || row.cell.has_bursts()));
}

Figure time_to_shorten(const Row& row) {
  if (row.cell.has_traffic_file()) {
    return row.outcome.time_us;  // Its transfers move the same data, sooner or later.
  }
  return row.cell.is_ping_pong() && !row.cell.is_collective() ? row.outcome.latency_p50_us
                                                              : std::nullopt;
}

std::vector<Explanation> explain(const Plan& plan, const Backend& backend,
                                 const RunOptions& options) {
  const Plan cells = distinct_cells(plan);
  std::vector<Explanation> explanations;
  for (Row& row : run_plan(cells, backend, options)) {
    explanations.push_back({std::move(row)});
  }
  try_changes(cells, explanations, backend, options,
              [](const Setup& setup, const Explanation&) { return changes_for(setup); });
  std::vector<std::ptrdiff_t> singles;
  singles.reserve(explanations.size());
  for (const Explanation& explanation : explanations) {
    singles.push_back(std::ssize(explanation.trials));
  }
  try_changes(cells, explanations, backend, options,
              [](const Setup&, const Explanation& so_far) { return pairs_worth_trying(so_far); });
  for (std::size_t i = 0; i < explanations.size(); ++i) {
    std::vector<Trial>& trials = explanations[i].trials;
    // Nobody expects a pair of useless changes to help, so those are not worth telling.
    const bool by_cure = needs_cure(explanations[i].row);
    const bool has_help = std::any_of(trials.begin(), trials.begin() + singles[i],
                                      [](const Trial& trial) { return trial.helps; });
    trials.erase(
        std::remove_if(trials.begin() + singles[i], trials.end(),
                       [&](const Trial& trial) { return has_help ? !cures(trial) : !trial.helps; }),
        trials.end());
    rank(trials, by_cure);
  }
  find_headroom(cells, explanations, backend, options);
  return explanations;
}

std::vector<Row> rows_of(std::span<const Explanation> explanations) {
  std::vector<Row> rows;
  for (const Explanation& explanation : explanations) {
    rows.push_back(with_columns(explanation.row, columns_for(nullptr)));
    for (const Trial& trial : explanation.trials) {
      rows.push_back(with_columns(trial.row, columns_for(&trial)));
    }
  }
  return rows;
}

}  // namespace wiretwin
