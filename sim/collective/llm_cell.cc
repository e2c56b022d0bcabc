// A step is a row of stretches, each a kernel and then the messages that the next one needs. Those
// that are alike are simulated once, unless the run is to be exact.
#include "sim/collective/llm_cell.h"

#include <algorithm>
#include <vector>

#include "model/workload/llm.h"
#include "sim/collective/collective_row.h"
#include "sim/run/stream_cell.h"

namespace wiretwin::sim {
namespace {

struct StepStretch {
  CollectivePlan plan;
  Count repeats = 1;
};

StepStretch stretch_of(CollectivePlan plan, Count collectives, double kernel_seconds,
                       Count repeats) {
  plan.largest.series.collectives = plan.whole.collectives = collectives;
  plan.largest.series.kernel = std::max(from_seconds(kernel_seconds), Duration{1});
  return {std::move(plan), repeats};
}

std::vector<StepStretch> tensor_stretches(const Cell& cell, const CollectivePlan& plan,
                                          double compute, bool runs_all) {
  const Count all = all_reduces_of(cell);
  return {
      stretch_of(plan, runs_all ? all : 1, compute / static_cast<double>(all), runs_all ? 1 : all)};
}

/// The last stage hands nothing on, and has no stretch.
std::vector<StepStretch> pipeline_stretches(const Cell& cell, CollectivePlan plan, double compute,
                                            bool runs_all) {
  const Count per_host = cell.ranks / cell.hosts;
  // A stage's kernels come before both its tensors, which is the same as half before each.
  const double kernel = compute / static_cast<double>(cell.ranks * kTensorsHandedOn);
  std::vector<StepStretch> stretches;
  const auto add = [&](Count sender, Count repeats) {
    if (repeats > 0) {
      plan.largest.sender = sender;
      stretches.push_back(stretch_of(plan, 1, kernel, repeats * kTensorsHandedOn));
    }
  };
  for (Count sender = 0; runs_all && sender + 1 < cell.ranks; ++sender) {
    add(sender, 1);
  }
  if (!runs_all) {
    add(0, cell.ranks - cell.hosts);
    add(per_host - 1, cell.hosts - 1);
  }
  return stretches;
}

/// Takes in a stretch that repeats. Loads are then seconds of work, until they are divided again.
void add_stretch(Timing& step, Timing stretch, Count repeats) {
  const double seconds = stretch.seconds * static_cast<double>(repeats);
  for (StageLoad each : stretch.loads.stages) {
    each.load = each.load * seconds + step.loads.of(each.stage);
    step.loads.raise(each);
  }
  step.seconds += seconds;
  step.simulated += stretch.simulated;
  step.row = std::move(stretch.row);
}

}  // namespace

Row simulate_llm_step(Inputs& inputs, Fidelity fidelity) {
  const Setup& setup = inputs.reading(&Cell::collective, &Cell::payload, &Cell::ranks, &Cell::hosts,
                                      &Cell::llm_layers, &Cell::llm_hidden, &Cell::llm_parameters,
                                      &Cell::llm_precision, &Cell::llm_parallel, &Cell::llm_tokens,
                                      &Cell::workload_time, &Platform::gpu, &Software::llm);
  const Cell& cell = setup.cell;
  if (std::string why = lack_of_gpu_memory(setup); !why.empty()) {
    return deferred_row(cell, std::move(why));
  }
  const double compute = llm_kernels(setup).seconds;
  if (compute > kLongestCallSeconds) {
    return deferred_row(cell, "it would last longer than the simulator's clock runs");
  }
  const bool is_tensor = cell.llm_parallel == Parallelism::tensor && cell.ranks > 1;
  const bool runs_all = fidelity == Fidelity::exact || cell.topology_file != nullptr;
  CollectivePlan plan{.largest = {.hosts = 1, .detail = {fidelity}}};
  std::vector<StepStretch> stretches;
  if (cell.ranks > 1) {
    plan = plan_collective(inputs, fidelity);
    if (!plan.excess.empty()) {
      return deferred_row(cell, plan.excess);
    }
    stretches = is_tensor ? tensor_stretches(cell, plan, compute, runs_all)
                          : pipeline_stretches(cell, plan, compute, runs_all);
  }

  Timing step{.seconds = is_tensor ? 0 : compute / static_cast<double>(cell.ranks)};
  for (const auto& [own_plan, repeats] : stretches) {
    Timing timing = time_plan(inputs, own_plan);
    if (!timing.failure.empty()) {
      return deferred_row(cell, timing.failure);
    }
    add_stretch(step, std::move(timing), repeats);
  }
  step.loads.raise(Stage::gpu, compute);
  for (StageLoad& each : step.loads.stages) {
    each.load = std::min(1.0, (each.stage == Stage::gpu ? compute : each.load) / step.seconds);
  }
  const Count repeats = stretches.empty() ? 1 : stretches.back().repeats;
  Row row = collective_row(setup, plan, step, static_cast<double>(repeats),
                           !runs_all && !stretches.empty());
  Outcome& outcome = row.outcome;
  set_collective_time(outcome, cell, 1e6 * step.seconds);
  const double computing = std::min(1.0, compute / step.seconds);
  outcome.compute_us = rounded_figure(1e6 * compute);
  outcome.network_pct = rounded_figure(100 * (1 - computing));
  outcome.gpu_pct =
      rounded_figure(100 * computing / static_cast<double>(is_tensor ? 1 : cell.ranks));
  // Those of one message would be taken for a token's, and the server's threads are not modelled.
  outcome.latency_p50_us = outcome.latency_p99_us = outcome.latency_p999_us = std::nullopt;
  outcome.cpu_tx_pct = outcome.cpu_rx_pct = std::nullopt;
  if (setup.trace_slices > 0 && !stretches.empty()) {
    row.timeline = timeline_of(inputs, stretches.back().plan.largest);
  }
  return row;
}

}  // namespace wiretwin::sim
