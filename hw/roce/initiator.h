// Posts a queue pair's sends, writes or reads, and reaps their completions.
#pragma once

#include <vector>

#include "hw/roce/verbs/queue_pair.h"
#include "hw/worker/link.h"

namespace wiretwin::hw::roce {

/// Fills the memory that the other end will read with what its Initiator expects.
void fill_for_reading(const BufferRing& ring);

// Each thread's state has cache lines of its own.
class alignas(128) Initiator final : public Sender {
 public:
  Initiator(VerbsQueuePair& pair, const Job& job);

  std::span<const Buffer> prepare(Count most) override;
  Count send() override;
  Count confirmed() override;
  bool flush() override;

  /// Under `--check-payload`, once the thread has ended: how many reads brought the wrong data, or
  /// how many of the writes that the other end still holds differ from what was sent.
  Count count_corrupt();

 private:
  void reap();
  void check_read(Count message);
  Count read_back_writes();
  /// Posts a request of the backend's own, whose completion confirms all messages before it.
  void post_marker(ibv_wr_opcode opcode, std::span<ibv_sge> segments, Count message);
  void aim(ibv_send_wr& request, Count message) const;

  VerbsQueuePair& pair_;
  const BufferRing& ring_;
  RoceOp op_;
  bool checks_payload_;
  Count signal_interval_;
  std::vector<ibv_sge> segments_;
  std::vector<ibv_send_wr> chain_;

  Count prepared_ = 0;  ///< Handed out, and not yet posted.
  Count posted_ = 0;
  Count signalled_ = 0;  ///< Posted messages that a completion will confirm, or has.
  Count completed_ = 0;
  Count corrupt_reads_ = 0;
};

}  // namespace wiretwin::hw::roce
