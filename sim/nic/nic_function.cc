#include "sim/nic/nic_function.h"

#include <algorithm>

#include "sim/nic/flow.h"
#include "sim/nic/net_device.h"

namespace wiretwin::sim {
namespace {

constexpr Bytes kPage = kibibytes(4);
/// A read waits for its address translation whole. A write is posted, and hides part of that wait.
constexpr double kStallOfWrites = 0.75;

/// Descriptors or completions that cross the link together.
Packets block(Bytes size) { return {.count = 1, .dma = size}; }

}  // namespace

NicFunction::NicFunction(NetDevice& device, Rail& rail)
    : world_(device.host().world()),
      device_(device),
      rail_(rail),
      pcie_(device.card().pcie_spec()),
      is_only_port_(device.host().is_only_port()),
      pcie_rate_(device.card().pcie().usable_rate()),
      limit_{
          is_only_port_ ? 1 : device.card().spec().burst_packets * world_.detail().bursts_per_train,
          kLargestBurst * world_.detail().bursts_per_train},
      send_buffer_(std::max(device.card().spec().buffer, limit_.size * 2)),
      receive_buffer_time_(pcie_rate_.time_for(device.card().spec().buffer)),
      resume_time_(pcie_rate_.time_for(kLargestBurst)),
      longest_write_(pcie_rate_.time_for(device.card().pcie().writes(block(kPage)))),
      departures_(world_, [this](const Departure& departure) { release(departure); }) {}

Duration NicFunction::translation_time(const BurstShape& shape) const {
  return shape.has_cold_buffers
             ? scaled(pcie_.cold_page_stall, shape.packets.dma.bits() / kPage.bits())
             : Duration{};
}

const NicFunction::RailTimes& NicFunction::reading_times(const BurstShape& shape) {
  if (shape != read_shape_) {
    const PcieLink& pcie = device_.card().pcie();
    const Bookkeeping& books = shape.bookkeeping;
    const Bytes read =
        pcie.completions(shape.packets) + pcie.completions(block(books.tx_descriptors));
    const Bytes asked = pcie.read_requests(shape.packets) +
                        pcie.read_requests(block(books.tx_descriptors)) +
                        pcie.writes(block(books.tx_completions));
    read_shape_ = shape;
    reading_ = {share_of(pcie_rate_.time_for(read) + translation_time(shape), shape.packets.count),
                pcie_rate_.time_for(asked)};
  }
  return reading_;
}

const NicFunction::RailTimes& NicFunction::writing_times(const BurstShape& shape) {
  if (shape != written_shape_) {
    const PcieLink& pcie = device_.card().pcie();
    const Bookkeeping& books = shape.bookkeeping;
    const Bytes written = pcie.writes(shape.packets) + pcie.writes(block(books.rx_completions)) +
                          pcie.read_requests(block(books.rx_descriptors));
    written_shape_ = shape;
    writing_ = {
        share_of(pcie_rate_.time_for(written) + scaled(translation_time(shape), kStallOfWrites),
                 shape.packets.count),
        pcie_rate_.time_for(pcie.completions(block(books.rx_descriptors)))};
  }
  return writing_;
}

void NicFunction::ring(Flow& flow) {
  if (flow.is_queued_) {
    return;
  }
  flow.is_queued_ = true;
  flow.rung_at_ = world_.now();
  if (is_only_port_) {
    send_directly(flow);
  } else {
    waiting_.push(&flow);
    fetch();
  }
}

/// Null if the flow has none, and must ring again.
Burst* NicFunction::take_burst(Flow& flow, Offer& offer) {
  if (flow.is_changing_route_ || !flow.fetch(offer, limit_)) {
    flow.is_queued_ = false;
    return nullptr;
  }
  Burst& burst = flow.begin_burst(offer);
  const RailTimes& writing = flow.to_.writing_times(offer.shape);
  burst.write_time = writing.each;
  burst.refill_time = writing.control;
  return &burst;
}

void NicFunction::pace(Flow& flow, Burst& burst, Duration spacing) {
  if (spacing > Duration{} || flow.paced_until_ > burst.train.first()) {
    const Instant begin = std::max(burst.train.first(), flow.paced_until_);
    burst.train.hold_until(begin, spacing);
    flow.paced_until_ = begin + spacing * burst.train.size();
  }
}

/// Sets the train to when each packet is whole in the NIC.
void NicFunction::read_data(const Offer& offer, Train& train) {
  const RailTimes& reading = reading_times(offer.shape);
  const Instant asked = std::max(world_.now(), offer.known_at);
  // On PCIe a read request may not pass the write that is under way.
  const Duration behind_write =
      std::clamp(rail_.to_memory.free_at() - world_.now(), Duration{}, longest_write_);
  train.reset(offer.shape.packets.count,
              offer.is_inline ? asked : asked + behind_write + pcie_.read_latency);
  rail_.to_memory.book(world_.now(), reading.control);
  rail_.to_nic.pass(train, device_.host().dma_time(reading.each));
  if (train.size() > 1) {
    // The answers to reads that are out together come interleaved, so that the first packet waits
    // for about half of the others.
    const Duration length = train.last() - train.first();
    const Duration wait = std::min(length / 2, pcie_.read_spread);
    train.hold_until(train.first() + wait, (length - wait) / (train.size() - 1));
  }
}

void NicFunction::fetch() {
  while (!waiting_.empty() && buffered_ + limit_.size <= send_buffer_) {
    Flow& flow = *waiting_.pop();
    // Unless the flow knows better, the NIC hears the doorbell and then fetches the descriptors.
    Offer offer{.known_at = flow.rung_at_ + pcie_.doorbell_latency + pcie_.read_latency};
    Burst* const burst = take_burst(flow, offer);
    if (burst == nullptr) {
      continue;
    }
    waiting_.push(&flow);
    const Packets& packets = offer.shape.packets;
    buffered_ += packets.dma;
    burst->buffered = packets.dma;
    burst->is_paced = offer.spacing > Duration{};

    read_data(offer, burst->train);
    flow.fetched_at_ = burst->train.last();
    rail_.engine.pass(burst->train, device_.card().spec().packet_time);
    pace(flow, *burst, offer.spacing);
    // An event, because the rails that share the port must reach it in order of time.
    world_.at(burst->train.first(), Callback::to<&reach_port>(burst));
  }
}

void NicFunction::send_directly(Flow& flow) {
  Offer offer;
  if (Burst* const burst = take_burst(flow, offer)) {
    burst->buffered = {};
    burst->is_paced = false;
    burst->train.reset(offer.shape.packets.count, world_.now());
    pace(flow, *burst, offer.spacing);
    world_.at(burst->train.first(), Callback::to<&reach_cable>(burst));
  }
}

void NicFunction::reach_port(Burst& burst) { Flow::of(burst).sender().send(burst); }

void NicFunction::reach_cable(Burst& burst) { burst.path->hops.front().port->send(burst); }

void NicFunction::on_left(Flow& flow, const Burst& burst) {
  ++flow.departures_;
  const Departure departure{&flow, burst.buffered, burst.train.size()};
  if (burst.is_paced) {
    release(departure);
  } else {
    departures_.send(departure, burst.train.last());
  }
}

void NicFunction::release(const Departure& departure) {
  buffered_ -= departure.buffered;
  departure.flow->on_sent(departure.packets);
  --departure.flow->departures_;
  if (is_only_port_) {
    send_directly(*departure.flow);
  } else {
    fetch();
  }
}

// The receive buffer holds what the rail has yet to write.
Instant NicFunction::room_at(const Burst& burst, Duration on_its_way) const {
  const Instant emptied = rail_.to_memory.free_at() - on_its_way;
  const Duration writing = burst.write_time * burst.train.size();
  if (emptied + writing - receive_buffer_time_ <= world_.now()) {
    return {};
  }
  return std::min(emptied + std::max(writing, resume_time_) - receive_buffer_time_, emptied);
}

bool NicFunction::has_room_for(const Burst& burst) const {
  const bool waits_for_memory = burst.write_time < pcie_.packet_time;
  const Duration each = waits_for_memory ? pcie_.packet_time : burst.write_time;
  const Duration full = waits_for_memory ? std::max(receive_buffer_time_,
                                                    each * device_.card().spec().waiting_packets)
                                         : receive_buffer_time_;
  return rail_.to_memory.free_at() + each * burst.train.size() - full <= burst.train.last();
}

bool NicFunction::is_half_full() const {
  return rail_.to_memory.free_at() - world_.now() > receive_buffer_time_ / 2;
}

void NicFunction::receive(Burst& burst) {
  device_.pass_pipeline(burst.train);
  if (burst.has_tail && burst.refill_time > Duration{}) {
    rail_.to_nic.book(world_.now(), burst.refill_time);
  }
  rail_.to_memory.pass(burst.train, device_.host().dma_time(burst.write_time), rail_.memory,
                       pcie_.packet_time);
  burst.train.delay(pcie_.write_latency);
}

}  // namespace wiretwin::sim
