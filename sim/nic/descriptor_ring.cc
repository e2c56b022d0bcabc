#include "sim/nic/descriptor_ring.h"

#include <algorithm>

namespace wiretwin::sim {

DescriptorRing::DescriptorRing(const NetDevice& device, Thread& poller, Count depth)
    : poller_(poller),
      return_time_(device.card().pcie_spec().read_latency +
                   device.card().pcie_spec().write_latency),
      depth_(depth),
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

Count DescriptorRing::receive(Train& train, Duration cost) {
  const Duration each = std::max(poller_.time_for(cost), Duration{1});
  reclaim(train.first());
  if (train.size() <= free_ && !poller_.may_stall(train, each)) {
    const Count before = depth_ - free_;
    const Instant last_arrival = train.last();
    take(train, each);
    if (train.size() == 1) {
      return before + 1;
    }
    // Some have come back by the time that the last packet takes its own.
    const Duration step = (train.last() - train.first()) / (train.size() - 1);
    const Count at_last =
        (train.last() - last_arrival) / each + return_time_ / std::max(step, each);
    return std::clamp(at_last, before + 1, depth_ - free_);
  }
  Count peak = 0;
  kept_.clear();
  for (Count i = 0; i < train.size(); ++i) {
    packet_.reset(train.time_of(i));
    reclaim(packet_.first());
    if (free_ > 0) {
      take(packet_, each);
      kept_.push_back(packet_.first());
    }
    peak = std::max(peak, depth_ - free_);
  }
  train.reset(kept_);
  return peak;
}

}  // namespace wiretwin::sim
