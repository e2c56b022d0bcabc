#include "sim/app/socket.h"

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

namespace wiretwin::sim {
namespace {

/// Reads that may wait for the worker.
constexpr std::size_t kWorkerQueue = 64;
/// Where the kernel's own network work, and its data, are taken to live.
constexpr Count kKernelCluster = 0;

/// The sending and the receiving thread.
std::pair<Thread*, Thread*> pin_pair(Stream& stream, const Leg& leg) {
  Cpu& sender_cpu = leg.sender().cpu();
  Cpu& receiver_cpu = leg.receiver().cpu();
  const std::array roles{socket_profile(stream, leg.receiver()).reader
                             ? Role{Stage::rx_worker, IdleBehaviour::mostly_idle}
                             : Role{Stage::rx_reader, IdleBehaviour::works},
                         Role{Stage::tx_worker, IdleBehaviour::works}};
  const bool one_host = &sender_cpu == &receiver_cpu;
  const auto at_receiver = stream.threads().hold(
      receiver_cpu.pin(std::span(roles).first(one_host ? 2 : 1), stream.inputs()));
  if (leg.sender().is_only_port()) {
    return {nullptr, at_receiver.front()};
  }
  return {one_host ? at_receiver.back() : &stream.threads().hold(sender_cpu.pin(roles.back())),
          at_receiver.front()};
}

SocketSite site_of(Stream& stream, const Leg& leg, std::pair<Thread*, Thread*> threads) {
  SocketSite site{.leg = leg, .sender = threads.first, .worker = *threads.second, .batch = 1};
  if (site.sender != nullptr) {
    const SocketProfile& profile = socket_profile(stream, leg.sender());
    site.batch =
        profile.max_batch > 1 ? std::min(stream.inputs()[&Cell::batch], profile.max_batch) : 1;
    const Duration call_cost =
        profile.send_call_cost +
        leg.sender().cpu().sharing_cost(*site.sender, kKernelCluster, profile.shared_lines);
    site.message_cost = std::max(call_cost / site.batch, Duration{1});
  }
  return site;
}

std::vector<SocketSite> place_sockets(Stream& stream) {
  std::vector<SocketSite> sites;
  for (const Leg& leg : stream.legs()) {
    // In ping-pong, the thread that receives a message also sends its answer.
    const bool answers = leg.rally != nullptr && !leg.is_forward;
    sites.push_back(site_of(
        stream, leg,
        answers ? std::pair(&sites.back().worker, sites.back().sender) : pin_pair(stream, leg)));
  }
  for (SocketSite& site : sites) {
    Host& host = site.leg.receiver();
    site.reader = socket_profile(stream, host).reader
                      ? &stream.threads().hold(
                            host.cpu().add_unpinned({Stage::rx_reader, IdleBehaviour::works}))
                      : &site.worker;
    stream.receives_on(site.worker, site.leg);
    stream.receives_on(*site.reader, site.leg);
  }
  for (SocketSite& site : sites) {
    site.softirq = &site.leg.receiver().cpu().add_softirq();
    for (const Thread* const thread : {site.sender, &site.worker, site.reader, site.softirq}) {
      if (thread != nullptr) {
        site.leg.meter().passes(thread->gauge());
      }
    }
  }
  return sites;
}

class SocketStream final : public Stream {
 public:
  SocketStream(StreamPlan plan, OpenSocket open) : Stream(std::move(plan)) {
    for (const SocketSite& site : place_sockets(*this)) {
      sockets_.push_back(open(*this, site));
    }
  }

  Count queued() const override {
    Count messages = 0;
    for (const auto& socket : sockets_) {
      messages += socket->queued();
    }
    return messages;
  }

 private:
  void start_sending() override { std::ranges::for_each(sockets_, &Socket::start); }
  bool are_programs_idle() const override {
    return std::ranges::all_of(sockets_, &Socket::is_idle);
  }

  std::vector<std::unique_ptr<Socket>> sockets_;
};

}  // namespace

const SocketProfile& socket_profile(Stream& stream, const Host& host) {
  Inputs& inputs = host.inputs_of(stream.inputs());
  if (inputs[&Cell::transport] == Transport::tcp) {
    return inputs[&Software::tcp];
  }
  return inputs[&Software::udp];
}

std::unique_ptr<Stream> make_socket_stream(StreamPlan plan, OpenSocket open) {
  return std::make_unique<SocketStream>(std::move(plan), open);
}

Consumer::Consumer(Stream& stream, const SocketSite& site, Callback on_room)
    : Task(site.leg.receiver().cpu(), site.worker),
      leg_(site.leg),
      profile_(socket_profile(stream, site.leg.receiver())),
      handover_latency_(profile_.reader ? site.leg.receiver().cpu().spec().wake_latency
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
  const Instant born = deliver(messages_, taking_);
  if (compute_ != nullptr) {
    compute_->take(taking_, born);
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

Instant Consumer::deliver(Ring& ring, Count messages) {
  Instant born;
  ring.pop(messages, [&](Run run) {
    born = run.born;
    leg_.deliver(run.born, run.count);
  });
  return born;
}

}  // namespace wiretwin::sim
