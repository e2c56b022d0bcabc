#include "sim/app/stream.h"

#include <map>
#include <utility>

#include "model/network/wire.h"

namespace wiretwin::sim {

Stream::Stream(StreamPlan plan)
    : plan_(std::move(plan)),
      message_size_(counted_bytes(inputs().reading(&Cell::transport, &Cell::payload).cell)) {
  std::map<const NetDevice*, Count> near_turns;
  std::map<const NetDevice*, Count> far_turns;
  Count connections = 0;
  for (const StreamFlow& flow : plan_.flows) {
    for (Count i = 0; i < flow.connections; ++i) {
      const Count near_turn = near_turns[&flow.near]++;
      const Count far_turn = far_turns[&flow.far]++;
      NicFunction& near = flow.near.function_for(near_turn);
      NicFunction& far = flow.far.function_for(far_turn);
      const Count port = flow.near.take_source_port();
      legs_.push_back({{near, far, flow.meter, port}, true, near_turn, far_turn});
      if (inputs()[&Cell::direction] == Direction::both) {
        legs_.push_back({{far, near, flow.meter, port}, false, far_turn, near_turn});
      }
      ++connections;
    }
  }
  target_each_ = inputs()[&Cell::target] / static_cast<double>(connections);
}

ComputeQueue* Stream::add_compute_queue(const Leg& leg, Callback on_call_ended) {
  return inputs()[&Cell::workload] == Workload::none
             ? nullptr
             : &compute_queues_.emplace_back(inputs(), leg.receiver(), leg.ends.meter,
                                             on_call_ended);
}

void Stream::start() {
  for (ComputeQueue& queue : compute_queues_) {
    queue.place_thread();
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
