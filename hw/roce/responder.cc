#include "hw/roce/responder.h"

#include <algorithm>

#include "hw/worker/stamp.h"

namespace wiretwin::hw::roce {

Responder::Responder(VerbsQueuePair& pair, Count window)
    : pair_(pair), ring_(pair.ring()), window_(window) {
  if (ring_.is_on_gpu()) {
    stamps_.emplace(pair.device(), ring_.slots(), Bytes{kStampSize});
  }
  refill();
}

std::span<const Buffer> Responder::receive() {
  released_ = kept_ == 0 ? received_ : released_;
  refill();
  first_of_burst_ = received_;
  std::size_t count = 0;
  for (const ibv_wc& completion : pair_.poll()) {
    const Buffer slot = ring_.buffer(received_);
    Buffer message = slot.first(completion.byte_len);
    if (stamps_) {
      message = message.size() == slot.size() ? stamps_->buffer(received_) : Buffer{};
    }
    arrived_[count++] = message;
    ++received_;
  }
  return {arrived_.data(), count};
}

const std::byte* Responder::keep(std::size_t index) {
  ++kept_;
  return ring_.buffer(first_of_burst_ + static_cast<Count>(index)).data();
}

void Responder::release(Count count) {
  kept_ -= count;
  released_ += count;
  refill();
}

void Responder::refill() {
  while (const Count empty = released_ + window_ - posted_) {
    const std::size_t count = std::min(static_cast<std::size_t>(empty), kPollBatch);
    for (std::size_t i = 0; i < count; ++i, ++posted_) {
      const ibv_sge slot = ring_.segment(posted_);
      segments_[i][0] = slot;
      if (stamps_) {
        const ibv_sge stamp = stamps_->segment(posted_);
        segments_[i] = {stamp, {slot.addr + stamp.length, slot.length - stamp.length, slot.lkey}};
      }
      chain_[i] = {.next = i + 1 < count ? &chain_[i + 1] : nullptr,
                   .sg_list = segments_[i].data(),
                   .num_sge = stamps_ ? 2 : 1};
    }
    pair_.post(chain_.front());
  }
}

}  // namespace wiretwin::hw::roce
