#include "sim/host/nvlink.h"

#include <algorithm>
#include <utility>

namespace wiretwin::sim {
namespace {

/// NVLink's own packets are smaller, but so short that timing them would change nothing.
constexpr Bytes kNvlinkPiece = kibibytes(4);
/// Between these, other senders get a turn.
constexpr Bytes kNvlinkBurst = kibibytes(64);

}  // namespace

Nvlink::GpuLinks::GpuLinks(Nvlink& owner)
    : nvlink(owner),
      out(owner.world_, Stage::nvlink),
      in(owner.world_, Stage::nvlink),
      train(owner.world_.fidelity()) {}

Nvlink::Nvlink(World& world, const NodeSpec& spec, Count gpus,
               std::function<void(Count, Count)> on_arrival)
    : world_(world), spec_(spec), on_arrival_(std::move(on_arrival)) {
  for (Count from = 0; from < gpus; ++from) {
    gpus_.emplace_back(*this);
    for (Count to = 0; to < gpus; ++to) {
      arrivals_.push_back({this, from, to});
    }
  }
}

void Nvlink::send(const Store& store) {
  GpuLinks& links = gpus_[static_cast<std::size_t>(store.from)];
  links.queue.push(store);
  if (!links.is_busy) {
    send_next(links);
  }
}

void Nvlink::send_next(GpuLinks& links) {
  links.is_busy = !links.queue.empty();
  if (!links.is_busy) {
    return;
  }
  Store& store = links.queue.front();
  const Bytes size = std::min(store.size, kNvlinkBurst * world_.detail().nvlink_bursts_per_train);
  store.size -= size;
  links.train.reset(pieces(size, kNvlinkPiece), std::max(store.ready, world_.now()));
  links.each = share_of(spec_.nvlink.time_for(size), links.train.size());
  links.out.pass(links.train, links.each);
  world_.at(links.train.first(), Callback::to<&GpuLinks::reach_peer>(&links));
}

void Nvlink::reach_peer(GpuLinks& links) {
  const Store store = links.queue.front();
  Resource& in = gpus_[static_cast<std::size_t>(store.to)].in;
  const Instant began = in.free_at();
  in.pass(links.train, links.each);
  if (store.size == Bytes{}) {
    links.queue.pop();
    Arrival& arrival =
        arrivals_[static_cast<std::size_t>(store.from * std::ssize(gpus_) + store.to)];
    world_.at(links.train.last() + spec_.nvlink_latency, Callback::to<&Arrival::happen>(&arrival));
  }
  // A train that must wait for its peer holds the next one back.
  if (began > world_.now()) {
    world_.at(began, Callback::to<&GpuLinks::send_next>(&links));
  } else {
    send_next(links);
  }
}

}  // namespace wiretwin::sim
