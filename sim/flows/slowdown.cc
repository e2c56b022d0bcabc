#include "sim/flows/slowdown.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace wiretwin::sim {
namespace {

/// For the last flow's acknowledgements to arrive, and its threads to come to rest.
constexpr Duration kRestBetweenFlows = std::chrono::milliseconds(1);
/// Company seldom helps a flow, and never by this much.
constexpr Count kMostSpeedUp = 4;
constexpr Bytes kSmallestSizeClass{1000};

Slowdowns percentiles_of(std::span<SlowedFlow> flows, Bytes up_to) {
  std::ranges::sort(flows, {}, &SlowedFlow::slowdown);
  const auto at = [&](double share) {
    const double rank = std::ceil(share * static_cast<double>(flows.size()));
    return rounded_figure(flows[static_cast<std::size_t>(rank) - 1].slowdown);
  };
  return {up_to, std::ssize(flows), at(0.5), at(0.95), at(0.99)};
}

}  // namespace

IdleNetwork::IdleNetwork(ListedTraffic& traffic, Fidelity fidelity)
    : traffic_(traffic),
      testbed_(traffic.build(fidelity, true)),
      transfers_(*testbed_, traffic, [this](const EndedFlow& flow) {
        time_ = flow.is_whole() ? std::optional(flow.life.end - flow.life.begin) : std::nullopt;
        testbed_->world().stop();
      }) {}

std::optional<Duration> IdleNetwork::time_alone(Count flow, Duration took) {
  World& world = testbed_->world();
  Duration start = world.now().time_since_epoch() + kRestBetweenFlows;
  if (const Cell& cell = traffic_.kind_of(flow).setup.cell; cell.has_stalls()) {
    start +=
        cell.stall_period - start % cell.stall_period + traffic_[flow].start % cell.stall_period;
  }
  world.run_until(Instant{start});
  transfers_.begin(flow);
  world.run_until(Instant{start + kRestBetweenFlows + took * kMostSpeedUp});
  transfers_.give_up(true);
  world.resume();
  return time_;
}

void set_slowdowns(Row& row, std::vector<SlowedFlow> flows) {
  if (flows.empty()) {
    return;
  }
  std::ranges::sort(flows, {}, &SlowedFlow::size);
  Bytes up_to = kSmallestSizeClass;
  for (auto first = flows.begin(); first != flows.end(); up_to = up_to * 10) {
    const auto past = std::ranges::upper_bound(first, flows.end(), up_to, {}, &SlowedFlow::size);
    if (past != first) {
      row.slowdowns.push_back(percentiles_of({first, past}, up_to));
    }
    first = past;
  }
  const Slowdowns all = percentiles_of(flows, {});
  row.outcome.slowdown_p50 = all.p50;
  row.outcome.slowdown_p99 = all.p99;
}

}  // namespace wiretwin::sim
