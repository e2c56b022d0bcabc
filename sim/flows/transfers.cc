#include "sim/flows/transfers.h"

#include <utility>

namespace wiretwin::sim {

Transfers::Transfers(Testbed& testbed, ListedTraffic& traffic,
                     std::function<void(const EndedFlow&)> on_end)
    : testbed_(testbed), traffic_(traffic), on_end_(std::move(on_end)) {}

void Transfers::begin(Count flow) {
  clear_away();
  const FlowInfo info = traffic_.info_of(flow);
  const MeterKind kind{info.is_reliable, info.directions};
  std::vector<Meter*>& spare = spare_meters_[kind];
  if (spare.empty()) {
    spare.push_back(&testbed_.add_flow(info));
  }
  Meter& meter = *spare.back();
  spare.pop_back();
  Running& running = running_.emplace_back(
      Running{this, flow, testbed_.world().now(), kind, &meter, meter.totals()});
  running.place = std::prev(running_.end());
  running.traffic =
      traffic_.make_transfer(testbed_, flow, meter, Callback::to<&Running::on_finished>(&running));
  running.traffic->start();
}

void Transfers::end(Running& flow, bool has_finished) {
  if (has_finished) {
    flow.traffic->threads().release();
    flow.meter->end_waits();
  }
  if (std::exchange(flow.is_reported, true)) {
    return;
  }
  ended_.splice(ended_.end(), running_, flow.place);
  const Counts& totals = flow.meter->totals();
  on_end_({.number = flow.number,
           .life = {flow.began, testbed_.world().now()},
           .has_finished = has_finished,
           .counts = Counts::from([&](Tally tally) { return totals[tally] - flow.before[tally]; }),
           .meter = *flow.meter});
}

void Transfers::give_up(bool drawn_too) {
  for (auto next = running_.begin(); next != running_.end();) {
    if (Running& flow = *next++; drawn_too || !traffic_[flow.number].is_drawn) {
      end(flow, false);
    }
  }
}

/// Looks again only when as many more have ended, so that those that linger cost little.
void Transfers::clear_away() {
  if (ended_.size() <= clear_at_) {
    return;
  }
  ended_.remove_if([&](Running& flow) {
    if (!flow.traffic->is_idle()) {
      return false;
    }
    flow.traffic->threads().release();
    flow.meter->restart();
    spare_meters_[flow.kind].push_back(flow.meter);
    return true;
  });
  clear_at_ = 2 * ended_.size();
}

Count Transfers::queued() const {
  Count messages = 0;
  for (const std::list<Running>* const flows : {&running_, &ended_}) {
    for (const Running& flow : *flows) {
      messages += flow.traffic->queued();
    }
  }
  return messages;
}

}  // namespace wiretwin::sim
