#include "sim/collective/rank_links.h"

#include <algorithm>
#include <utility>

#include "model/workload/collective.h"

namespace wiretwin::sim {
namespace {

/// A core fetches cache lines in pairs, so flags closer together cost it no more.
constexpr Bytes kCheckedLine{128};

}  // namespace

RankLinks::Proxy::Proxy(RankLinks& links, const RankSite& rank_site)
    : owner(links),
      site(rank_site),
      thread(site.host.cpu().pin({Stage::proxy, IdleBehaviour::spins})),
      posting(links.world_, [this](const RankMessage& message) {
        waiting.push(message);
        owner.drain(*this);
      }) {}

RankLinks::Island::Island(RankLinks& links, Host& host)
    : on_their_way(static_cast<std::size_t>(links.ranks_per_host_ * links.ranks_per_host_)),
      nvlink(links.world_, host.inputs()[&Platform::node], links.ranks_per_host_,
             [this, &links, latency = host.inputs()[&Platform::node].nvlink_latency](Count from,
                                                                                     Count to) {
               links.on_stored(
                   on_their_way[static_cast<std::size_t>(from * links.ranks_per_host_ + to)].pop(),
                   latency);
             }) {}

RankLinks::RankLinks(Inputs& inputs, Meter& meter, ThreadGroup& threads,
                     const std::vector<RankSite>& sites, Count channels, Count bundle,
                     std::function<void(const RankMessage&)> on_arrival)
    : world_(sites.front().host.world()),
      inputs_(inputs),
      meter_(meter),
      profile_(inputs[&Software::collective]),
      channels_(channels),
      bundle_(bundle),
      ranks_per_host_(sites.back().gpu + 1),
      fence_(inputs[&Cell::protocol] == Protocol::bulk ? profile_.fence_cost : Duration{}),
      on_arrival_(std::move(on_arrival)) {
  const Setup& setup = inputs.reading();
  const Protocol protocol = setup.cell.protocol;
  const bool is_direct = profile_.on_gpu && has_gpudirect(setup.cell, setup.platform);
  handing_over_ = fence_ + profile_.proxy_latency;
  if (protocol == Protocol::bulk && is_direct &&
      setup.platform.gpu.generation == GpuGeneration::ampere) {
    // The far proxy first flushes the data into the GPU's memory, by reading it back through the
    // NIC.
    const PcieSpec& pcie = setup.platform.pcie;
    handing_over_ +=
        pcie.doorbell_latency + pcie.read_latency + pcie.write_latency + setup.platform.nic.latency;
  }
  checks_flags_ = protocol == Protocol::low_latency || (protocol == Protocol::ll128 && !is_direct);
  for (const RankSite& site : sites) {
    meter.passes(threads.hold(proxies_.emplace_back(*this, site).thread).gauge());
    if (site.gpu == 1) {
      islands_.emplace_back(*this, site.host);
    }
    for (Count channel = 0; site.device != nullptr && channel < channels; ++channel) {
      unnoticed_.emplace_back(world_, [this](const RankMessage& message) { post(message); });
    }
  }
}

bool RankLinks::is_idle() const {
  return std::ranges::all_of(proxies_, [](const Proxy& proxy) {
    return std::ranges::all_of(proxy.peers,
                               [](const auto& entry) { return entry.second.messenger->is_idle(); });
  });
}

void RankLinks::send(const RankMessage& message, Instant begun) {
  ++queued_;
  meter_.add(Tally::offered, 1);
  meter_.add(Tally::byte_offered, message.size.count());
  if (!share_a_host(message.from, message.to)) {
    unnoticed_[static_cast<std::size_t>(message.from * channels_ + message.channel)].send(
        message, message.ready + handing_over_);
    return;
  }
  Island& island = islands_[static_cast<std::size_t>(message.from / ranks_per_host_)];
  const Count from = message.from % ranks_per_host_;
  const Count to = message.to % ranks_per_host_;
  island.on_their_way[static_cast<std::size_t>(from * ranks_per_host_ + to)].push(message);
  island.nvlink.send({from, to, message.size, begun});
}

void RankLinks::on_stored(const RankMessage& message, Duration latency) {
  const Instant usable = std::max(world_.now(), message.ready + latency) + fence_;
  if (usable == world_.now()) {
    deliver(message);
    return;
  }
  if (spare_unseen_.empty()) {
    spare_unseen_.push_back(&unseen_.emplace_back());
  }
  Unseen& unseen = *spare_unseen_.back() = {this, message};
  spare_unseen_.pop_back();
  world_.at(usable, Callback::to<&Unseen::see>(&unseen));
}

void RankLinks::see(Unseen& unseen) {
  const RankMessage message = unseen.message;
  spare_unseen_.push_back(&unseen);
  deliver(message);
}

void RankLinks::post(const RankMessage& message) {
  Proxy& proxy = proxies_[static_cast<std::size_t>(message.from)];
  const Count lines = checks_flags_ ? pieces(message.size, kCheckedLine) : 0;
  proxy.posting.send(
      message, proxy.thread.run(profile_.proxy_cost * bundle_ + profile_.flag_cost * lines).end);
}

void RankLinks::drain(Proxy& proxy) {
  while (!proxy.waiting.empty()) {
    Peer& peer = peer_for(proxy, proxy.waiting.front());
    if (peer.on_their_way.empty()) {
      if (proxy.busy == kMostBusy) {
        return;
      }
      ++proxy.busy;
    }
    peer.on_their_way.push(proxy.waiting.pop());
    peer.messenger->send(peer.on_their_way.back().size);
  }
}

RankLinks::Peer& RankLinks::peer_for(Proxy& proxy, const RankMessage& message) {
  const Count key = message.to * channels_ + message.channel;
  if (const auto found = proxy.peers.find(key); found != proxy.peers.end()) {
    return found->second;
  }
  if (connections_ >= kAmpleConnections && std::ssize(proxy.peers) >= 2 * kMostBusy) {
    connections_ -= static_cast<Count>(std::erase_if(
        proxy.peers, [](const auto& entry) { return entry.second.messenger->is_idle(); }));
  }
  ++connections_;
  const Proxy& far = proxies_[static_cast<std::size_t>(message.to)];
  Peer& peer = proxy.peers[key];
  peer.proxy = &proxy;
  // A benchmark's collectives follow others that it does not time.
  peer.messenger =
      make_messenger({.inputs = inputs_,
                      .ends = {proxy.site.device->function_for(message.channel, &inputs_),
                               far.site.device->function_for(message.channel, &inputs_), meter_,
                               message.channel, &inputs_},
                      .sender = {proxy.site.host.cpu(), proxy.thread},
                      .receiver = {far.site.host.cpu(), far.thread},
                      .control = {},
                      .is_warm = true},
                     Callback::to<&Peer::on_message>(&peer));
  return peer;
}

void RankLinks::on_message(Peer& peer) {
  const RankMessage message = peer.on_their_way.pop();
  if (peer.on_their_way.empty()) {
    --peer.proxy->busy;
    drain(*peer.proxy);
  }
  deliver(message);
}

void RankLinks::deliver(const RankMessage& message) {
  --queued_;
  meter_.deliver(std::min(message.ready, world_.now()), 1);
  meter_.add(Tally::byte_delivered, message.size.count());
  on_arrival_(message);
}

}  // namespace wiretwin::sim
