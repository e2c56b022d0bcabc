#include "sim/run/stream_cell.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "model/network/wire.h"
#include "model/workload/workload.h"
#include "sim/run/row_reading.h"
#include "sim/run/timeline.h"

namespace wiretwin::sim {
namespace {

constexpr Count kMostHosts = 1024;
constexpr Count kMostConnections = 4096;

std::string excess_of(const Cell& cell) {
  if (cell.hosts > kMostHosts) {
    return fmt::format("a simulated stream joins at most {} hosts", kMostHosts);
  }
  Count connections = 0;
  for (const PatternFlow& flow : pattern_flows(cell)) {
    connections += flow.connections * cell.directions();
  }
  return connections > kMostConnections
             ? fmt::format("that makes {} connections, and the simulator's limit is {}",
                           connections, kMostConnections)
             : "";
}

RunTotals run_cell(Testbed& testbed, const Setup& setup) {
  report_progress(testbed.world(), setup);
  return run_streams(testbed, setup.cell.duration);
}

/// The messages that each flow delivers when nothing is computed.
std::vector<Counts> flows_without_workload(Setup setup, Fidelity fidelity) {
  setup.cell.workload = Workload::none;
  Inputs inputs(setup);
  return run_cell(*build_stream(inputs, fidelity), setup).flows;
}

/// `kept` is the rate with the workload over the rate without it, if there is one.
void add_workload_figures(Row& row, const Stream& stream, std::optional<double> kept) {
  Duration time{};
  for (const ComputeQueue& queue : stream.compute_queues()) {
    time += queue.call().time() / std::ssize(stream.compute_queues());
  }
  const ComputePath path = stream.compute_queues().front().call().path();
  row.outcome.compute_path = path;
  row.outcome.compute_us = rounded_figure(to_microseconds(time));
  const double busy = load_of(row, path == ComputePath::cpu ? Stage::cpu_workload : Stage::gpu);
  if (busy > 0 && kept) {
    row.outcome.compute_hidden_pct = rounded_figure(100 * hidden_share(busy, *kept));
  }
  if (is_socket(row.cell.transport)) {
    row.effects.push_back(effect_name(Effect::staging));
  }
  if (path == ComputePath::in_place) {
    row.effects.push_back(effect_name(Effect::shared_memory));
  }
}

void add_stream_effects(Row& row) {
  const Cell& cell = row.cell;
  for (const auto& [applies, effect] :
       {std::pair{cell.is_ping_pong(), Effect::round_trip},
        {cell.is_ping_pong() && cell.has_fabric(), Effect::switch_hop},
        {cell.is_ping_pong() && is_socket(cell.transport), Effect::wake_up},
        {cell.transport == Transport::roce && cell.pairs <= cell.rails &&
             is_pcie(row.outcome.limit()),
         Effect::fetch}}) {
    if (applies) {
      row.effects.push_back(effect_name(effect));
    }
  }
}

void add_stream_notes(Row& row, const Stream& stream, double calls_ended) {
  const Cell& cell = row.cell;
  if (std::ssize(stream.legs()) < cell.rails * cell.directions()) {
    add_note(row,
             {.text = fmt::format("a connection stays on one rail, so set pairs={} to use them all",
                                  cell.rails)});
  }
  if (cell.transport != Transport::roce &&
      stream.legs().front().ends.to.device().card().spec().layer == LinkLayer::infiniband) {
    add_note(row, {.text = "on InfiniBand only RDMA has its own headers; this has Ethernet's"});
  }
  if (row.outcome.packets == 0) {
    add_note(row, {.text = "no whole message or batch arrives within duration_s"});
  }
  if (cell.has_workload() && calls_ended == 0) {
    add_note(row, {.text = "no compute call ends within duration_s"});
  }
  if (row.outcome.paused_pct > 0 && std::ranges::any_of(stream.legs(), [](const Leg& leg) {
        return leg.sender().is_only_port();
      })) {
    add_note(row, {.text = "PFC pauses a sender that is only a port, which must be able to hold "
                           "its data that long"});
  }
  if (cell.is_paced() && !cell.has_bursts() && row.outcome.gbps > 1.02 * cell.target.in_gbps()) {
    add_note(row, {.text = "above target_gbps because whole batches go at once, and few fit in "
                           "duration_s"});
  }
}

double sum_of(std::span<const Counts> flows, Tally tally) {
  double sum = 0;
  for (const Counts& flow : flows) {
    sum += flow[tally];
  }
  return sum;
}

}  // namespace

void report_progress(World& world, const Setup& setup) {
  if (setup.on_progress) {
    world.set_heartbeat([&] {
      setup.on_progress(std::min(1.0, ratio(world.now().time_since_epoch(), setup.cell.duration)));
    });
  }
}

Row deferred_row(const Cell& cell, std::string reason) {
  Row row{.cell = cell, .outcome = {.source = "sim", .status = Status::deferred}};
  add_note(row, {.text = std::move(reason)});
  return row;
}

std::unique_ptr<Testbed> build_stream(Inputs& inputs, Fidelity fidelity, Tracer tracer) {
  const Cell& cell = inputs.reading(&Cell::hosts, &Cell::pattern, &Cell::pairs, &Cell::rails).cell;
  TestbedPlan plan = plan_for_cell(inputs, std::max<Count>(cell.hosts, 2), {.fidelity = fidelity},
                                   std::move(tracer));
  plan.has_several_flows = pattern_size(cell) > 1;
  auto testbed = std::make_unique<Testbed>(std::move(plan));
  testbed->add_hosts(inputs, cell.hosts, 1);
  std::vector<PatternFlow> flows = pattern_flows(cell);
  if (cell.pattern == Pattern::permutation) {
    inputs.reading(&Cell::seed);
  }
  if (cell.hosts == 1) {
    flows.front().to = testbed->add_port_beside(testbed->device(0)).node();
  }
  testbed->install_stream(inputs, flows);
  testbed->start();
  return testbed;
}

CellRows simulate_stream(Inputs& inputs, Fidelity fidelity) {
  const Setup& setup = inputs.reading(&Cell::duration);
  const Cell& cell = setup.cell;
  if (std::string excess = excess_of(cell); !excess.empty()) {
    return {deferred_row(cell, std::move(excess))};
  }
  const std::unique_ptr<Testbed> testbed = build_stream(inputs, fidelity);
  const RunTotals run = run_cell(*testbed, setup);
  if (testbed->world().has_used_seed()) {
    inputs.reading(&Cell::seed);
  }
  const std::vector<Counts> bare =
      cell.has_workload() ? flows_without_workload(setup, fidelity) : std::vector<Counts>{};

  const Stream& stream = *testbed->streams().front();
  const double calls_ended = sum_of(run.flows, Tally::call_ended);
  const auto complete = [&](Row row, std::size_t first, std::size_t flows) {
    row.cell = cell;
    if (cell.has_workload()) {
      const double with = sum_of(std::span(run.flows).subspan(first, flows), Tally::delivered);
      const double without = sum_of(std::span(bare).subspan(first, flows), Tally::delivered);
      add_workload_figures(row, stream, without > 0 ? std::optional(with / without) : std::nullopt);
    }
    add_stream_effects(row);
    add_stream_notes(row, stream, calls_ended);
    return row;
  };
  const RunReader reader(*testbed, run);
  CellRows rows{complete(reader.whole_row(), 0, run.flows.size())};
  if (cell.has_fabric()) {
    for (std::size_t flow = 0; flow < run.flows.size(); ++flow) {
      rows.flows.push_back(complete(reader.flow_row(flow), flow, 1));
      assign(rows.flows.back().cell, "flow", std::ssize(rows.flows));
    }
    reader.add_shares(rows.whole, rows.flows);
  }
  if (setup.trace_slices > 0) {
    rows.whole.timeline = record_timeline(setup.trace_slices, cell.duration, [&](Tracer tracer) {
      return build_stream(inputs, fidelity, std::move(tracer));
    });
  }
  return rows;
}

}  // namespace wiretwin::sim
