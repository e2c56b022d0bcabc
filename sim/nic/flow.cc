#include "sim/nic/flow.h"

#include <algorithm>
#include <utility>

#include "sim/core/timer.h"
#include "sim/nic/net_device.h"

namespace wiretwin::sim {

namespace {

/// How often a flow looks whether its old route has emptied: soon, and then ever more rarely.
constexpr Duration kFirstRouteCheck = std::chrono::microseconds(1);
constexpr double kRouteCheckGrowth = 1.25;

}  // namespace

/// Moves a flow to another route. Packets keep their order, so it sends nothing new until those on
/// the old route have arrived or been lost.
class Flow::Rerouter : Pinned {
 public:
  Rerouter(Flow& flow, Count connection)
      : flow_(flow),
        network_(flow.sender().network()),
        connection_(connection),
        watcher_(network_.watch(Callback::to<&Rerouter::on_change>(this))),
        timer_(flow.world_, Callback::to<&Rerouter::check>(this)) {}
  ~Rerouter() { network_.forget_watcher(watcher_); }

  bool has_events() const { return timer_.has_events(); }

 private:
  void on_change() {
    const Count from = flow_.sender().node();
    const Count to = flow_.receiver().node();
    forward_ = network_.route(from, to, connection_).hops;
    back_ = flow_.back_.hops.empty() ? back_ : network_.route(to, from, connection_).hops;
    const auto is_new = [](const std::vector<Path::Hop>& hops, const Path& path) {
      return !std::ranges::equal(hops, path.hops, {}, &Path::Hop::port, &Path::Hop::port);
    };
    if (flow_.is_changing_route_ || is_new(forward_, flow_.forward_) ||
        is_new(back_, flow_.back_)) {
      flow_.is_changing_route_ = true;
      interval_ = kFirstRouteCheck;
      timer_.set(flow_.world_.now());
    }
  }

  void check() {
    if (flow_.forward_.bursts + flow_.back_.bursts > 0) {
      timer_.set(flow_.world_.now() + interval_);
      interval_ = scaled(interval_, kRouteCheckGrowth);
      return;
    }
    flow_.take_hops(forward_);
    flow_.back_.hops = back_;
    flow_.is_changing_route_ = false;
    flow_.ring();
  }

  Flow& flow_;
  Network& network_;
  Count connection_;
  Count watcher_;
  Timer timer_;
  Duration interval_{};
  std::vector<Path::Hop> forward_;
  std::vector<Path::Hop> back_;
};

Bytes FlowEnds::mtu() const {
  return std::min(from.device().mtu(traffic), to.device().mtu(traffic));
}

Flow::Flow(const FlowEnds& ends, Delivery delivery)
    : world_(ends.from.device().host().world()),
      pool_(ends.from.device().network().pool()),
      from_(ends.from),
      to_(ends.to),
      meter_(ends.meter),
      latency_((sender().card().spec().latency + receiver().card().spec().latency) / 2) {
  Network& network = sender().network();
  NetworkRoute route = network.route(sender().node(), receiver().node(), ends.connection);
  take_hops(std::move(route.hops));
  const bool has_pauses = receiver().card().spec().pause_frames &&
                          (delivery != Delivery::unpaused || network.is_fabric());
  is_paused_by_nic_ =
      route.may_be_paused && (delivery == Delivery::reliable || has_pauses ||
                              receiver().card().spec().layer == LinkLayer::infiniband);
  may_lose_ = route.may_drop;
  if (delivery == Delivery::reliable) {
    route = network.route(receiver().node(), sender().node(), ends.connection);
    back_.hops = std::move(route.hops);
    may_lose_ |= route.may_drop;
    rejoins_ = !may_lose_;
  }
  for (const Gauge* const gauge :
       {&from_.rail().to_nic.gauge(), &from_.rail().engine.gauge(), &sender().pipeline_gauge(),
        &receiver().pipeline_gauge(), &to_.rail().to_memory.gauge(),
        &std::as_const(to_.rail().memory)}) {
    meter_.passes(*gauge);
  }
  if (network.has_failures()) {
    rerouter_ = std::make_unique<Rerouter>(*this, ends.connection);
  }
}

Flow::~Flow() = default;

bool Flow::is_drained() const {
  return !is_queued_ && departures_ + forward_.bursts + back_.bursts == 0 &&
         !(rerouter_ && rerouter_->has_events());
}

void Flow::take_hops(std::vector<Path::Hop> hops) {
  forward_.hops = std::move(hops);
  for (const Path::Hop& hop : forward_.hops) {
    meter_.passes(hop.port->busy_gauge());
    meter_.passes(hop.port->pause_gauge());
  }
}

Burst& Flow::begin_burst(const Offer& offer) {
  Burst& burst = pool_.take(forward_);
  burst.train.set_fidelity(timing_);
  burst.header = offer.header;
  burst.header.number = packets_fetched_;
  packets_fetched_ += offer.shape.packets.count;
  burst.wire = offer.shape.packets.wire;
  burst.kind = BurstKind::data;
  burst.is_ecn_capable = offer.is_ecn_capable;
  burst.delay = latency_ + offer.completion_time;
  return burst;
}

void Flow::send_back(const PacketHeader& header, Bytes on_wire, BurstKind kind, Duration delay) {
  Burst& packet = pool_.take(back_);
  packet.header = header;
  packet.wire = on_wire;
  packet.kind = kind;
  packet.is_ecn_capable = false;
  packet.delay = latency_ + delay;
  back_.hops.front().port->slip(packet);
}

void Flow::Way::arrive_in_order(const Burst& burst, Callback on_arrival) {
  Instant& latest = hops.back().latest;
  latest = std::max(latest, burst.train.last());
  flow.world_.at(latest, on_arrival);
}

void Flow::DataWay::on_left(Burst& burst) {
  flow.meter_.add(Tally::packet_sent, burst.train.size());
  flow.from_.on_left(flow, burst);
}

Instant Flow::DataWay::room_at(const Burst& burst, Duration on_cable) const {
  return flow.is_paused_by_nic_ ? flow.to_.room_at(burst, on_cable + burst.delay) : Instant{};
}

void Flow::DataWay::on_carried(Burst& burst) {
  burst.train.delay(burst.delay);
  if (!flow.is_paused_by_nic_ && !flow.to_.has_room_for(burst)) {
    flow.meter_.add(Tally::packet_lost_at_nic, burst.train.size());
    flow.on_lost(burst, Tally::dropped_at_nic);
    flow.pool_.give_back(burst);
    return;
  }
  if (burst.marked > 0) {
    flow.meter_.add(Tally::packet_marked, burst.marked);
    flow.on_marked();
  }
  if (flow.may_lose_ && !flow.wants(burst.header)) {
    // The NIC works through its buffer in order, and passes over this at its port's rate.
    burst.write_time = std::min(burst.write_time,
                                hops.back().port->rate().time_for(burst.wire) / burst.train.size());
    burst.refill_time = {};
  }
  flow.to_.receive(burst);
  if (flow.rejoins_ && !rejoin(burst)) {
    flow.pool_.give_back(burst);
    return;
  }
  arrive_in_order(burst, Callback::to<&arrive>(&burst));
}

/// Returns whether the burst is whole again.
bool Flow::DataWay::rejoin(Burst& burst) {
  if (!burst.has_tail) {
    ++packets_ahead;
    size_ahead_ += burst.header.size;
    marked_ahead_ += burst.marked;
  } else if (packets_ahead > 0) {
    burst.header.number -= packets_ahead;
    burst.header.offset -= size_ahead_;
    burst.header.size += std::exchange(size_ahead_, {});
    burst.marked += std::exchange(marked_ahead_, 0);
    burst.train.set_fidelity(Fidelity::fast);
    burst.train.reset(std::exchange(packets_ahead, 0) + 1, burst.train.last());
  }
  return burst.has_tail;
}

void Flow::DataWay::on_dropped(const Burst& burst) {
  flow.meter_.add(Tally::packet_lost_at_switch, burst.train.size());
  flow.on_lost(burst, Tally::dropped_at_switch);
}

Count Flow::DataWay::datagrams_in(const Burst& burst) const {
  return flow.datagrams_in(burst.header.number, burst.train.size() - burst.split_off);
}

void Flow::DataWay::arrive(Burst& burst) {
  Flow& owner = of(burst);
  owner.meter_.add(Tally::packet_arrived, burst.train.size());
  owner.on_arrived(burst);
  owner.pool_.give_back(burst);
}

void Flow::ControlWay::on_carried(Burst& burst) {
  burst.train.delay(burst.delay);
  arrive_in_order(burst, Callback::to<&arrive>(&burst));
}

void Flow::ControlWay::arrive(Burst& burst) {
  Flow& owner = of(burst);
  owner.on_control(burst.header);
  owner.pool_.give_back(burst);
}

}  // namespace wiretwin::sim
