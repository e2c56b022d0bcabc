#include "sim/simulator.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "model/uncertainty/influence.h"
#include "model/uncertainty/interval.h"
#include "sim/run/collective_cell.h"
#include "sim/run/ignored_settings.h"
#include "sim/run/stream_cell.h"

namespace wiretwin::sim {
namespace {

/// An estimate that is out by a factor of two could make such a stage the limit.
constexpr double kLoadThatMatters = 0.5;

/// Adds what every prediction has: what it ignored, the estimates that it rests on, its interval.
void qualify(Row& row, const Setup& setup, const std::vector<std::string>& ignored) {
  if (!ignored.empty()) {
    add_note(row, {Note::Kind::ignored_settings,
                   fmt::format("the prediction ignores {}, which {} no effect on this cell",
                               fmt::join(ignored, ", "), ignored.size() > 1 ? "have" : "has")});
  }
  std::vector<std::string_view> estimates;
  for (const auto& [value, load] : influences(setup, row)) {
    if (value->origin == Origin::estimated && load >= kLoadThatMatters) {
      estimates.emplace_back(value->name);
    }
  }
  if (!estimates.empty()) {
    add_note(row, {Note::Kind::estimates,
                   fmt::format("rests on estimates: {}", fmt::join(estimates, " "))});
  }
  set_interval(row, setup);
}

}  // namespace

Row Simulator::run(const Setup& setup) const {
  Inputs inputs(setup);
  // The catalog and the plan have used these, and the interval uses the errors.
  inputs.reading(&Cell::platform, &Cell::software, &Cell::repeats, &Platform::error,
                 &Software::defaults);
  auto [whole, flows] = setup.cell.is_collective()
                            ? CellRows{simulate_collective(inputs, fidelity_)}
                            : simulate_stream(inputs, fidelity_);
  if (whole.outcome.status == Status::deferred) {
    return whole;
  }
  const Count chosen = inputs[&Cell::flow];
  const std::vector<std::string> ignored = ignored_settings(setup, inputs);
  std::vector<Outcome> outcomes;
  Setup one_flow = setup;
  for (Row& flow : flows) {
    one_flow.cell = flow.cell;
    qualify(flow, one_flow, ignored);
    outcomes.push_back(flow.outcome);
  }
  if (chosen > 0) {
    Row& flow = flows.at(static_cast<std::size_t>(chosen - 1));
    flow.timeline = std::move(whole.timeline);
    whole = std::move(flow);
  } else {
    qualify(whole, setup, ignored);
  }
  whole.flows = std::move(outcomes);
  return whole;
}

}  // namespace wiretwin::sim
