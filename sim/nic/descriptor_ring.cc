#include "sim/nic/descriptor_ring.h"

#include <algorithm>

namespace wiretwin::sim {

DescriptorRing::DescriptorRing(const NetDevice& device, Thread& poller, Count depth)
    : poller_(poller),
      return_time_(device.card().pcie_spec().read_latency +
                   device.card().pcie_spec().write_latency),
      free_(depth) {}

void DescriptorRing::reclaim(Instant time) {
  while (!returning_.empty() && returning_.front().next <= time) {
    Returning& oldest = returning_.front();
    if (oldest.next + oldest.step * (oldest.count - 1) > time) {
      const Count back = (time - oldest.next) / oldest.step + 1;
      oldest = {oldest.next + oldest.step * back, oldest.step, oldest.count - back};
      free_ += back;
      return;
    }
    free_ += returning_.pop().count;
  }
}

void DescriptorRing::take(Train& train, Duration each) {
  poller_.pass(train, each);
  free_ -= train.size();
  const Duration step =
      train.size() > 1 ? (train.last() - train.first()) / (train.size() - 1) : each;
  const Instant first = train.first() + return_time_;
  if (!returning_.empty()) {
    if (Returning& newest = returning_.back();
        newest.step == step && newest.next + step * newest.count == first) {
      newest.count += train.size();
      return;
    }
  }
  returning_.push({first, step, train.size()});
}

void DescriptorRing::receive(Train& train, Duration cost) {
  const Duration each = std::max(poller_.time_for(cost), Duration{1});
  reclaim(train.first());
  if (train.size() <= free_) {
    take(train, each);
    return;
  }
  kept_.clear();
  for (Count i = 0; i < train.size(); ++i) {
    packet_.reset(train.time_of(i));
    reclaim(packet_.first());
    if (free_ > 0) {
      take(packet_, each);
      kept_.push_back(packet_.first());
    }
  }
  train.reset(kept_);
}

}  // namespace wiretwin::sim
