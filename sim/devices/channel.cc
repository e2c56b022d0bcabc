#include "sim/devices/channel.h"

#include <algorithm>

namespace wiretwin::sim {
namespace {

constexpr Bytes kPage = kibibytes(4);

/// Descriptors or completions that cross the link together.
Packets block(Bytes size) { return {.count = 1, .dma = size}; }

/// What a ring drops of a train that is longer than itself depends on each packet's time.
bool has_shallow_ring(const Setup& setup) {
  const Cell& cell = setup.cell;
  return (cell.transport == Transport::dpdk || cell.transport == Transport::udp) &&
         cell.rx_depth < setup.platform.nic.burst_packets;
}

}  // namespace

Channel::Channel(World& world, const Setup& setup, Route route)
    : world_(world),
      platform_(setup.platform),
      route_(route),
      timing_(has_shallow_ring(setup) ? Fidelity::exact : world.fidelity()),
      pcie_(setup),
      pcie_rate_(pcie_.usable_rate()),
      link_rate_(setup.cell.link),
      receive_buffer_time_(pcie_rate_.time_for(setup.platform.nic.buffer)) {}

Instant Channel::send_back(Bytes on_wire) {
  const Duration time = link_rate_.time_for(on_wire);
  route_.return_wire.charge(time);
  return world_.now() + time + platform_.nic.latency;
}

Count Channel::messages_in_flight() const {
  Count messages = 0;
  for (const Transit& burst : pool_) {
    messages += burst.flow != nullptr ? burst.messages : 0;
  }
  return messages;
}

const Channel::Costs& Channel::costs_of(const BurstShape& shape) {
  if (shape == last_shape_) {
    return last_costs_;
  }
  const Packets& data = shape.packets;
  const Bookkeeping& books = shape.bookkeeping;
  const Duration translation = shape.has_cold_buffers ? scaled(platform_.pcie.cold_page_stall,
                                                               data.dma.bits() / kPage.bits())
                                                      : Duration{};
  const Bytes read = pcie_.completions(data) + pcie_.completions(block(books.tx_descriptors));
  const Bytes asked = pcie_.read_requests(data) + pcie_.read_requests(block(books.tx_descriptors)) +
                      pcie_.writes(block(books.tx_completions));
  const Bytes written = pcie_.writes(data) + pcie_.writes(block(books.rx_completions)) +
                        pcie_.read_requests(block(books.rx_descriptors));
  last_shape_ = shape;
  last_costs_ = {
      .read = pcie_rate_.time_for(read) + translation,
      .source_control = pcie_rate_.time_for(asked),
      .engine = platform_.nic.packet_time * data.count,
      .wire = link_rate_.time_for(data.wire),
      .write = pcie_rate_.time_for(written) + translation,
      .destination_control = pcie_rate_.time_for(pcie_.completions(block(books.rx_descriptors)))};
  return last_costs_;
}

void Channel::fetch() {
  while (!waiting_.empty() && buffered_ + kLargestBurst <= platform_.nic.buffer) {
    if (spare_.empty()) {
      spare_.push_back(&pool_.emplace_back(*this, timing_));
    }
    Transit& burst = *spare_.back();
    Flow* const flow = waiting_.front();
    if (!flow->fetch(burst, platform_.nic.burst_packets)) {
      flow->is_queued_ = false;
      waiting_.pop_front();
      continue;
    }
    if (waiting_.size() > 1) {
      waiting_.pop_front();
      waiting_.push_back(flow);
    }
    spare_.pop_back();
    burst.flow = flow;
    burst.costs = costs_of(burst.shape);
    buffered_ += burst.shape.packets.dma;

    burst.train.reset(burst.shape.packets.count, world_.now() + platform_.pcie.read_latency);
    route_.source.to_memory.charge(burst.costs.source_control);
    route_.source.to_nic.pass(burst.train, route_.source.time_for(burst.costs.read));
    route_.source.engine.pass(burst.train, burst.costs.engine);
    // An event, because the rails that share the wire must reach it in order of time.
    world_.at(burst.train.first(), Callback::to<&Transit::reach_wire>(&burst));
  }
}

void Channel::transmit(Transit& burst) {
  Train& train = burst.train;
  Stage& destination = route_.destination.to_memory;
  const Duration latency = platform_.nic.latency;
  const Duration write = route_.destination.time_for(burst.costs.write);
  // The receive buffer holds what the rail has yet to write.
  const Instant room_at = destination.free_at() + write - receive_buffer_time_;
  const bool may_drop = burst.flow->is_lossy() && !platform_.nic.pause_frames;
  if (!may_drop) {
    train.hold_until(std::min(room_at, destination.free_at()) - latency - burst.costs.wire);
  }
  route_.wire.pass(train, burst.costs.wire);
  world_.at(train.last(), Callback::to<&Transit::leave_wire>(&burst));

  burst.is_discarded = may_drop && train.last() + latency < room_at;
  train.delay(latency);
  if (!burst.is_discarded) {
    route_.destination.to_nic.charge(burst.costs.destination_control);
    destination.pass(train, write);
    train.delay(platform_.pcie.write_latency);
  }
  // A short burst must not overtake the end of a long one.
  latest_arrival_ = std::max(latest_arrival_, train.last());
  world_.at(latest_arrival_, Callback::to<&Transit::arrive>(&burst));
}

void Channel::release(Transit& burst) {
  buffered_ -= burst.shape.packets.dma;
  burst.flow->on_sent(burst);
  fetch();
}

void Channel::finish(Transit& burst) {
  if (burst.is_discarded) {
    burst.flow->on_discarded(burst);
  } else {
    burst.flow->on_arrived(burst);
  }
  burst.flow = nullptr;
  spare_.push_back(&burst);
}

}  // namespace wiretwin::sim
