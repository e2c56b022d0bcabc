#include "sim/transports/queue_pair.h"

#include <algorithm>

#include "model/network/wire.h"
#include "model/workload/workload.h"

namespace wiretwin::sim {

QueuePair::QueuePair(Testbed& testbed, Channel& channel, Listener& listener)
    : world_(testbed.world()),
      meter_(testbed.meter()),
      setup_(testbed.setup()),
      channel_(channel),
      listener_(listener),
      wait_gauge_(
          world_.add_gauge(setup_.cell.roce_op == RoceOp::read ? Point::read_depth : Point::rnr)),
      rnr_timer_(encodable_rnr_timer(setup_.cell.rnr_timer)),
      packet_size_(roce_mtu(setup_.cell.mtu)),
      receives_(receives_in_use(setup_.cell)) {}

void QueuePair::post(VerbsSide side, Count requests) {
  if (side == VerbsSide::responder) {
    // Arrivals are judged once in memory, but the NIC needed the receive before it wrote them.
    const PcieSpec& pcie = setup_.platform.pcie;
    reposts_.push_back({world_.now() + pcie.read_latency + pcie.write_latency, requests});
  } else if (setup_.cell.roce_op == RoceOp::read) {
    reads_posted_ += requests;
    request_reads();
  } else {
    sendable_ += requests;
    channel_.ring(*this);
  }
}

void QueuePair::request_reads() {
  const Count allowed = std::min(reads_posted_, expected_ + setup_.platform.nic.outstanding_reads);
  for (; reads_requested_ < allowed; ++reads_requested_) {
    world_.at(channel_.send_back(kRoceReadRequest) + setup_.platform.pcie.read_latency,
              Callback::to<&QueuePair::on_read_requested>(this));
  }
  wait_gauge_.set_waiting(reads_requested_ < reads_posted_, world_.now());
}

void QueuePair::on_read_requested() {
  ++sendable_;
  channel_.ring(*this);
}

bool QueuePair::fetch(Burst& burst, Count most_packets) {
  if (is_stalled_ || sending_ == sendable_) {
    return false;
  }
  const Cell& cell = setup_.cell;
  burst.sequence = sending_;
  burst.offset = sending_offset_;
  burst.size = std::min({cell.payload - burst.offset, kLargestBurst, packet_size_ * most_packets});
  const bool is_first = burst.offset == Bytes{};
  const bool is_last = burst.offset + burst.size == cell.payload;
  const bool is_read = cell.roce_op == RoceOp::read;
  const bool is_silent = !is_read && !needs_receives(cell);
  const Bytes rx_descriptor = is_read ? kWorkRequest : kDataSegment;
  burst.shape = {roce_packets(cell.payload, burst.offset, burst.size, cell.mtu, cell.roce_op,
                              setup_.platform.nic.layer),
                 {.tx_descriptors = is_first && !is_read ? kWorkRequest : Bytes{},
                  .tx_completions = is_last && !is_read ? kCompletion : Bytes{},
                  .rx_descriptors = is_first && !is_silent ? rx_descriptor : Bytes{},
                  .rx_completions = is_last && !is_silent ? kCompletion : Bytes{}},
                 setup_.software.roce.cold_buffers};
  sending_offset_ = is_last ? Bytes{} : burst.offset + burst.size;
  sending_ += is_last ? 1 : 0;
  return true;
}

void QueuePair::on_arrived(Burst& burst) {
  const Cell& cell = setup_.cell;
  const double share = burst.size.bits() / cell.payload.bits();
  if (burst.sequence != expected_ || burst.offset != expected_offset_) {
    meter_.add_fraction(Tally::refused, share);
    return;  // It followed a refused message, and will be sent again.
  }
  if (needs_receives(cell) && burst.offset == Bytes{}) {
    for (; !reposts_.empty() && reposts_.front().usable_at <= world_.now(); reposts_.pop_front()) {
      receives_ += reposts_.front().receives;
    }
    if (receives_ == 0) {
      meter_.add_fraction(Tally::refused, share);
      world_.at(channel_.send_back(kRoceAck), Callback::to<&QueuePair::on_refused>(this));
      return;
    }
    --receives_;
  }
  meter_.add_fraction(Tally::landed, share);
  expected_offset_ += burst.size;
  if (expected_offset_ == cell.payload) {
    on_message_landed();
  } else if (cell.roce_op != RoceOp::read) {
    channel_.send_back(kRoceAck);
  }
}

void QueuePair::on_message_landed() {
  expected_offset_ = {};
  ++expected_;
  if (setup_.cell.roce_op == RoceOp::read) {
    request_reads();
    listener_.on_completion(VerbsSide::initiator);
    return;
  }
  world_.at(channel_.send_back(kRoceAck), Callback::to<&QueuePair::on_acknowledged>(this));
  if (needs_receives(setup_.cell)) {
    listener_.on_completion(VerbsSide::responder);
  } else {
    listener_.on_written();
  }
}

void QueuePair::on_acknowledged() { listener_.on_completion(VerbsSide::initiator); }

void QueuePair::on_refused() {
  is_stalled_ = true;
  has_stalled_ = true;
  sending_ = expected_;
  sending_offset_ = {};
  meter_.add(Tally::rnr_stall, 1);
  wait_gauge_.add({world_.now(), world_.now() + rnr_timer_});
  world_.after(rnr_timer_, Callback::to<&QueuePair::on_stall_over>(this));
}

void QueuePair::on_stall_over() {
  is_stalled_ = false;
  channel_.ring(*this);
}

}  // namespace wiretwin::sim
