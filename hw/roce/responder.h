// Keeps a queue pair's receives posted, and hands on the messages that land in them.
#pragma once

#include <array>

#include "hw/roce/queue_pair.h"
#include "hw/worker/link.h"

namespace wiretwin::hw::roce {

// Each thread's state has cache lines of its own.
class alignas(128) Responder final : public Receiver {
 public:
  explicit Responder(QueuePair& pair);

  std::span<const Buffer> receive() override;

 private:
  /// Posts a receive for every slot that has none.
  void refill();

  QueuePair& pair_;
  const Ring& ring_;
  std::array<ibv_sge, kPollBatch> segments_{};
  std::array<ibv_recv_wr, kPollBatch> chain_{};
  std::array<Buffer, kPollBatch> arrived_{};
  Count posted_ = 0;
  Count received_ = 0;
};

}  // namespace wiretwin::hw::roce
