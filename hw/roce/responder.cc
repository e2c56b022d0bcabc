#include "hw/roce/responder.h"

#include <algorithm>

namespace wiretwin::hw::roce {

Responder::Responder(QueuePair& pair) : pair_(pair), ring_(pair.ring()) { refill(); }

std::span<const Buffer> Responder::receive() {
  refill();
  std::size_t count = 0;
  for (const ibv_wc& completion : pair_.poll()) {
    arrived_[count++] = ring_.buffer(received_++).first(completion.byte_len);
  }
  return {arrived_.data(), count};
}

void Responder::refill() {
  while (const Count empty = received_ + ring_.slots() - posted_) {
    const std::size_t count = std::min(static_cast<std::size_t>(empty), kPollBatch);
    for (std::size_t i = 0; i < count; ++i) {
      segments_[i] = ring_.segment(posted_++);
      chain_[i] = {
          .next = i + 1 < count ? &chain_[i + 1] : nullptr, .sg_list = &segments_[i], .num_sge = 1};
    }
    pair_.post(chain_.front());
  }
}

}  // namespace wiretwin::hw::roce
