#include "hw/roce/initiator.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "hw/protocol/threads.h"
#include "hw/worker/stamp.h"

namespace wiretwin::hw::roce {
namespace {

ibv_wr_opcode opcode_of(const Cell& cell) {
  if (cell.roce_op == RoceOp::write) {
    return is_one_sided(cell) ? IBV_WR_RDMA_WRITE : IBV_WR_RDMA_WRITE_WITH_IMM;
  }
  return cell.roce_op == RoceOp::send ? IBV_WR_SEND : IBV_WR_RDMA_READ;
}

/// Negative, unlike those of the measuring loop, which fills the same buffers before each read.
std::int64_t read_seed(const BufferRing& ring, Count message) {
  return -1 - message % ring.slots();
}

}  // namespace

void fill_for_reading(const BufferRing& ring) {
  for (Count slot = 0; slot < ring.slots(); ++slot) {
    fill_pattern(ring.buffer(slot), read_seed(ring, slot));
  }
}

Initiator::Initiator(VerbsQueuePair& pair, const Job& job)
    : pair_(pair),
      ring_(pair.ring()),
      op_(job.cell.roce_op),
      checks_payload_(job.check_payload && is_one_sided(job.cell)),
      signal_interval_(signal_interval(job.cell)) {
  if (job.cell.batch > ring_.slots()) {
    throw std::runtime_error(fmt::format("a batch of {} does not fit in a tx_depth of {}",
                                         job.cell.batch, ring_.slots()));
  }
  segments_.resize(static_cast<std::size_t>(job.cell.batch));
  for (ibv_sge& segment : segments_) {
    chain_.push_back({.sg_list = &segment, .num_sge = 1, .opcode = opcode_of(job.cell)});
  }
}

std::span<const Buffer> Initiator::prepare(Count most) {
  reap();
  // Waiting for room for all of them keeps the chains as long as `batch` says.
  const Count wanted = std::min<Count>(most, std::ssize(chain_));
  prepared_ = posted_ + wanted - completed_ <= ring_.slots() ? wanted : 0;
  return ring_.buffers(posted_, prepared_);
}

Count Initiator::send() {
  if (prepared_ == 0) {
    return 0;
  }
  const std::span chain(chain_.data(), static_cast<std::size_t>(prepared_));
  for (ibv_send_wr& request : chain) {
    *request.sg_list = ring_.segment(posted_);
    aim(request, posted_);
    request.wr_id = static_cast<std::uint64_t>(++posted_);
    request.send_flags = pair_.sends_inline() ? IBV_SEND_INLINE : 0;
    request.next = &request + 1;
  }
  chain.back().next = nullptr;
  if (posted_ - signalled_ >= signal_interval_) {
    chain.back().send_flags |= IBV_SEND_SIGNALED;
    signalled_ = posted_;
  }
  pair_.post(chain.front());
  return std::exchange(prepared_, 0);
}

Count Initiator::confirmed() {
  reap();
  return completed_;
}

bool Initiator::flush() {
  reap();
  // The last messages asked for no completion. An empty write gets one, and the other end's
  // program sees nothing of it.
  if (signalled_ < posted_ && posted_ - completed_ < ring_.slots()) {
    post_marker(IBV_WR_RDMA_WRITE, {}, 0);
    signalled_ = posted_;
  }
  return completed_ == posted_;
}

Count Initiator::count_corrupt() {
  return checks_payload_ && op_ == RoceOp::write ? read_back_writes() : corrupt_reads_;
}

void Initiator::reap() {
  if (completed_ == signalled_) {
    return;
  }
  const std::span<const ibv_wc> completions = pair_.poll();
  if (completions.empty()) {
    return;
  }
  // Requests complete in order, so the last completion speaks for all before it.
  const auto completed = static_cast<Count>(completions.back().wr_id);
  if (checks_payload_ && op_ == RoceOp::read) {
    for (Count message = completed_; message < completed; ++message) {
      check_read(message);
    }
  }
  completed_ = completed;
}

void Initiator::check_read(Count message) {
  const Buffer data = ring_.buffer(message);
  corrupt_reads_ += has_pattern(data, read_seed(ring_, message)) ? 0 : 1;
  // The slot's next read expects the same bytes, and must not find them already there.
  std::ranges::fill(data, std::byte{});
}

Count Initiator::read_back_writes() {
  // Both waits end: the device gives up on a write or a read that nobody answers.
  while (!flush()) {
    std::this_thread::yield();
  }
  const BufferRing copy(pair_.device(), 1, Bytes{std::ssize(ring_.buffer(0))});
  ibv_sge segment = copy.segment(0);
  Count corrupt = 0;
  const Count oldest_kept = std::max<Count>(0, posted_ + prepared_ - ring_.slots());
  for (Count message = oldest_kept; message < posted_; ++message) {
    post_marker(IBV_WR_RDMA_READ, {&segment, 1}, message);
    while (pair_.poll().empty()) {
      std::this_thread::yield();
    }
    corrupt += std::ranges::equal(copy.buffer(0), ring_.buffer(message)) ? 0 : 1;
  }
  return corrupt;
}

void Initiator::post_marker(ibv_wr_opcode opcode, std::span<ibv_sge> segments, Count message) {
  ibv_send_wr request{.wr_id = static_cast<std::uint64_t>(posted_),
                      .sg_list = segments.data(),
                      .num_sge = static_cast<int>(segments.size()),
                      .opcode = opcode,
                      .send_flags = IBV_SEND_SIGNALED};
  aim(request, message);
  pair_.post(request);
}

void Initiator::aim(ibv_send_wr& request, Count message) const {
  request.wr.rdma = {pair_.peer().memory + ring_.offset(message), pair_.peer().memory_key};
}

}  // namespace wiretwin::hw::roce
