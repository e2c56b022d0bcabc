// Keeps a queue pair's receives posted, and hands on the messages that land in them.
#pragma once

#include <array>
#include <optional>

#include "hw/roce/verbs/queue_pair.h"
#include "hw/worker/link.h"

namespace wiretwin::hw::roce {

// Each thread's state has cache lines of its own.
class alignas(128) Responder final : public Receiver, public Lender {
 public:
  /// At most `window` slots are posted or kept at a time.
  Responder(VerbsQueuePair& pair, Count window);

  std::span<const Buffer> receive() override;
  Lender* lender() override { return this; }
  bool is_split() const override { return stamps_.has_value(); }

  const std::byte* keep(std::size_t index) override;
  void release(Count count) override;

 private:
  /// Posts a receive for every free slot of the window.
  void refill();

  VerbsQueuePair& pair_;
  const BufferRing& ring_;
  std::optional<BufferRing> stamps_;  ///< In host memory, if the ring is not.
  Count window_;
  std::array<std::array<ibv_sge, 2>, kPollBatch> segments_{};
  std::array<ibv_recv_wr, kPollBatch> chain_{};
  std::array<Buffer, kPollBatch> arrived_{};
  Count posted_ = 0;
  Count received_ = 0;
  Count first_of_burst_ = 0;
  Count released_ = 0;  ///< Slots come free only in order.
  Count kept_ = 0;
};

}  // namespace wiretwin::hw::roce
