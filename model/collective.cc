#include "model/collective.h"

#include <fmt/format.h>

#include <algorithm>

namespace wiretwin {
namespace {

/// The share of the links' rate at which NCCL reckons a tree, whose inner hosts send to three.
constexpr double kTreeEfficiency = 0.7;
/// The slices that a connection of NCCL's buffers.
constexpr Count kLowLatencySlots = 8;

std::string named(const Cell& cell, std::string_view setting) {
  return to_text(setting_named(setting).read(cell));
}

Count steps_of(Cell cell, Algorithm algorithm) {
  cell.algorithm = algorithm;
  return schedule_of(cell, 0).steps();
}

/// A library's rule of thumb, and no prediction: the tree's fewer hops against its lower rate.
bool tree_looks_faster(const Cell& cell, const Platform& platform,
                       const CollectiveProfile& profile) {
  const Count per_host = cell.ranks / cell.hosts;
  const Count spared = steps_of(cell, Algorithm::ring) - steps_of(cell, Algorithm::tree);
  const Duration hop = profile.step_cost + profile.fence_cost + platform.pcie.read_latency +
                       platform.nic.latency + (per_host == 1 ? profile.proxy_latency : Duration{});
  const double transfer =
      to_seconds((cell.link * static_cast<double>(per_host)).time_for(cell.payload));
  return transfer * (2 / kTreeEfficiency - bus_factor(cell.collective, cell.ranks)) <
         to_seconds(hop) * static_cast<double>(spared);
}

Algorithm usual_algorithm(const Cell& cell, const Platform& platform,
                          const CollectiveProfile& profile) {
  if (cell.collective == Collective::all_to_all) {
    return Algorithm::all_pairs;
  }
  if (profile.prefers_all_pairs) {
    return cell.hosts == 1 || cell.hosts == cell.ranks ? Algorithm::all_pairs
                                                       : Algorithm::hierarchical;
  }
  return cell.collective == Collective::all_reduce && tree_looks_faster(cell, platform, profile)
             ? Algorithm::tree
             : Algorithm::ring;
}

}  // namespace

Schedule schedule_of(const Cell& cell, Count channel) {
  return {cell.collective, cell.algorithm, cell.ranks, cell.ranks / cell.hosts, channel};
}

Cut cut_of(const Setup& setup, Bytes size) {
  const Cell& cell = setup.cell;
  const CollectiveProfile& profile = setup.software.collective;
  const Schedule schedule = schedule_of(cell, 0);
  const bool is_bulk = cell.protocol == Protocol::bulk;
  const Count elements = ceil_div(pieces(size, kElement), schedule.blocks());
  const Count channels = std::min(cell.channels, elements);
  const Count slice = (is_bulk ? profile.slice : profile.low_latency_slice) / kElement;
  const Count parts = channels * ceil_div(elements, channels * slice);
  // A kernel awaits each low-latency exchange, but in a tree or a chain it only passes data on.
  const Count streaming = schedule.blocks() == 1 ? kLowLatencySlots : 1;
  // A part comes back down a tree only after those behind it have gone up.
  const bool returns =
      cell.algorithm == Algorithm::tree && cell.collective == Collective::all_reduce;
  return {.parts = parts,
          .block = kElement * ceil_div(elements, parts),
          .window = (is_bulk ? profile.window : streaming) * (returns ? schedule.steps() : 1)};
}

double bus_factor(Collective collective, Count ranks) {
  const double others = static_cast<double>(ranks - 1) / static_cast<double>(ranks);
  if (collective == Collective::broadcast) {
    return 1;
  }
  return collective == Collective::all_reduce ? 2 * others : others;
}

void set_collective_time(Outcome& outcome, const Cell& cell, double time_us) {
  const double gbps = cell.payload.bits() / time_us / 1e3;
  outcome.time_us = tidy(time_us);
  outcome.algbw_gbps = tidy(gbps);
  outcome.busbw_gbps = tidy(gbps * bus_factor(cell.collective, cell.ranks));
}

void place_ranks(Cell& cell, const Platform& platform, const Software& software) {
  const Count gpus = platform.node.gpus;
  default_to(cell, "ranks", std::max<Count>(2, std::max<Count>(1, cell.hosts) * gpus));
  if (cell.ranks > gpus && cell.ranks % gpus != 0) {
    throw SettingError(
        "ranks", fmt::format("{} does not fill hosts of {} GPUs; use {} or {}", cell.ranks, gpus,
                             cell.ranks / gpus * gpus, ceil_div(cell.ranks, gpus) * gpus));
  }
  assign(cell, "hosts", ceil_div(cell.ranks, gpus));
  if (std::ranges::count(software.transports, Transport::roce) > 0) {
    default_to(cell, "transport", Transport::roce);
  }
}

void add_collective_defaults(Cell& cell, const Platform& platform, const Software& software) {
  const CollectiveProfile& profile = software.collective;
  if (cell.transport != Transport::roce && cell.transport != Transport::tcp) {
    throw SettingError("transport",
                       fmt::format("a collective needs roce or tcp, since {} may lose data",
                                   name_of(cell.transport)));
  }
  default_to(cell, "algorithm", usual_algorithm(cell, platform, profile));
  if (!has_schedule(cell.collective, cell.algorithm)) {
    throw SettingError(
        "algorithm",
        fmt::format("{} has no {} schedule; use {}all-pairs", named(cell, "collective"),
                    named(cell, "algorithm"),
                    cell.collective == Collective::all_to_all ? "" : "ring, hierarchical or "));
  }
  if (computes_first(cell)) {
    default_to(cell, "workload_buffers", software.workload.buffers);
  }
  const Bytes size = bucket_of(cell);
  default_to(cell, "protocol",
             size / schedule_of(cell, 0).blocks() <= profile.low_latency_limit &&
                     profile.low_latency_limit > Bytes{}
                 ? Protocol::low_latency
                 : Protocol::bulk);
  default_to(
      cell, "channels",
      std::clamp<Count>(size / profile.channel_size, 1, std::max(profile.channels, cell.rails)));
}

}  // namespace wiretwin
