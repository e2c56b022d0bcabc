#include "hw/roce/roce_link.h"

#include <algorithm>

#include "hw/protocol/threads.h"
#include "model/workload.h"

namespace wiretwin::hw::roce {

RoceLink::RoceLink(Job job, Engine* engine) : job_(std::move(job)), rails_(job_.ports) {
  for (const Stream& stream : streams_of(job_.cell, job_.is_near)) {
    add_stream(stream, engine);
  }
}

void RoceLink::add_stream(const Stream& stream, Engine* engine) {
  QueuePair& pair = pairs_.emplace_back(rails_.device(stream.rail), job_.cell, stream.role, engine);
  if (stream.role == Role::initiator) {
    initiators_.emplace_back(pair, job_);
  } else if (stream.role == Role::receiver) {
    responders_.emplace_back(pair, receives_in_use(job_.cell));
  } else if (job_.cell.roce_op == RoceOp::read) {
    fill_for_reading(pair.ring());
  }
}

Address RoceLink::address() {
  std::vector<Contact> contacts;
  contacts.reserve(pairs_.size());
  for (const QueuePair& pair : pairs_) {
    contacts.push_back(pair.contact());
  }
  return to_address(contacts);
}

void RoceLink::connect(const Address& peer) {
  const std::vector<Contact> contacts = to_contacts(peer);
  for (std::size_t i = 0; i < pairs_.size(); ++i) {
    pairs_[i].connect(contacts.at(i), job_);
  }
  // A port that both ends use is counted once, at an end that has requests to wait for.
  const bool counts_shared = job_.is_near != (job_.cell.roce_op == RoceOp::read);
  for (const Device& device : rails_.devices()) {
    if (counts_shared || std::ranges::count(contacts, device.identity(), &Contact::device) == 0) {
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
