#include "sim/collectives/network.h"

#include <algorithm>
#include <utility>

namespace wiretwin::sim {
namespace {

/// NVLink's own packets are smaller, but so short that timing them would change nothing.
constexpr Bytes kNvlinkPiece = kibibytes(4);

template <class Items>
auto& at(Items& items, Count index) {
  return items[static_cast<std::size_t>(index)];
}

}  // namespace

RankNetwork::RankNode::RankNode(World& world, RankNetwork& network, Count rail_count)
    : thread(world, Point::proxy),
      softirq(world, Point::rx_softirq),
      duplex(world, Point::nic_duplex),
      nvlink_out(world, Point::nvlink),
      nvlink_in(world, Point::nvlink) {
  for (Count rail = 0; rail < rail_count; ++rail) {
    rails.emplace_back(world, nullptr);
    outlets.emplace_back(network);
  }
  outlets.emplace_back(network);
}

RankNetwork::RankNetwork(World& world, const Setup& setup, Bytes train_size,
                         std::function<void(const RankMessage&)> on_arrival)
    : world_(world),
      setup_(setup),
      pcie_(setup),
      train_size_(train_size),
      ranks_per_host_(setup.cell.ranks / setup.cell.hosts),
      on_arrival_(std::move(on_arrival)) {
  const Cell& cell = setup.cell;
  for (Count rank = 0; rank < cell.ranks; ++rank) {
    nodes_.emplace_back(world, *this, cell.rails);
  }
  if (cell.hosts == 1) {
    return;
  }
  topology_ = topology_of(cell, cell.ranks);
  router_.emplace(topology_);
  for (Count link = 0; link < topology_.links(); ++link) {
    const bool is_trunk = topology_.is_switch(topology_.source_of(link)) &&
                          topology_.is_switch(topology_.target_of(link));
    links_.emplace_back(world, is_trunk ? Point::switch_port : Point::wire);
  }
}

void RankNetwork::send(const RankMessage& message) {
  std::deque<Outlet>& outlets = at(nodes_, message.from).outlets;
  Outlet& outlet = share_a_host(message.from, message.to)
                       ? outlets.back()
                       : at(outlets, message.channel % setup_.cell.rails);
  outlet.queue.push_back(message);
  if (!outlet.is_busy) {
    fetch(outlet);
  }
}

const RankNetwork::MessageCosts& RankNetwork::costs_of(Bytes size) {
  if (size == last_costs_.size) {
    return last_costs_;
  }
  const Cell& cell = setup_.cell;
  const bool is_tcp = cell.transport == Transport::tcp;
  const Packets packets = is_tcp ? tcp_packets(size, cell.mtu)
                                 : roce_packets(size, Bytes{}, size, cell.mtu, RoceOp::write,
                                                setup_.platform.nic.layer);
  const Rate rate = pcie_.usable_rate();
  last_costs_ = {.size = size,
                 .packets = packets,
                 .read = rate.time_for(pcie_.completions(packets)),
                 .requests = rate.time_for(pcie_.read_requests({.count = 1, .dma = packets.dma})),
                 .write = rate.time_for(pcie_.writes(packets))};
  if (is_tcp) {
    const TcpProfile& tcp = setup_.software.tcp;
    const double slowness = 1 / setup_.platform.cpu.fast_speed;
    const Count segments = pieces(size, kLargestBurst);
    last_costs_.send =
        scaled(tcp.send_call_cost + tcp.send_segment_cost * segments + tcp.send_copy.time_for(size),
               slowness);
    last_costs_.softirq = scaled(
        tcp.softirq_packet_cost * packets.count + tcp.softirq_segment_cost * segments, slowness);
    last_costs_.receive = scaled(
        tcp.read_call_cost * pieces(size, tcp.read_size) + tcp.read_copy.time_for(size), slowness);
  }
  return last_costs_;
}

void RankNetwork::plan_nvlink(MessageTransit& transit, Bytes size) {
  const NodeSpec& spec = setup_.platform.node;
  const Duration work = spec.nvlink.time_for(size);
  transit.train.reset(pieces(size, kNvlinkPiece), std::max(transit.message.ready, world_.now()));
  transit.hops = {{&at(nodes_, transit.message.from).nvlink_out, work, {}, false},
                  {&at(nodes_, transit.message.to).nvlink_in, work, spec.nvlink_latency, true}};
}

void RankNetwork::plan_network(MessageTransit& transit, Bytes size, bool is_first) {
  const RankMessage& message = transit.message;
  const Platform& platform = setup_.platform;
  const CollectiveProfile& profile = setup_.software.collective;
  const MessageCosts& costs = costs_of(size);
  const bool is_tcp = setup_.cell.transport == Transport::tcp;
  RankNode& source = at(nodes_, message.from);
  RankNode& target = at(nodes_, message.to);
  Rail& rail = at(source.rails, message.channel % setup_.cell.rails);
  const Count packets = costs.packets.count;
  const Duration post =
      is_first ? scaled(profile.proxy_cost, 1 / platform.cpu.fast_speed) : Duration{};
  const Duration duplex = is_tcp ? Duration{} : platform.nic.duplex_time * packets;

  // The waits before the NIC hold up no other message, so they are counted at the far end.
  const Duration waits =
      profile.proxy_latency + platform.pcie.read_latency + platform.pcie.write_latency;
  transit.train.reset(packets, std::max(message.ready, world_.now()));
  rail.to_memory.charge(costs.requests);
  std::vector<Hop>& hops = transit.hops;
  hops.clear();
  if (post + costs.send > Duration{}) {
    hops.push_back({&source.thread, post + costs.send, {}, false});
  }
  hops.push_back({&rail.to_nic, costs.read, {}, false});
  hops.push_back({&rail.engine, platform.nic.packet_time * packets, {}, false});
  hops.push_back({&source.duplex, duplex, {}, true});

  const Duration cable = setup_.cell.has_fabric() ? platform.switches.cable_delay : Duration{};
  const auto connection = static_cast<std::uint64_t>(message.channel);
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): ranks on different hosts have a router
  for (const Count link : router_->route(message.from, message.to, connection)) {
    const bool is_last = topology_.target_of(link) == message.to;
    hops.push_back({&at(links_, link), topology_.cable_of(link).rate.time_for(costs.packets.wire),
                    cable + (is_last ? platform.nic.latency : platform.switches.latency),
                    topology_.source_of(link) != message.from});
  }

  hops.push_back({&target.duplex, duplex, {}, true});
  hops.push_back({&at(target.rails, message.channel % setup_.cell.rails).to_memory, costs.write,
                  is_tcp ? Duration{} : waits, false});
  if (is_tcp) {
    hops.push_back({&target.softirq, costs.softirq, {}, true});
    hops.push_back({&target.thread, costs.receive, waits + platform.cpu.wake_latency, true});
  }
}

// NOLINTBEGIN(misc-no-recursion): a fetched train stops at its first merge, and fetches nothing
void RankNetwork::fetch(Outlet& outlet) {
  outlet.is_busy = !outlet.queue.empty();
  if (!outlet.is_busy) {
    return;
  }
  if (spare_.empty()) {
    spare_.push_back(&pool_.emplace_back(*this, world_.fidelity()));
  }
  MessageTransit& transit = *spare_.back();
  spare_.pop_back();
  transit.message = outlet.queue.front();
  transit.outlet = &outlet;
  transit.next_hop = 0;

  const Bytes size = std::min(transit.message.size - outlet.fetched, train_size_);
  if (share_a_host(transit.message.from, transit.message.to)) {
    plan_nvlink(transit, size);
  } else {
    plan_network(transit, size, outlet.fetched == Bytes{});
  }
  outlet.fetched += size;
  transit.is_last = outlet.fetched == transit.message.size;
  if (transit.is_last) {
    outlet.queue.pop_front();
    outlet.fetched = {};
  }
  advance(transit);
}

void RankNetwork::advance(MessageTransit& transit) {
  Train& train = transit.train;
  Outlet* const left = transit.next_hop > 0 ? std::exchange(transit.outlet, nullptr) : nullptr;
  Instant began;
  do {
    const Hop& hop = transit.hops[transit.next_hop++];
    began = hop.stage->free_at();
    hop.stage->pass(train, hop.work);
    train.delay(hop.delay);
  } while (transit.next_hop < transit.hops.size() && !transit.hops[transit.next_hop].merges);

  if (transit.next_hop < transit.hops.size()) {
    world_.at(train.first(), Callback::to<&MessageTransit::advance>(&transit));
  } else if (transit.is_last) {
    world_.at(train.last(), Callback::to<&MessageTransit::arrive>(&transit));
  } else {
    spare_.push_back(&transit);
  }
  if (left == nullptr) {
    return;
  }
  // A train that must wait for its cable holds the next one back.
  if (began > world_.now()) {
    world_.at(began, Callback::to<&Outlet::fetch>(left));
  } else {
    fetch(*left);
  }
}
// NOLINTEND(misc-no-recursion)

void RankNetwork::arrive(MessageTransit& transit) {
  const RankMessage message = transit.message;
  spare_.push_back(&transit);
  on_arrival_(message);
}

}  // namespace wiretwin::sim
