#include "sim/net/network.h"

#include <algorithm>
#include <utility>

namespace wiretwin::sim {

Network::Network(World& world, Topology topology, std::function<Inputs&(Count)> inputs_of)
    : world_(world),
      topology_(std::move(topology)),
      inputs_of_(std::move(inputs_of)),
      router_(topology_),
      pool_(world.fidelity()),
      has_failures_(std::ranges::count(topology_.events, Rate{}, &Topology::Event::rate) > 0) {
  change_cables();
}

void Network::change_cables() {
  const std::vector<Topology::Event>& events = topology_.events;
  const std::set<Count> was_down = down_;
  for (; next_event_ < events.size() && Instant{events[next_event_].time} <= world_.now();
       ++next_event_) {
    const auto [time, cable, rate] = events[next_event_];
    if (rate == Rate{}) {
      down_.insert(cable);
    } else {
      down_.erase(cable);
      topology_.cables[static_cast<std::size_t>(cable)].rate = rate;
    }
    for (const Count link : {2 * cable, 2 * cable + 1}) {
      if (const auto port = ports_.find(link); port != ports_.end()) {
        port->second.set_rate(rate);
      }
    }
  }
  if (next_event_ < events.size()) {
    world_.at(Instant{events[next_event_].time}, Callback::to<&Network::change_cables>(this));
  }
  if (down_ != was_down) {
    detours_.reset();
    severed_.reset();
    for (const auto& [number, on_change] : watchers_) {
      on_change();
    }
  }
}

Count Network::watch(Callback on_change) {
  watchers_.emplace(watchers_so_far_, on_change);
  return watchers_so_far_++;
}

Instant Network::settles_at() const {
  return topology_.events.empty() ? Instant{} : Instant{topology_.events.back().time};
}

std::string Network::severed() const {
  const auto name = [&](Count node) { return topology_.names[static_cast<std::size_t>(node)]; };
  return severed_ ? "the cables that are down leave no way between " + name(severed_->first) +
                        " and " + name(severed_->second)
                  : "";
}

/// A flow whose own cables work stays on them.
std::span<const Count> Network::links_between(Count from, Count to, std::uint64_t hash) {
  const std::span<const Count> usual = router_.route(from, to, hash);
  if (std::ranges::none_of(usual, [&](Count link) { return down_.contains(link / 2); })) {
    return usual;
  }
  if (!detours_) {
    detours_.emplace(topology_, down_);
  }
  const std::span<const Count> detour = detours_->route(from, to, hash);
  if (detour.empty() && !severed_) {
    severed_ = {from, to};
  }
  return detour.empty() ? usual : detour;
}

EgressPort& Network::port_of(Count link) {
  if (const auto found = ports_.find(link); found != ports_.end()) {
    return found->second;
  }
  const Count source = topology_.source_of(link);
  const Count target = topology_.target_of(link);
  const bool is_trunk = topology_.is_switch(source) && topology_.is_switch(target);
  // A direct cable's delay is part of the NICs' latency.
  const Duration delay = is_fabric()
                             ? inputs_of_(std::max(source, target))[&Platform::switches].cable_delay
                             : Duration{};
  const CableSpec cable{is_trunk ? Stage::switch_port : Stage::wire, topology_.cable_of(link).rate,
                        delay};
  EgressPort& port = ports_.try_emplace(link, world_, pool_, cable).first->second;
  if (down_.contains(link / 2)) {
    port.set_rate({});
  }
  return port;
}

Switch& Network::switch_at(Count node) {
  return switches_.try_emplace(node, inputs_of_(node), world_.detail().has_ideal_switches)
      .first->second;
}

NetworkRoute Network::route(Count from, Count to, Count connection) {
  const bool has_choices = is_fabric() && topology_.shape != Topology::Shape::one_switch;
  const std::uint64_t hash =
      has_choices ? world_.seed() * 0x9e3779b97f4a7c15 + static_cast<std::uint64_t>(connection) : 0;
  const std::span<const Count> links = links_between(from, to, hash);
  NetworkRoute route{.may_drop = has_failures_};
  route.hops.reserve(links.size());
  for (const Count link : links) {
    EgressPort& port = port_of(link);
    if (!route.hops.empty()) {
      Switch& between = switch_at(topology_.source_of(link));
      route.hops.back().port->lead_to(between);
      port.follow(between);
      route.may_drop |= between.may_drop();
      route.may_be_paused = !between.may_drop();
    }
    route.hops.push_back({&port, {}});
  }
  if (topology_.shape == Topology::Shape::ring || topology_.shape == Topology::Shape::file) {
    for (std::size_t i = 1; i < links.size(); ++i) {
      turns_.emplace(links[i - 1], links[i]);
    }
  }
  return route;
}

std::string Network::name_of_link(Count link) const {
  const auto name = [&](Count node) { return topology_.names[static_cast<std::size_t>(node)]; };
  return name(topology_.source_of(link)) + " to " + name(topology_.target_of(link));
}

bool Network::may_deadlock() const {
  std::set<std::pair<Count, Count>> turns = turns_;
  // What is left when no turn leads to a dead end any more lies on a loop, or leads to one.
  for (std::size_t before = turns.size() + 1; turns.size() < before;) {
    before = turns.size();
    std::erase_if(turns, [&](const auto& turn) {
      const auto next = turns.lower_bound({turn.second, 0});
      return next == turns.end() || next->first != turn.second;
    });
  }
  return std::ranges::any_of(
      turns, [&](const auto& turn) { return ports_.at(turn.first).pause_gauge().waits() > 0; });
}

std::vector<Count> Network::deadlocked_links() const {
  // A pause can end only when a packet that came by that link leaves the switch.
  std::map<const EgressPort*, Count> stuck;
  std::vector<const EgressPort*> moving;
  for (const auto& [link, port] : ports_) {
    if (port.is_stopped()) {
      stuck[&port] = link;
    } else {
      moving.push_back(&port);
    }
  }
  while (!moving.empty() && !stuck.empty()) {
    const Fifo<Burst*>& queue = moving.back()->queue();
    moving.pop_back();
    for (Count i = 0; i < queue.size(); ++i) {
      if (const EgressPort* const ingress = &EgressPort::ingress_of(*queue[i]);
          stuck.erase(ingress) > 0) {
        moving.push_back(ingress);
      }
    }
  }
  std::vector<Count> links;
  links.reserve(stuck.size());
  for (const auto& [port, link] : stuck) {
    links.push_back(link);
  }
  std::ranges::sort(links);
  return links;
}

}  // namespace wiretwin::sim
