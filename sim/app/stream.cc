#include "sim/app/stream.h"

#include <algorithm>
#include <map>
#include <utility>

#include "model/network/wire.h"

namespace wiretwin::sim {

namespace {

/// More than a stream has connections.
constexpr Count kPortsPerListedFlow = 1 << 16;

}  // namespace

Stream::Stream(StreamPlan plan)
    : plan_(std::move(plan)),
      payload_(inputs()[&Cell::payload]),
      message_size_(counted_bytes(inputs().reading(&Cell::transport).cell)) {
  add_legs();
  set_origins();
  target_each_ = inputs()[&Cell::target] /
                 static_cast<double>(std::ranges::count(legs_, true, &Leg::is_forward));
  if (plan_.listed && plan_.listed->on_finished) {
    set_size(plan_.listed->size, *plan_.listed->on_finished);
  }
}

void Stream::add_legs() {
  const Cell& cell = inputs().reading(&Cell::direction).cell;
  std::map<const NetDevice*, Count> near_turns;
  std::map<const NetDevice*, Count> far_turns;
  for (const StreamFlow& flow : plan_.flows) {
    for (Count i = 0; i < flow.connections; ++i) {
      const Count near_turn = near_turns[&flow.near]++;
      const Count far_turn = far_turns[&flow.far]++;
      const Count source_port = flow.near.take_source_port();
      NicFunction& near = flow.near.function_for(source_port, &inputs());
      NicFunction& far = flow.far.function_for(flow.far.take_listening_port(), &inputs());
      const Count port =
          plan_.listed ? plan_.listed->number * kPortsPerListedFlow + i : source_port;
      Rally* const rally = cell.is_ping_pong()
                               ? &rallies_.emplace_back(flow.near.host().world(), flow.meter)
                               : nullptr;
      legs_.push_back({.ends = {near, far, flow.meter, port, &inputs()},
                       .sender_turn = near_turn,
                       .receiver_turn = far_turn,
                       .rally = rally});
      if (cell.directions() == 2) {
        legs_.push_back({.ends = {far, near, flow.meter, port, &inputs()},
                         .is_forward = false,
                         .sender_turn = far_turn,
                         .receiver_turn = near_turn,
                         .rally = rally});
      }
    }
  }
  for (Leg& leg : legs_) {
    const NetDevice* const port = &leg.ends.from.device();
    leg.sharing = near_turns[port] + (cell.directions() == 2 ? far_turns[port] : 0);
  }
}

/// Flows have phases of their own; where there is only one, its connections do.
void Stream::set_origins() {
  World& world = legs_.front().sender().world();
  const Cell& cell = inputs().reading().cell;
  const BurstPhase phase = cell.has_bursts() ? inputs()[&Cell::burst_phase] : BurstPhase::together;
  const std::uint64_t seed = phase == BurstPhase::random ? world.seed() : 0;
  const ListedFlow listed = plan_.listed.value_or(ListedFlow{});
  const bool is_by_flow = std::ssize(plan_.flows) * listed.siblings > 1;
  auto leg = legs_.begin();
  Count place = phase == BurstPhase::random ? listed.number : listed.place;
  for (const StreamFlow& flow : plan_.flows) {
    const Count senders = is_by_flow ? std::ssize(plan_.flows) * listed.siblings : flow.connections;
    for (Count i = 0; i < flow.connections * cell.directions(); ++i) {
      const Count sender = is_by_flow ? place : place * senders + i / cell.directions();
      leg++->origin = world.now() + burst_offset(cell, sender, senders, seed);
    }
    ++place;
  }
}

/// The messages shrink alike, so that a whole number of them makes up the size.
void Stream::set_size(Bytes size, Callback on_finished) {
  const Count messages = pieces(size, payload_);
  const Bytes payload{ceil_div(size.count(), messages)};
  message_size_ -= std::exchange(payload_, payload) - payload;
  const Count directions = inputs().reading().cell.directions();
  countdown_ = Countdown{messages * directions, message_size_, on_finished};
  for (Leg& leg : legs_) {
    leg.quota =
        ceil_div(messages - (&leg - legs_.data()) / directions, std::ssize(legs_) / directions);
    leg.countdown = &*countdown_;
  }
}

void Stream::receives_on(Thread& thread, const Leg& leg) const {
  if (const Cell& cell = inputs().reading(&Cell::stall_time, &Cell::stall_period).cell;
      cell.has_stalls()) {
    thread.set_stalls(stalls_of(cell), leg.meter().add_gauge(Stage::stall));
  }
}

bool Stream::is_idle() const {
  return are_programs_idle() && std::ranges::all_of(rallies_, &Rally::is_idle) &&
         std::ranges::all_of(compute_queues_, &ComputeQueue::is_idle);
}

ComputeQueue* Stream::add_compute_queue(const Leg& leg, Callback on_call_ended) {
  return inputs()[&Cell::workload] == Workload::none
             ? nullptr
             : &compute_queues_.emplace_back(leg.receiver().inputs_of(inputs()), leg.receiver(),
                                             leg.ends.meter, on_call_ended);
}

void Stream::start() {
  for (ComputeQueue& queue : compute_queues_) {
    queue.place_thread(threads());
  }
  start_sending();
}

std::unique_ptr<Stream> make_stream(StreamPlan plan) {
  switch (plan.inputs[&Cell::transport]) {
    case Transport::dpdk:
      return make_dpdk_stream(std::move(plan));
    case Transport::roce:
      return make_roce_stream(std::move(plan));
    case Transport::tcp:
      return make_tcp_stream(std::move(plan));
    case Transport::udp:
      break;
  }
  return make_udp_stream(std::move(plan));
}

}  // namespace wiretwin::sim
