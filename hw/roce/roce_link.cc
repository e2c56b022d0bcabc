#include "hw/roce/roce_link.h"

#include <algorithm>

#include "hw/protocol/threads.h"
#include "model/workload/workload.h"

namespace wiretwin::hw::roce {

RoceLink::RoceLink(Job job, Engine* engine) : job_(std::move(job)), rails_(job_.ports) {
  for (const QueuePairPlan& stream : streams_of(job_.cell, job_.is_near)) {
    add_stream(stream, engine);
  }
}

void RoceLink::add_stream(const QueuePairPlan& stream, Engine* engine) {
  VerbsQueuePair& pair =
      pairs_.emplace_back(rails_.device(stream.rail), job_.cell, stream.role, engine);
  if (stream.role == QueuePairRole::initiator) {
    initiators_.emplace_back(pair, job_);
  } else if (stream.role == QueuePairRole::receiver) {
    responders_.emplace_back(pair, receives_in_use(job_.cell));
  } else if (job_.cell.roce_op == RoceOp::read) {
    fill_for_reading(pair.ring());
  }
}

Address RoceLink::address() {
  std::vector<QueuePairAddress> contacts;
  contacts.reserve(pairs_.size());
  for (const VerbsQueuePair& pair : pairs_) {
    contacts.push_back(pair.contact());
  }
  return to_address(contacts);
}

void RoceLink::connect(const Address& peer) {
  const std::vector<QueuePairAddress> contacts = to_contacts(peer);
  for (std::size_t i = 0; i < pairs_.size(); ++i) {
    pairs_[i].connect(contacts.at(i), job_);
  }
  // A port that both ends use is counted once, at an end that has requests to wait for.
  const bool counts_shared = job_.is_near != (job_.cell.roce_op == RoceOp::read);
  for (const VerbsDevice& device : rails_.devices()) {
    if (counts_shared ||
        std::ranges::count(contacts, device.identity(), &QueuePairAddress::device) == 0) {
      rails_.start_counting(device);
    }
  }
}

std::vector<Sender*> RoceLink::senders() { return pointers_to<Sender>(initiators_); }
std::vector<Receiver*> RoceLink::receivers() { return pointers_to<Receiver>(responders_); }

void RoceLink::check_health() { rails_.check_running(); }

DeviceCounts RoceLink::counts() {
  DeviceCounts counts = rails_.counts();
  for (Initiator& initiator : initiators_) {
    counts.corrupt += initiator.count_corrupt();
  }
  return counts;
}

Facts RoceLink::facts() {
  Facts facts = rails_.facts();
  facts.tx_depth = job_.cell.tx_depth;
  if (!is_one_sided(job_.cell)) {
    facts.rx_depth = job_.cell.rx_depth;
  }
  return facts;
}

}  // namespace wiretwin::hw::roce
