#include "sim/simulator.h"

#include <utility>

#include "sim/collective/collective_cell.h"
#include "sim/collective/llm_cell.h"
#include "sim/flows/traffic_cell.h"
#include "sim/run/ignored_settings.h"
#include "sim/run/qualify.h"
#include "sim/run/stream_cell.h"

namespace wiretwin::sim {
namespace {

CellRows simulate_cell(Inputs& inputs, Fidelity fidelity) {
  const Cell& cell = inputs.reading().cell;
  if (cell.is_llm_step()) {
    return {simulate_llm_step(inputs, fidelity)};
  }
  return cell.is_collective() ? CellRows{simulate_collective(inputs, fidelity)}
                              : simulate_stream(inputs, fidelity);
}

}  // namespace

Row Simulator::run(const Setup& setup) const {
  Inputs inputs(setup);
  // The catalog and the plan have used these, and the interval uses the errors.
  inputs.reading(&Cell::platform, &Cell::software, &Cell::repeats, &Platform::error,
                 &Software::defaults);
  if (setup.cell.has_traffic_file()) {
    return simulate_traffic(inputs, fidelity_);
  }
  auto [whole, flows] = simulate_cell(inputs, fidelity_);
  if (whole.outcome.status == Status::deferred) {
    return whole;
  }
  const Count chosen = inputs[&Cell::flow];
  const std::vector<std::string> ignored = ignored_settings(setup, inputs);
  std::vector<Outcome> outcomes;
  Setup one_flow = setup;
  for (Row& flow : flows) {
    one_flow.cell = flow.cell;
    note_ignored(flow, ignored);
    add_uncertainty(flow, one_flow);
    outcomes.push_back(flow.outcome);
  }
  if (chosen > 0) {
    Row& flow = flows.at(static_cast<std::size_t>(chosen - 1));
    flow.timeline = std::move(whole.timeline);
    whole = std::move(flow);
  } else {
    note_ignored(whole, ignored);
    add_uncertainty(whole, setup);
  }
  whole.flows = std::move(outcomes);
  return whole;
}

}  // namespace wiretwin::sim
