#include "sim/nic/net_device.h"

namespace wiretwin::sim {

NicCard::NicCard(Host& host)
    : host_(host),
      spec_(host.inputs()[&Platform::nic]),
      pcie_spec_(host.inputs()[&Platform::pcie]),
      pcie_(host.inputs().reading(&Cell::pcie_gen, &Cell::pcie_lanes)) {}

Rail& NicCard::rail(Count index) {
  while (std::ssize(rails_) <= index) {
    rails_.emplace_back(host_.world());
  }
  return rails_[static_cast<std::size_t>(index)];
}

NetDevice::NetDevice(NicCard& card, Network& network, Count node, Count first_rail)
    : card_(card),
      network_(network),
      node_(node),
      first_rail_(first_rail),
      pipeline_(card.host().world(), Stage::nic_duplex) {}

Instant NetDevice::pass_pipeline(Train& train) {
  const Duration each = card_.spec().duplex_time;
  const Span span = pipeline_.book(host().world().now(), each * train.size());
  train.hold_until(span.begin, each);
  return span.end;
}

void NetDevice::send(Burst& burst) {
  World& world = host().world();
  if (unsent_.empty() && sends_next_at_ <= world.now()) {
    send_now(burst);
    return;
  }
  if (unsent_.empty()) {
    world.at(sends_next_at_, Callback::to<&NetDevice::send_next>(this));
  }
  unsent_.push(&burst);
}

void NetDevice::send_now(Burst& burst) {
  sends_next_at_ = pass_pipeline(burst.train);
  burst.path->hops.front().port->send(burst);
}

void NetDevice::send_next() {
  send_now(*unsent_.pop());
  if (!unsent_.empty()) {
    host().world().at(sends_next_at_, Callback::to<&NetDevice::send_next>(this));
  }
}

NicFunction& NetDevice::function_for(Count connection, Inputs* traffic) {
  const Count lane = connection % host().port_inputs(traffic)[&Cell::rails];
  while (std::ssize(functions_) <= lane) {
    const Count rail = (first_rail_ + std::ssize(functions_)) % card_.pcie_spec().rails;
    functions_.emplace_back(*this, card_.rail(rail));
  }
  return functions_[static_cast<std::size_t>(lane)];
}

}  // namespace wiretwin::sim
