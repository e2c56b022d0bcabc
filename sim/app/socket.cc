#include "sim/app/socket.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace wiretwin::sim {
namespace {

/// Reads that may wait for the worker.
constexpr std::size_t kWorkerQueue = 64;
/// Where the kernel's own network work, and its data, are taken to live.
constexpr Count kKernelCluster = 0;

SocketSite pin_pair(Inputs& inputs, const SocketProfile& profile, const Leg& leg) {
  Cpu& sender_cpu = leg.sender().cpu();
  Cpu& receiver_cpu = leg.receiver().cpu();
  const std::array roles{profile.reader ? Role{Stage::rx_worker, IdleBehaviour::mostly_idle}
                                        : Role{Stage::rx_reader, IdleBehaviour::works},
                         Role{Stage::tx_worker, IdleBehaviour::works}};
  const bool one_host = &sender_cpu == &receiver_cpu;
  const auto at_receiver = receiver_cpu.pin(std::span(roles).first(one_host ? 2 : 1), inputs);
  Thread& sender = one_host ? *at_receiver.back() : sender_cpu.pin(roles.back());
  const Count batch = profile.max_batch > 1 ? std::min(inputs[&Cell::batch], profile.max_batch) : 1;
  const Duration call_cost = profile.send_call_cost +
                             sender_cpu.sharing_cost(sender, kKernelCluster, profile.shared_lines);
  return {.leg = leg,
          .sender = sender,
          .worker = *at_receiver.front(),
          .batch = batch,
          .message_cost = std::max(call_cost / batch, Duration{1})};
}

}  // namespace

std::vector<SocketSite> place_sockets(Stream& stream, const SocketProfile& profile) {
  std::vector<SocketSite> sites;
  for (const Leg& leg : stream.legs()) {
    sites.push_back(pin_pair(stream.inputs(), profile, leg));
  }
  for (SocketSite& site : sites) {
    Cpu& cpu = site.leg.receiver().cpu();
    site.reader =
        profile.reader ? &cpu.add_unpinned({Stage::rx_reader, IdleBehaviour::works}) : &site.worker;
  }
  for (SocketSite& site : sites) {
    site.softirq = &site.leg.receiver().cpu().add_softirq();
    for (const Thread* const thread : {&site.sender, &site.worker, site.reader, site.softirq}) {
      site.leg.ends.meter.passes(thread->gauge());
    }
  }
  return sites;
}

Consumer::Consumer(Stream& stream, const SocketSite& site, const SocketProfile& profile,
                   Callback on_room)
    : Task(site.leg.receiver().cpu(), site.worker),
      meter_(site.leg.ends.meter),
      profile_(profile),
      handover_latency_(profile.reader ? site.leg.receiver().cpu().spec().wake_latency
                                       : Duration{}),
      on_room_(on_room),
      compute_(stream.add_compute_queue(site.leg, Callback::to<&Consumer::on_call_ended>(this))) {}

bool Consumer::has_room() {
  if (profile_.reader) {
    return handovers_.size() < kWorkerQueue;
  }
  return handovers_.empty() && (compute_ == nullptr || compute_->room() > 0);
}

void Consumer::take(Ring& ring, Count messages, Count items) {
  if (!profile_.reader && compute_ == nullptr) {
    deliver(ring, messages);
    return;
  }
  ring.move_to(messages_, messages);
  handovers_.push_back({messages, profile_.reader ? items : 0});
  wake();
}

TaskStep Consumer::begin() {
  const Count room = compute_ != nullptr ? compute_->room() : std::numeric_limits<Count>::max();
  if (room == 0) {
    return TaskStep::wait();
  }
  if (handovers_.empty()) {
    return TaskStep::wait(handover_latency_);
  }
  taking_ = std::min(handovers_.front().messages, room);
  return TaskStep::work(profile_.worker_cost * std::exchange(handovers_.front().items, 0) +
                        (compute_ != nullptr ? compute_->cost_of(taking_) : Duration{}));
}

void Consumer::end() {
  const bool was_full = !has_room();
  deliver(messages_, taking_);
  if (compute_ != nullptr) {
    compute_->take(taking_);
  }
  handovers_.front().messages -= taking_;
  if (handovers_.front().messages == 0) {
    handovers_.pop_front();
  }
  if (was_full && has_room()) {
    on_room_();
  }
}

void Consumer::on_call_ended() {
  wake();
  if (!profile_.reader) {
    on_room_();
  }
}

void Consumer::deliver(Ring& ring, Count messages) {
  ring.pop(messages, [&](Run run) { meter_.deliver(run.born, run.count); });
}

}  // namespace wiretwin::sim
