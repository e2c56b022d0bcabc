#include "sim/collective/collective_cell.h"

#include "model/workload/workload.h"
#include "sim/collective/collective_row.h"
#include "sim/run/stream_cell.h"

namespace wiretwin::sim {
namespace {

void add_compute_figures(Row& row, Inputs& inputs, CollectivePlan plan, const Timing& timing) {
  plan.largest.series.bucket = {};
  const double alone = time_plan(inputs, plan).seconds;
  const double busy =
      to_seconds(timing.compute) * static_cast<double>(plan.whole.collectives) / timing.seconds;
  row.outcome.compute_us = rounded_figure(to_microseconds(timing.compute));
  if (alone > 0) {
    row.outcome.compute_hidden_pct =
        rounded_figure(100 * hidden_share(busy, alone / timing.seconds));
  }
}

}  // namespace

Row simulate_collective(Inputs& inputs, Fidelity fidelity) {
  const Setup& setup = inputs.reading(&Cell::collective);
  const Cell& cell = setup.cell;
  const CollectivePlan plan = plan_collective(inputs, fidelity);
  const Timing timing =
      plan.excess.empty() ? time_plan(inputs, plan) : Timing{.failure = plan.excess};
  if (!timing.failure.empty()) {
    return deferred_row(cell, timing.failure);
  }
  const bool is_one_step = computes_first(cell);
  Row row = collective_row(setup, plan, timing,
                           is_one_step ? 1 : 1 / static_cast<double>(plan.whole.collectives));
  set_collective_time(row.outcome, cell, 1e6 * (is_one_step ? timing.seconds : timing.each));
  if (is_one_step) {
    add_compute_figures(row, inputs, plan, timing);
  }
  if (setup.trace_slices > 0) {
    row.timeline = timeline_of(inputs, plan.largest);
  }
  return row;
}

}  // namespace wiretwin::sim
