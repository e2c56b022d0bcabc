#include "model/workload/collective.h"

#include <algorithm>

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
  const Schedule schedule = schedule_of(cell, 0);
  const bool is_bulk = cell.protocol == Protocol::bulk;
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
  outcome.time_us = rounded_figure(time_us);
  outcome.algbw_gbps = rounded_figure(gbps);
  outcome.busbw_gbps = rounded_figure(gbps * bus_factor(cell.collective, cell.ranks));
}

}  // namespace wiretwin
