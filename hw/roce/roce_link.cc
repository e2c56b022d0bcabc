#include "hw/roce/roce_link.h"

#include <fmt/format.h>

#include <algorithm>

#include "hw/protocol/threads.h"
#include "model/workload.h"

namespace wiretwin::hw::roce {
namespace {

template <class Base, class Derived>
std::vector<Base*> pointers_to(std::deque<Derived>& objects) {
  std::vector<Base*> pointers;
  pointers.reserve(objects.size());
  for (Derived& object : objects) {
    pointers.push_back(&object);
  }
  return pointers;
}

template <class T>
void keep_least(std::optional<T>& least, const std::optional<T>& value) {
  if (value && (!least || *value < *least)) {
    least = value;
  }
}

void add_rise(std::optional<Count>& sum, std::optional<Count> before, std::optional<Count> after) {
  if (before && after) {
    sum = sum.value_or(0) + *after - *before;
  }
}

}  // namespace

RoceLink::RoceLink(Job job, Engine* engine) : job_(std::move(job)) {
  allow_locked_memory();
  for (const Port& port : job_.ports) {
    add_rail(port);
  }
  for (const Stream& stream : streams_of(job_.cell, job_.is_near)) {
    add_stream(stream, engine);
  }
}

void RoceLink::add_rail(const Port& port) {
  const Device& device = devices_.emplace_back(port);
  if (std::ranges::count(devices_, device.identity(), &Device::identity) > 1) {
    throw std::runtime_error(
        fmt::format("two rails would share {}; give each its own rdma_device in the endpoints file",
                    device.name()));
  }
}

void RoceLink::add_stream(const Stream& stream, Engine* engine) {
  const Device& device = devices_.at(static_cast<std::size_t>(stream.rail));
  QueuePair& pair = pairs_.emplace_back(device, job_.cell, stream.role, engine);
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
  for (const Device& device : devices_) {
    if (counts_shared || std::ranges::count(contacts, device.identity(), &Contact::device) == 0) {
      baselines_.push_back({&device, device.totals()});
    }
  }
}

std::vector<Sender*> RoceLink::senders() { return pointers_to<Sender>(initiators_); }
std::vector<Receiver*> RoceLink::receivers() { return pointers_to<Receiver>(responders_); }

void RoceLink::check_health() {
  for (const Device& device : devices_) {
    device.check_running();
  }
}

DeviceCounts RoceLink::counts() {
  DeviceCounts counts;
  for (const auto& [device, before] : baselines_) {
    const DeviceCounts after = device->totals();
    add_rise(counts.rnr_retries, before.rnr_retries, after.rnr_retries);
    add_rise(counts.retries, before.retries, after.retries);
    add_rise(counts.phy_packets, before.phy_packets, after.phy_packets);
  }
  for (Initiator& initiator : initiators_) {
    counts.corrupt += initiator.count_corrupt();
  }
  return counts;
}

Facts RoceLink::facts() {
  Facts facts{.tx_depth = job_.cell.tx_depth, .versions = library_version()};
  if (!is_one_sided(job_.cell)) {
    facts.rx_depth = job_.cell.rx_depth;
  }
  for (const Device& device : devices_) {
    const Facts rail = device.facts();
    keep_least(facts.mtu, rail.mtu);
    keep_least(facts.link, rail.link);
    keep_least(facts.pcie_gen, rail.pcie_gen);
    keep_least(facts.pcie_lanes, rail.pcie_lanes);
    facts.versions += " " + rail.versions;
  }
  return facts;
}

}  // namespace wiretwin::hw::roce
