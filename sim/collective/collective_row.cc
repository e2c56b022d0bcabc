#include "sim/collective/collective_row.h"

#include <algorithm>
#include <cmath>

#include "sim/run/bottleneck.h"
#include "sim/run/row_reading.h"

namespace wiretwin::sim {
namespace {

/// Less than this share of the time is not worth fitting or naming.
constexpr double kNotableShare = 0.01;
/// A thread this busy with TCP's calls depends on their costs.
constexpr double kBusyProxy = 0.6;

/// What happened in the network, for the whole of one collective or step.
void add_network_counts(Outcome& outcome, const Outcome& trial, double scale) {
  if (!trial.drops_switch) {
    return;
  }
  for (const auto count : {&Outcome::drops_switch, &Outcome::drops_nic, &Outcome::pause_frames,
                           &Outcome::ecn_marks, &Outcome::retries}) {
    if (const Figure& counted = trial.*count) {
      outcome.*count = std::round(*counted * scale);
    }
  }
  outcome.paused_pct = trial.paused_pct;
  outcome.loss_pct = trial.loss_pct;
  outcome.peak_switch_bytes = trial.peak_switch_bytes;
}

double idle_share(const Cell& cell, Loads loads) {
  // An LLM's kernels and its messages take turns.
  const double computing = cell.is_llm_step() ? loads.of(Stage::gpu) : 0;
  std::erase_if(loads.stages,
                [&](const StageLoad& each) { return computing > 0 && each.stage == Stage::gpu; });
  return std::max(1 - computing - std::max(busiest_from(loads, Stage::tx_worker).load, 0.0), 0.0);
}

/// A collective's waits add to its time even where a link is the limit.
void add_effects(Row& row, const Setup& setup) {
  const Cell& cell = row.cell;
  const auto add_if = [&](bool is_in_play, Effect effect) {
    if (is_in_play) {
      row.effects.push_back(effect_name(effect));
    }
  };
  const Stage limit = row.outcome.limit();
  const bool waits = load_of(row, Stage::latency) > kNotableShare &&
                     load_of(row, Stage::enqueue) < 1 - kNotableShare;
  const bool is_bulk = cell.protocol == Protocol::bulk;
  const bool moves = waits || limit == Stage::channel || limit == Stage::proxy;
  const bool is_staged =
      cell.hosts > 1 && setup.software.collective.on_gpu && !has_gpudirect(cell, setup.platform);
  add_if(waits, Effect::launch);
  add_if(waits && is_exchange(cell.collective), Effect::exchange);
  add_if(waits && cell.hosts > 1, Effect::proxy_wait);
  add_if(waits && cell.hosts < cell.ranks, Effect::nvlink_wait);
  add_if(waits && is_bulk, Effect::fence);
  add_if(waits && uses_nvswitch(cell.algorithm), Effect::switch_sum);
  add_if(moves && cell.protocol != Protocol::low_latency, Effect::copy);
  add_if(moves && is_bulk && adds_up(cell.collective), Effect::reduce);
  add_if(moves && cell.protocol == Protocol::low_latency, Effect::flags);
  add_if(moves && cell.protocol == Protocol::ll128, Effect::lines);
  add_if(moves && is_staged, Effect::host_buffers);
  add_if(moves && cell.hosts > 1 &&
             (cell.protocol == Protocol::low_latency || (is_staged && !is_bulk)),
         Effect::flag_check);
  // These stages' values act here too, though the stages have no gauge or are not the limit.
  if (waits) {
    row.effects.push_back(info_of(Stage::latency).name);
  }
  if (cell.transport == Transport::tcp && load_of(row, Stage::proxy) > kBusyProxy) {
    row.effects.insert(row.effects.end(),
                       {info_of(Stage::tx_worker).name, info_of(Stage::rx_reader).name});
  }
}

}  // namespace

Row collective_row(const Setup& setup, const CollectivePlan& plan, Timing timing, double repeats,
                   bool is_scaled_up) {
  const Cell& cell = setup.cell;
  // Whatever no stage was busy with is the waiting of one step for another.
  Loads& loads = timing.loads;
  loads.raise(Stage::latency, idle_share(cell, loads));
  if (computes_first(cell) && !cell.overlap) {
    loads.raise(Stage::overlap, std::max(loads.of(Stage::gpu), loads.of(Stage::cpu_workload)));
  }
  const CollectiveTrial& trial = plan.largest;
  const double rounds =
      static_cast<double>(plan.whole.rounds) / static_cast<double>(trial.series.rounds);
  const double hosts = static_cast<double>(cell.hosts) / static_cast<double>(trial.hosts);
  const Outcome& counted = timing.row.outcome;
  // As in a measurement, both are one rank's.
  const double cpu_pct = rounded_figure(100 * (loads.tx_cores + loads.rx_cores) * hosts /
                                        static_cast<double>(cell.ranks));
  Row row{.cell = cell,
          .outcome = {.source = "sim",
                      .status = Status::predicted,
                      .latency_p50_us = counted.latency_p50_us,
                      .latency_p99_us = counted.latency_p99_us,
                      .latency_p999_us = counted.latency_p999_us,
                      .cpu_tx_pct = cpu_pct,
                      .cpu_rx_pct = cpu_pct,
                      .gpu_pct = counted.gpu_pct,
                      .method = method_of(trial.detail, rounds * hosts > 1 || is_scaled_up),
                      .simulated_s = rounded_figure(timing.simulated)}};
  // Pauses and marks come and go with DCQCN's swings, so a short run's say little of a long one's.
  if (!trial.detail.has_ideal_switches && rounds * hosts == 1) {
    add_network_counts(row.outcome, counted, repeats);
  }
  if (!row.outcome.gpu_pct) {
    row.outcome.gpu_pct = rounded_figure(100 * loads.of(Stage::channel));
  }
  set_stages(row, loads);
  add_effects(row, setup);
  return row;
}

}  // namespace wiretwin::sim
