#include "model/workload/collective.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/network/topology.h"
#include "model/workload/nccl.h"

namespace wiretwin {
namespace {

/// The slices that a connection of NCCL's buffers.
constexpr Count kLowLatencySlots = 8;

}  // namespace

Schedule schedule_of(const Cell& cell, Count channel) {
  return {cell.collective, cell.algorithm, cell.ranks, cell.ranks / cell.hosts, channel};
}

Cut cut_of(const Setup& setup, Bytes size) {
  const Cell& cell = setup.cell;
  const CollectiveProfile& profile = setup.software.collective;
  if (is_run_by_nccl(cell, profile)) {
    return nccl_cut(setup, size);
  }
  const Schedule schedule = schedule_of(cell, 0);
  const bool is_bulk = cell.protocol != Protocol::low_latency;
  const Count elements = ceil_div(pieces(size, kElement), schedule.blocks());
  const Count channels = std::min(cell.channels, elements);
  Count slice = (is_bulk ? profile.slice : profile.low_latency_slice) / kElement;
  if (cell.algorithm == Algorithm::tree) {
    // Smaller slices keep every level at work, until their own costs outweigh that.
    const Count least = profile.low_latency_slice / kElement / (is_bulk ? 1 : kLowLatencySlots);
    slice = std::min(slice, std::max(least, elements / (2 * channels * schedule.steps())));
  }
  const Count parts = channels * ceil_div(elements, channels * slice);
  // A kernel awaits each low-latency exchange, but in a tree or a chain it only passes data on.
  const Count streaming = schedule.blocks() == 1 ? kLowLatencySlots : 1;
  // A part comes back down a tree only after those behind it have gone up.
  const bool returns =
      cell.algorithm == Algorithm::tree && cell.collective == Collective::all_reduce;
  return {.parts = parts,
          .block = kElement * ceil_div(elements, parts),
          .window = (is_bulk ? profile.window : streaming) * (returns ? schedule.steps() : 1),
          .channels = channels};
}

double bus_factor(Collective collective, Count ranks) {
  const double others = static_cast<double>(ranks - 1) / static_cast<double>(ranks);
  if (is_rooted(collective) || collective == Collective::sendrecv) {
    return 1;
  }
  return collective == Collective::all_reduce ? 2 * others : others;
}

double wire_factor(Protocol protocol) {
  if (protocol == Protocol::ll128) {
    return 128.0 / 120;
  }
  return protocol == Protocol::low_latency ? 2 : 1;
}

bool has_gpudirect(const Cell& cell, const Platform& platform) {
  return platform.gpu.gpudirect && !platform.gpu.integrated && cell.transport == Transport::roce;
}

std::string missing_cables(const Cell& cell) {
  // Of three hosts, each is the others' neighbour.
  if (shape_of(cell, cell.ranks) != Topology::Shape::ring || cell.hosts <= 3 ||
      cell.transport != Transport::roce || cell.algorithm == Algorithm::ring) {
    return {};
  }
  return fmt::format(
      "a ring with no switch carries RDMA only between neighbours, and {} on {} hosts needs more; "
      "use {}topology=switch",
      to_text(setting_named(cell.collective == Collective::all_to_all ? "collective" : "algorithm")
                  .read(cell)),
      cell.hosts, has_schedule(cell.collective, Algorithm::ring) ? "algorithm=ring or " : "");
}

void set_collective_time(Outcome& outcome, const Cell& cell, double time_us) {
  outcome.time_us = rounded_figure(time_us);
  if (cell.is_llm_step()) {
    outcome.tokens_per_s = rounded_figure(1e6 * static_cast<double>(cell.llm_tokens) / time_us);
    return;
  }
  const double gbps = cell.payload.bits() / time_us / 1e3;
  outcome.algbw_gbps = rounded_figure(gbps);
  outcome.busbw_gbps = rounded_figure(gbps * bus_factor(cell.collective, cell.ranks));
}

}  // namespace wiretwin
