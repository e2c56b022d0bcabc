#include "sim/transports/socket.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace wiretwin::sim {
namespace {

/// Reads that may wait for the worker.
constexpr std::size_t kWorkerQueue = 64;
/// Where the kernel's own network work, and its data, are taken to live.
constexpr Count kKernelCluster = 0;

SocketSite pin_pair(Testbed& testbed, const SocketProfile& profile, End end, Count pair) {
  const Cell& cell = testbed.setup().cell;
  Cpu& sender_cpu = testbed.cpu(end);
  Cpu& receiver_cpu = testbed.cpu(opposite(end));
  const std::array roles{profile.reader ? Role{Point::rx_worker, IdleBehaviour::mostly_idle}
                                        : Role{Point::rx_reader, IdleBehaviour::works},
                         Role{Point::tx_worker, IdleBehaviour::works}};
  const bool one_host = cell.hosts == 1;
  const auto at_receiver =
      receiver_cpu.pin(std::span(roles).first(one_host ? 2 : 1), cell.placement);
  Thread& sender =
      *(one_host ? at_receiver : sender_cpu.pin(std::span(roles).last(1), cell.placement)).back();
  const Count batch = std::min(cell.batch, profile.max_batch);
  const Duration call_cost = profile.send_call_cost +
                             sender_cpu.sharing_cost(sender, kKernelCluster, profile.shared_lines);
  return {.receiver = opposite(end),
          .channel = testbed.channel(end, pair),
          .sender_cpu = sender_cpu,
          .receiver_cpu = receiver_cpu,
          .sender = sender,
          .worker = *at_receiver.front(),
          .batch = batch,
          .message_cost = std::max(call_cost / batch, Duration{1}),
          .target = cell.target / static_cast<double>(cell.pairs)};
}

}  // namespace

std::vector<SocketSite> place_sockets(Testbed& testbed, const SocketProfile& profile) {
  std::vector<SocketSite> sites;
  for (Count pair = 0; pair < testbed.setup().cell.pairs; ++pair) {
    for (const End end : testbed.senders()) {
      sites.push_back(pin_pair(testbed, profile, end, pair));
    }
  }
  for (SocketSite& site : sites) {
    site.reader = profile.reader
                      ? &site.receiver_cpu.add_unpinned({Point::rx_reader, IdleBehaviour::works})
                      : &site.worker;
  }
  for (SocketSite& site : sites) {
    site.softirq = &site.receiver_cpu.add_softirq();
  }
  return sites;
}

Consumer::Consumer(Testbed& testbed, const SocketSite& site, const SocketProfile& profile,
                   Callback on_room)
    : Task(testbed, site.worker),
      meter_(testbed.meter()),
      profile_(profile),
      handover_latency_(profile.reader ? testbed.setup().platform.cpu.wake_latency : Duration{}),
      on_room_(on_room),
      compute_(
          testbed.add_compute_queue(site.receiver, Callback::to<&Consumer::on_call_ended>(this))) {}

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
