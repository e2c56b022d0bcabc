#include "sim/app/compute_queue.h"

#include <stdexcept>

namespace wiretwin::sim {

ComputeQueue::ComputeQueue(Inputs& inputs, Host& host, Meter& meter, Callback on_call_ended)
    : world_(host.world()),
      cpu_(host.cpu()),
      profile_(inputs[&Software::workload]),
      flows_{&meter},
      call_(inputs, host, 0),
      on_call_ended_(on_call_ended),
      wait_gauge_(world_.add_gauge(Stage::overlap)),
      batch_(inputs[&Cell::workload_batch]),
      buffers_(inputs[&Cell::overlap] ? inputs[&Cell::workload_buffers] : 1),
      staged_(is_socket(inputs[&Cell::transport]) ? inputs[&Cell::payload] : Bytes{}),
      drains_(profile_.drains && inputs[&Cell::transport] != Transport::roce) {}

void ComputeQueue::place_thread() {
  for (Meter* const flow : flows_) {
    call_.place_thread(*flow);
    flow->passes(wait_gauge_);
  }
}

Count ComputeQueue::room() {
  if (!is_open_) {
    return 0;
  }
  wait_gauge_.set_waiting(false, world_.now());
  return batch_ - gathered_;
}

Duration ComputeQueue::cost_of(Count messages) {
  Duration cost = gathered_ + messages == batch_ ? call_.launch_cost() : Duration{};
  if (staged_ > Bytes{}) {
    cost +=
        profile_.stage_cost * messages + cpu_.copy_cost(staged_ * messages, profile_.stage_copy);
  }
  return cost;
}

void ComputeQueue::take(Count messages) {
  if (messages > room()) {
    throw std::logic_error("the simulator overfilled a workload's buffer");
  }
  gathered_ += messages;
  if (gathered_ < batch_) {
    return;
  }
  gathered_ = 0;
  flows_.front()->add(Tally::call_launched, 1);
  is_open_ = ++calls_ < buffers_;
  wait_gauge_.set_waiting(!is_open_, world_.now());
  call_.start(Callback::to<&ComputeQueue::on_computed>(this));
}

void ComputeQueue::on_computed() {
  world_.after(call_.sync_latency(), Callback::to<&ComputeQueue::on_synchronised>(this));
}

void ComputeQueue::on_synchronised() {
  longest_gap_ = longest_gap();
  last_end_ = world_.now();
  flows_.front()->add(Tally::call_ended, 1);
  --calls_;
  is_open_ |= !drains_ || calls_ == 0;
  on_call_ended_();
}

}  // namespace wiretwin::sim
