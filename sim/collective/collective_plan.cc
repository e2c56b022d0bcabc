#include "sim/collective/collective_plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "model/network/topology.h"
#include "model/run/memory.h"
#include "model/workload/nccl.h"

namespace wiretwin::sim {
namespace {

constexpr Count kMostRanks = 4096;
constexpr double kMostMessages = 3e8;
/// At the link's rate. Slower stages must still end within the clock's 106 days.
constexpr double kLongestSeconds = 6e4;

/// By default trains grow beyond a NIC's burst, so that a run has about this many.
constexpr double kAmpleTrains = 2e4;
/// Switches must see real bursts to drop, pause and mark as they would, so more is spent on them.
constexpr double kAmpleSwitchedBursts = 1e6;
/// Only a run that is longer than this, even so, has ideal switches.
constexpr double kMostSwitchedBursts = 2.5e6;
/// So many take a fraction of a second packet by packet.
constexpr double kFewBursts = 5e4;
/// A longer run than this is extrapolated, if it has the rounds to.
constexpr double kAmpleMessages = 2e5;
/// A TCP window must hold many trains.
constexpr Count kTrainsInSocketBuffer = 24;
constexpr Count kSettlingRanks = 16;
constexpr Count kTreeHosts = 32;
/// As in nccl-tests by default. A few show the pace of a long chain's, so those get fewer messages.
constexpr double kChainsInARow = 20;
constexpr double kAmpleChainMessages = 2e4;

/// What a run keeps for each of these, as measured.
constexpr double kBytesPerConnection = 2000;
constexpr double kBytesPerQueuedMessage = 80;
constexpr double kBytesPerLane = 400;

/// Of one part, over all ranks.
struct Volume {
  double messages = 0;
  double widest_step = 0;
  double blocks = 0;
};

Volume volume_of(Cell cell, Count hosts) {
  cell.ranks = cell.ranks / cell.hosts * hosts;
  cell.hosts = hosts;
  const Schedule schedule = schedule_of(cell, 0);
  const auto ranks = static_cast<double>(cell.ranks);
  const auto steps = static_cast<double>(schedule.steps());
  if (schedule.blocks() == 1) {
    const double messages = (cell.collective == Collective::sendrecv ? ranks : ranks - 1) *
                            (cell.collective == Collective::all_reduce ? 2 : 1);
    return {messages, ranks, messages};
  }
  if (cell.algorithm == Algorithm::nvls_tree) {
    const auto per_host = static_cast<double>(schedule.ranks_per_host);
    return {2 * ranks * per_host, ranks * per_host, ranks * (per_host + 3)};
  }
  double peers =
      cell.algorithm == Algorithm::ring || cell.algorithm == Algorithm::pat ? 1 : ranks - 1;
  if (cell.algorithm == Algorithm::hierarchical) {
    peers = static_cast<double>(std::max(hosts, cell.ranks / hosts) - 1);
  }
  return {ranks * steps * peers, ranks * peers,
          ranks * ranks * bus_factor(cell.collective, cell.ranks)};
}

double parts_of(const CollectiveSeries& series) {
  return static_cast<double>(series.collectives * series.channels) *
         static_cast<double>(series.rounds);
}

double bursts_of(const CollectiveSeries& series, const Volume& volume) {
  return series.block.bits() * volume.blocks * parts_of(series) *
         static_cast<double>(series.bundle) / kLargestBurst.bits();
}

/// If so, no part of the run stands for another.
bool has_cable_events(const Cell& cell) {
  return cell.topology_file && !cell.topology_file->events.empty();
}

CollectiveSeries series_of(Inputs& inputs) {
  const Setup& setup = inputs.reading(&Cell::collective, &Cell::ranks, &Cell::hosts, &Cell::payload,
                                      &Cell::algorithm, &Cell::protocol, &Cell::channels,
                                      &Cell::workload, &Cell::workload_time, &Software::collective);
  const Cell& cell = setup.cell;
  const Cut cut = cut_of(setup, bucket_of(cell));
  CollectiveSeries series{.channels = cut.channels,
                          .kernels = cut.kernels,
                          .rounds = cut.parts / cut.channels,
                          .block = cut.block};
  if (computes_first(cell)) {
    series.collectives = inputs[&Cell::workload_buffers];
    series.bucket = bucket_of(cell);
  } else if (is_rooted(cell.collective) && !has_cable_events(cell)) {
    // The chain's first rank waits for nobody, so one in a row of them costs less than one alone.
    const double messages = volume_of(cell, cell.hosts).messages * parts_of(series);
    const Count timed = setup.software.collective.timed_calls;
    series.collectives =
        timed > 0
            ? nearest(std::clamp(kAmpleChainMessages / messages, 1.0, static_cast<double>(timed)))
            : nearest(std::clamp(kAmpleMessages / messages, 1.0, kChainsInARow));
  }
  series.window = std::min(cut.window, series.rounds * series.collectives);
  return series;
}

/// In a ring whose hosts are all cabled alike, each further host adds the same steps, on blocks of
/// the same size.
Count hosts_to_simulate(const Cell& cell) {
  const Count hosts = std::max<Count>(4, kSettlingRanks * cell.hosts / cell.ranks);
  const Topology::Shape shape = shape_of(cell, cell.ranks);
  const bool is_uniform = cell.algorithm == Algorithm::ring && schedule_of(cell, 0).blocks() > 1 &&
                          (shape == Topology::Shape::one_switch || shape == Topology::Shape::ring);
  return is_uniform && cell.hosts > 4 * hosts ? 2 * hosts : cell.hosts;
}

/// The rounds of the longer of two trials, which must both get past the pipeline's filling.
Count rounds_to_simulate(const CollectiveSeries& series, const Volume& volume, bool has_switch) {
  double excess = volume.messages * parts_of(series) / kAmpleMessages;
  excess = has_switch ? std::max(excess, bursts_of(series, volume) / kAmpleSwitchedBursts) : excess;
  const Count half = std::max(4 * series.window,
                              static_cast<Count>(static_cast<double>(series.rounds) / excess / 8));
  return excess > 1 && series.rounds > 4 * half ? 2 * half : series.rounds;
}

/// Whether the user has asked about something that only real bursts in real switches would show.
bool states_congestion(const Setup& setup) {
  return has_cable_events(setup.cell) || setup.is_stated("pfc") || setup.is_stated("ecn") ||
         std::ranges::any_of(setup.cell.overrides, [](const auto& entry) {
           const std::string& name = entry.first;
           return (name.starts_with("switch.") && name != "switch.latency" &&
                   name != "switch.cable_delay") ||
                  name.starts_with("dcqcn.") || name == "nic.ack_timeout" ||
                  name == "nic.first_timeout" || name == "nic.slow_restart";
         });
}

Detail detail_for(const Setup& setup, double bursts, bool has_switch) {
  const Cell& cell = setup.cell;
  // Where paths cross, a short run turns on single marks and pauses, and costs little.
  if (has_switch && shape_of(cell, cell.ranks) != Topology::Shape::one_switch &&
      bursts < kFewBursts) {
    return {.fidelity = Fidelity::exact};
  }
  const Count scale = std::max<Count>(1, nearest(bursts / kAmpleTrains));
  Detail detail{.nvlink_bursts_per_train = cell.ranks > cell.hosts ? scale : 1};
  detail.has_ideal_switches =
      has_switch && bursts > kMostSwitchedBursts && !states_congestion(setup);
  if (cell.transport == Transport::tcp && detail.has_ideal_switches) {
    detail.bursts_per_train =
        std::clamp<Count>(cell.socket_buffer / kLargestBurst / kTrainsInSocketBuffer, 1, scale);
  } else if (cell.transport == Transport::roce && cell.hosts > 1 &&
             (detail.has_ideal_switches || !has_switch)) {
    detail.bursts_per_train = scale;
  }
  return detail;
}

/// Through one ideal switch, each further level of a tree adds the same hops.
bool has_levels_to_spare(const Cell& cell, const Detail& detail) {
  return (cell.algorithm == Algorithm::tree || cell.algorithm == Algorithm::nvls_tree) &&
         detail.has_ideal_switches && shape_of(cell, cell.ranks) == Topology::Shape::one_switch &&
         cell.hosts > 2 * kTreeHosts;
}

/// NCCL's channels in one host go in step, if each waits for whole slices and they follow the same
/// way.
void bundle_in_host(const Setup& setup, CollectiveTrial& trial) {
  const Cell& cell = setup.cell;
  if (cell.hosts == 1 && cell.protocol == Protocol::bulk && cell.algorithm != Algorithm::tree &&
      setup.software.collective.on_gpu && is_run_by_nccl(cell, setup.software.collective)) {
    trial.series.bundle = std::exchange(trial.series.channels, 1);
    trial.detail.nvlink_bursts_per_train =
        std::max(trial.detail.nvlink_bursts_per_train, trial.series.bundle);
  }
}

std::string excess_of(const Cell& cell, const CollectiveTrial& trial, const Volume& volume) {
  const CollectiveSeries& series = trial.series;
  const Count ranks_per_host = cell.ranks / cell.hosts;
  const auto ranks = static_cast<double>(ranks_per_host * trial.hosts);
  const double bits = bursts_of(series, volume) * kLargestBurst.bits() / ranks;
  if (bits / (cell.link.in_gbps() * 1e9) > kLongestSeconds) {
    return "it would last longer than the simulator's clock runs";
  }
  if (volume.messages * parts_of(series) > kMostMessages) {
    return "that is too many messages to simulate; use fewer channels or ranks, or another "
           "algorithm";
  }
  const auto channels = static_cast<double>(series.channels);
  const auto window = static_cast<double>(series.window);
  const bool is_pipeline = volume.widest_step == ranks;
  const double connections = std::min(
      channels * (is_pipeline ? volume.messages / volume.blocks * 2 * ranks : volume.widest_step),
      RankLinks::kAmpleConnections + 2 * RankLinks::kMostBusy * ranks);
  const double needed =
      Ranks::bytes_for(ranks * channels * window) + kBytesPerLane * ranks * channels +
      (trial.hosts > 1 ? kBytesPerConnection * connections : 0) +
      (is_pipeline ? 0 : kBytesPerQueuedMessage * volume.widest_step * channels * window);
  const auto usable = static_cast<double>(usable_memory().count());
  return needed > usable ? fmt::format(
                               "simulating it would take about {:.1f} GB of memory, and "
                               "there is {:.1f} GB; use fewer channels or ranks",
                               needed / 1e9, usable / 1e9)
                         : "";
}

}  // namespace

CollectivePlan plan_collective(Inputs& inputs, Fidelity fidelity) {
  const Setup& setup = inputs.reading(&Cell::topology);
  const Cell& cell = setup.cell;
  if (cell.ranks > kMostRanks) {
    return {.excess = fmt::format("the simulator takes at most {} ranks", kMostRanks)};
  }
  if (std::string why = missing_cables(cell); !why.empty()) {
    return {.excess = std::move(why)};
  }
  CollectivePlan plan{.whole = series_of(inputs)};
  CollectiveTrial& trial = plan.largest = {cell.hosts, plan.whole, {.fidelity = fidelity}};
  const bool has_switch = cell.hosts > 1 && shape_of(cell, cell.ranks) != Topology::Shape::direct;
  const bool may_extrapolate =
      fidelity == Fidelity::fast && !computes_first(cell) && !has_cable_events(cell);
  trial.hosts = may_extrapolate ? hosts_to_simulate(cell) : cell.hosts;
  const Volume volume = volume_of(cell, trial.hosts);
  if (may_extrapolate) {
    trial.series.rounds = rounds_to_simulate(plan.whole, volume, has_switch);
  }
  if (fidelity == Fidelity::fast) {
    trial.detail = detail_for(setup, bursts_of(trial.series, volume), has_switch);
    bundle_in_host(setup, trial);
  }
  if (may_extrapolate && has_levels_to_spare(cell, trial.detail)) {
    plan.grows_by_levels = true;
    trial.hosts = kTreeHosts;
  }
  plan.excess = excess_of(cell, trial, volume_of(cell, trial.hosts));
  return plan;
}

}  // namespace wiretwin::sim
