#include "hw/collective/plan.h"

#include <algorithm>
#include <map>

#include "model/workload/collective.h"

namespace wiretwin::hw {
namespace {

/// `shape` is any of the channel's routes but for its peer and direction.
void add_channel(const Schedule& schedule, MeshRoute shape, RankProgram& program) {
  std::map<std::pair<Count, bool>, Count> known;
  const auto assign_routes = [&](std::vector<Transfer>& transfers, bool sends) {
    for (Transfer& transfer : transfers) {
      const auto [found, is_new] =
          known.try_emplace({transfer.peer, sends}, std::ssize(program.routes));
      if (is_new) {
        shape.peer = transfer.peer;
        shape.sends = sends;
        program.routes.push_back(shape);
      }
      transfer.peer = found->second;
    }
  };
  std::vector<Step>& steps = program.channels.emplace_back();
  for (Count index = 0; index < schedule.steps(); ++index) {
    Step& step = steps.emplace_back();
    schedule.fill(program.rank, index, step);
    assign_routes(step.sends, true);
    assign_routes(step.receives, false);
  }
}

RankProgram blank_program(const Schedule& schedule, const Share& share) {
  return {.collective = schedule.collective,
          .ranks = schedule.ranks,
          .rank = share.rank,
          .parts = share.parts,
          .window = share.window,
          .blocks = schedule.blocks(),
          .block_values = static_cast<std::size_t>(share.block / kElement)};
}

}  // namespace

Bytes RankPlan::memory() const {
  Count blocks = kBlocksBuffered * std::ranges::count(work.routes, false, &MeshRoute::sends);
  const Count under_way = std::min(work.window, ceil_div(work.parts, std::ssize(work.channels)));
  for (const std::vector<Step>& steps : work.channels) {
    for (const Step& step : steps) {
      for (const Transfer& receive : step.receives) {
        blocks += receive.blocks * under_way;
      }
    }
  }
  return kElement * (static_cast<Count>(values()) + blocks * static_cast<Count>(work.block_values));
}

RankPlan plan_rank(const Job& job) {
  const Cell& cell = job.cell;
  const Share& share = job.share;
  const Schedule ring{Collective::all_gather, Algorithm::ring, cell.ranks};
  RankPlan plan{.work = blank_program(schedule_of(cell, 0), share),
                .barrier = blank_program(ring, {share.rank, 1, kElement, 1})};
  for (Count channel = 0; channel < std::min(cell.channels, share.parts); ++channel) {
    add_channel(schedule_of(cell, channel),
                {.channel = channel, .rail = channel % cell.rails, .block = share.block},
                plan.work);
  }
  add_channel(ring, {.channel = cell.channels, .block = kElement}, plan.barrier);
  plan.routes = plan.work.routes;
  plan.barrier.first_route = plan.routes.size();
  plan.routes.insert(plan.routes.end(), plan.barrier.routes.begin(), plan.barrier.routes.end());
  return plan;
}

}  // namespace wiretwin::hw
