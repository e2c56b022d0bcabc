#include "sim/app/compute_queue.h"

#include <stdexcept>
#include <utility>

namespace wiretwin::sim {

ComputeQueue::ComputeQueue(Inputs& inputs, Host& host, Meter& meter, Callback on_call_ended)
    : world_(host.world()),
      cpu_(host.cpu()),
      profile_(inputs[&Software::workload]),
      flows_{&meter},
      call_(inputs, host, 0),
      on_call_ended_(on_call_ended),
      wait_gauge_(meter.add_gauge(Stage::overlap)),
      batch_(inputs[&Cell::workload_batch]),
      buffers_(inputs[&Cell::overlap] ? inputs[&Cell::workload_buffers] : 1),
      staged_(is_socket(inputs[&Cell::transport]) ? inputs[&Cell::payload] : Bytes{}),
      drains_(profile_.drains && inputs[&Cell::transport] != Transport::roce),
      timeout_(inputs[&Cell::workload_timeout]),
      stalls_(stalls_of(inputs.reading().cell)),
      timer_(world_, Callback::to<&ComputeQueue::on_timeout>(this)),
      last_end_(world_.now()) {}

void ComputeQueue::place_thread(ThreadGroup& group) {
  for (Meter* const flow : flows_) {
    call_.place_thread(*flow, group);
    flow->passes(wait_gauge_);
  }
}

Count ComputeQueue::room() {
  if (!is_open_) {
    return 0;
  }
  wait_gauge_.set_waiting(false, world_.now());
  return batch_ - filling_.messages;
}

Duration ComputeQueue::cost_of(Count messages) {
  is_taking_ = messages > 0;
  Duration cost = filling_.messages + messages == batch_ ? call_.launch_cost() : Duration{};
  if (staged_ > Bytes{}) {
    cost +=
        profile_.stage_cost * messages + cpu_.copy_cost(staged_ * messages, profile_.stage_copy);
  }
  return cost;
}

void ComputeQueue::take(Count messages, Instant born) {
  if (messages > room()) {
    throw std::logic_error("the simulator overfilled a workload's buffer");
  }
  is_taking_ = false;
  if (messages == 0) {
    return;
  }
  const bool is_first = filling_.messages == 0;
  filling_ = {filling_.messages + messages, born};
  if (filling_.messages == batch_ || is_overdue_) {
    launch();
  } else if (is_first && timeout_ > Duration{}) {
    const Duration due = stalls_.end_after(world_.now().time_since_epoch() + timeout_);
    timer_.set(Instant{due + call_.launch_cost()});
  }
}

void ComputeQueue::on_timeout() {
  is_overdue_ = true;
  if (!is_taking_) {
    launch();
  }
}

void ComputeQueue::launch() {
  timer_.cancel();
  is_overdue_ = false;
  launched_.push(std::exchange(filling_, {}));
  flows_.front()->add(Tally::call_launched, 1);
  is_open_ = launched_.size() < buffers_;
  wait_gauge_.set_waiting(!is_open_, world_.now());
  call_.start(Callback::to<&ComputeQueue::on_computed>(this));
}

void ComputeQueue::on_computed() {
  for (Meter* const& flow : flows_) {
    flow->record_result(launched_[computed_].born, &flow == flows_.data());
  }
  ++computed_;
  world_.after(call_.sync_latency(), Callback::to<&ComputeQueue::on_synchronised>(this));
}

void ComputeQueue::on_synchronised() {
  longest_gap_ = longest_gap();
  last_end_ = world_.now();
  flows_.front()->add(Tally::call_ended, 1);
  freed_ = launched_.pop().messages;
  --computed_;
  is_open_ |= !drains_ || launched_.empty();
  on_call_ended_();
}

}  // namespace wiretwin::sim
