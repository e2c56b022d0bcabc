#include "sim/fabric/fabric.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "model/network/wire.h"
#include "model/workload/workload.h"
#include "sim/bottleneck.h"
#include "sim/fabric/loads.h"

namespace wiretwin::sim::fabric {
namespace {

/// A flow below this share of the fastest is worth naming.
constexpr double kNotablySlow = 0.8;
/// A link less busy than this is not what slows it.
constexpr double kNearlyFull = 0.8;

using Connections = std::span<const std::size_t>;

class RunReader {
 public:
  RunReader(const Network& network, const NetworkRun& run)
      : network_(network),
        cell_(network.setup().cell),
        run_(run),
        loads_(network, run),
        deadlocked_(network.deadlocked_links()) {}

  Row flow_row(std::size_t index) const {
    const FlowEnds& flow = network_.flows()[index];
    Row row = row_of(flow.connections, flow.latencies);
    assign(row.cell, "flow", static_cast<Count>(index + 1));
    row.outcome.src_host = network_.topology().names[static_cast<std::size_t>(flow.hosts.from)];
    row.outcome.dst_host = network_.topology().names[static_cast<std::size_t>(flow.hosts.to)];
    return row;
  }

  Row whole_row(const std::vector<Row>& flows) const {
    std::vector<std::size_t> all(network_.connections().size());
    std::iota(all.begin(), all.end(), 0);
    Histogram latencies;
    for (const FlowEnds& flow : network_.flows()) {
      latencies.add(flow.latencies);
    }
    Row row = row_of(all, latencies);
    add_shares(row.outcome, flows);
    return row;
  }

 private:
  Row row_of(Connections connections, const Histogram& latencies) const {
    const Simulation simulation = loads_.of(connections);
    Row row{.cell = cell_,
            .outcome = {.source = "sim", .status = Status::predicted},
            .stages = stages_of(simulation),
            .effects = simulation.effects};
    Outcome& outcome = row.outcome;
    const bool is_stuck = std::ranges::any_of(links_of(connections), [&](const FabricLink* link) {
      return std::ranges::count(deadlocked_, link) > 0;
    });
    const Point limit = is_stuck ? Point::pause : bottleneck_of(simulation);
    outcome.bottleneck = name_of(limit);
    add_packets(outcome, connections, limit);
    add_pauses(outcome, connections);
    const Path& path = network_.connections()[connections.front()].path();
    const RunTotals& alone = path.sender->side->alone->run;
    // The full queue of a receiver that lost packets there says nothing of one that loses none.
    const bool is_alike = alone.totals.dropped() == 0 || outcome.loss_pct > 0;
    add_latencies(outcome, latencies, is_alike ? alone.latencies : Histogram{});
    if (cell_.has_workload()) {
      outcome.compute_path = compute_path(network_.setup());
      outcome.compute_us = rounded_figure(to_microseconds(path.receiver->side->alone->call_time));
      if (cell_.workload_device == WorkloadDevice::gpu) {
        outcome.gpu_pct = rounded_figure(100 * simulation.load_of(Point::gpu));
      }
    }
    outcome.note = note_for(outcome);
    return row;
  }

  /// Each once, in the order that the connections meet them.
  std::vector<const FabricLink*> links_of(Connections connections) const {
    std::set<const FabricLink*> seen;
    std::vector<const FabricLink*> links;
    for (const std::size_t index : connections) {
      std::ranges::copy_if(network_.connections()[index].path().links, std::back_inserter(links),
                           [&](const FabricLink* link) { return seen.insert(link).second; });
    }
    return links;
  }

  double each_way(double count) const {
    return std::round(count / static_cast<double>(cell_.directions()));
  }

  void add_packets(Outcome& outcome, Connections connections, Point limit) const {
    const Stream& stream = network_.stream();
    Counts counts;
    double whole_messages = 0;
    for (const std::size_t index : connections) {
      counts = counts + run_.totals.connections[index];
      whole_messages += std::floor(
          run_.totals.connections[index][Counted::delivered] * stream.messages_each + 1e-6);
    }
    const double delivered = whole_messages / static_cast<double>(cell_.directions());
    const double seconds = to_seconds(cell_.duration);
    const double gbps_each = counted_bytes(cell_).bits() / seconds / 1e9;
    outcome.gbps = rounded_figure(delivered * gbps_each);
    outcome.tx_gbps =
        rounded_figure((delivered + each_way(counts.wasted()) * stream.messages_each) * gbps_each);
    outcome.packets = std::round(delivered);
    outcome.pps = rounded_figure(delivered / seconds);
    if (counts.ended() > 0) {
      // A datagram that lacks a fragment is lost whole. What RoCE discards, it sends again.
      const double lost = stream.is_reliable ? counts.dropped() : counts.wasted();
      outcome.loss_pct = rounded_figure(100 * lost / counts.ended());
    }
    outcome.drops_switch = each_way(counts[Counted::dropped_at_switch]);
    outcome.drops_nic = each_way(counts[Counted::dropped_at_nic]);
    outcome.drops_ring = outcome.drops_socket = 0;
    const bool at_socket = cell_.transport == Transport::udp && limit != Point::rx_softirq;
    (at_socket ? outcome.drops_socket : outcome.drops_ring) =
        each_way(counts[Counted::dropped_at_host] * stream.messages_each);
    outcome.ecn_marks = each_way(counts[Counted::marked]);
    if (stream.may_time_out) {
      outcome.retries = each_way(counts[Counted::resent]);
    }
  }

  void add_pauses(Outcome& outcome, Connections connections) const {
    if (cell_.pfc != network_.stream().is_lossless) {
      return;  // The pauses only stand in for TCP's congestion control.
    }
    double pauses = 0;
    for (const FabricLink* const link : links_of(connections)) {
      pauses += run_.totals.links.at(link)[Counted::pauses];
    }
    double paused = 0;
    for (const std::size_t index : connections) {
      paused +=
          run_.totals.links.at(network_.connections()[index].path().links[0])[Counted::paused];
    }
    outcome.pause_frames = each_way(pauses);
    outcome.paused_pct =
        rounded_figure(100 * std::min(1.0, paused / to_seconds(cell_.duration) /
                                               static_cast<double>(connections.size())));
  }

  /// The fabric's packets know nothing of batches and wake-ups, which the two ends alone do.
  static void add_latencies(Outcome& outcome, const Histogram& latencies, const Histogram& alone) {
    Outcome least;
    set_latencies(least, alone);
    set_latencies(outcome, latencies);
    for (const auto column :
         {&Outcome::latency_p50_us, &Outcome::latency_p99_us, &Outcome::latency_p999_us}) {
      outcome.*column = outcome.packets > 0 && outcome.*column
                            ? std::max(outcome.*column, least.*column)
                            : std::nullopt;
    }
  }

  std::string note_for(const Outcome& outcome) const {
    std::vector<std::string> notes;
    if (!deadlocked_.empty()) {
      notes.push_back(fmt::format(
          "PFC deadlock: {} links are paused for good, such as {}; set pfc=false, or cable no loop",
          deadlocked_.size(), network_.name_of(*deadlocked_.front())));
    } else if (outcome.packets == 0) {
      notes.emplace_back("no whole message arrives within duration_s");
    }
    if (cell_.transport == Transport::tcp) {
      notes.emplace_back("TCP is taken as back-pressured, with no loss or congestion control");
    }
    if (!run_.has_total_settled || !run_.have_shares_settled) {
      notes.push_back(fmt::format(
          "the {} still moved when the run stopped at {:.3g} s; see --exact",
          run_.has_total_settled ? "flows' shares" : "rates", to_seconds(run_.simulated)));
    }
    if (network_.setup().trace_slices > 0) {
      notes.emplace_back("a fabric has no trace");
    }
    return fmt::to_string(fmt::join(notes, "; "));
  }

  void add_shares(Outcome& outcome, const std::vector<Row>& flows) const {
    std::vector<double> rates;
    std::ranges::transform(flows, std::back_inserter(rates),
                           [](const Row& flow) { return flow.outcome.gbps.value_or(0); });
    const auto [least, most] = std::ranges::minmax_element(rates);
    outcome.flow_gbps_min = *least;
    outcome.flow_gbps_max = *most;
    if (*most > 0) {
      const double sum = std::accumulate(rates.begin(), rates.end(), 0.0);
      const double squares = std::inner_product(rates.begin(), rates.end(), rates.begin(), 0.0);
      outcome.fairness = rounded_figure(sum * sum / squares / static_cast<double>(rates.size()));
    }
    if (*least < kNotablySlow * *most && run_.have_shares_settled && deadlocked_.empty()) {
      const auto index = static_cast<std::size_t>(least - rates.begin());
      const FabricLink* const fullest = std::ranges::max(
          links_of(network_.flows()[index].connections), {},
          [&](const FabricLink* link) { return run_.rates.links.at(link)[Counted::busy]; });
      if (const double busy = run_.rates.links.at(fullest)[Counted::busy]; busy > kNearlyFull) {
        outcome.note +=
            fmt::format("{}flow {} is the slowest, and its fullest link is {} ({:.0f}% busy)",
                        outcome.note.empty() ? "" : "; ", index + 1, network_.name_of(*fullest),
                        100 * std::min(1.0, busy));
      }
    }
  }

  const Network& network_;
  const Cell& cell_;
  const NetworkRun& run_;
  Loads loads_;
  std::vector<const FabricLink*> deadlocked_;
};

}  // namespace

FabricRows simulate_fabric(const Setup& setup, Fidelity fidelity) {
  if (std::string excess = excess_of(setup.cell); !excess.empty()) {
    return {{.cell = setup.cell,
             .outcome = {.source = "sim", .status = Status::deferred, .note = std::move(excess)}}};
  }
  Network network(setup, fidelity);
  const NetworkRun run = run_network(network);
  const RunReader reading(network, run);
  FabricRows rows;
  for (std::size_t flow = 0; flow < network.flows().size(); ++flow) {
    rows.flows.push_back(reading.flow_row(flow));
  }
  rows.whole = reading.whole_row(rows.flows);
  return rows;
}

}  // namespace wiretwin::sim::fabric
