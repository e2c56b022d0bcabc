#include "hw/roce/verbs/queue_pair.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "hw/host/pfc.h"

namespace wiretwin::hw::roce {
namespace {

constexpr unsigned kRemoteAccess = IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ;
constexpr std::uint8_t kAckTimeout = 14;  // 4.096 µs × 2^14 = 67 ms, as perftest has it.
constexpr std::uint8_t kMostRetries = 7;
constexpr std::uint8_t kRetryForEver = 7;
constexpr std::uint8_t kHopLimit = 64;
constexpr std::uint32_t kSequenceMask = 0xffffff;

void check_limit(const VerbsDevice& device, const char* setting, Count value, Count most) {
  if (value > most) {
    throw std::runtime_error(
        fmt::format("{} is {}, but {} allows at most {}", setting, value, device.name(), most));
  }
}

BufferRing ring_for(const VerbsDevice& device, const Cell& cell, QueuePairRole role,
                    Engine* engine) {
  const bool receives = role == QueuePairRole::receiver;
  // A write that the other end hears of goes to the same slot there, so the rings are alike.
  const bool is_announced = cell.roce_op == RoceOp::write && cell.is_ping_pong();
  const Count depth = receives || is_announced ? cell.rx_depth : cell.tx_depth;
  check_limit(device, "payload_bytes", cell.payload.count(), device.port().max_msg_sz);
  check_limit(device, receives ? "rx_depth" : "tx_depth", depth,
              std::min(device.limits().max_qp_wr, device.limits().max_cqe));
  if (receives && engine != nullptr) {
    return {device, depth, cell.payload, *engine};
  }
  return {device, depth, cell.payload,
          role == QueuePairRole::target || is_announced ? kRemoteAccess : 0};
}

std::uint8_t as_read_limit(int reads) { return static_cast<std::uint8_t>(std::min(reads, 128)); }

}  // namespace

VerbsQueuePair::VerbsQueuePair(const VerbsDevice& device, const Cell& cell, QueuePairRole role,
                               Engine* engine)
    : device_(device), ring_(ring_for(device, cell, role, engine)) {
  const auto depth_for = [&](QueuePairRole user) {
    return static_cast<std::uint32_t>(role == user ? ring_.slots() : 1);
  };
  const std::uint32_t sends = depth_for(QueuePairRole::initiator);
  const std::uint32_t receives = depth_for(QueuePairRole::receiver);
  create({.queues = {.max_send_wr = sends,
                     .max_recv_wr = receives,
                     .max_send_sge = 1,
                     .max_recv_sge = ring_.is_on_gpu() ? 2U : 1U,
                     .max_inline_data = role == QueuePairRole::initiator && wants_inline(cell)
                                            ? static_cast<std::uint32_t>(cell.payload.count())
                                            : 0},
          .completions = static_cast<int>(std::max(sends, receives))},
         nullptr);
}

VerbsQueuePair::VerbsQueuePair(const VerbsDevice& device, BufferRing ring, QueueSizes sizes,
                               ibv_comp_channel* events)
    : device_(device), ring_(std::move(ring)) {
  create(sizes, events);
}

void VerbsQueuePair::create(QueueSizes sizes, ibv_comp_channel* events) {
  completions_ = created(ibv_create_cq(&device_.context(), sizes.completions, this, events, 0),
                         "creating a completion queue");
  ibv_qp_init_attr wanted{.send_cq = completions_.get(),
                          .recv_cq = completions_.get(),
                          .cap = sizes.queues,
                          .qp_type = IBV_QPT_RC};
  const std::string doing =
      fmt::format("creating a queue pair of depth {} on {}", ring_.slots(), device_.name());
  ibv_qp* pair = ibv_create_qp(&device_.domain(), &wanted);
  // No query tells how much a device takes inline.
  if (pair == nullptr && sizes.queues.max_inline_data > 0) {
    sizes.queues.max_inline_data = 0;
    wanted.cap = sizes.queues;
    pair = ibv_create_qp(&device_.domain(), &wanted);
  }
  pair_ = created(pair, doing.c_str());
  sends_inline_ = sizes.queues.max_inline_data > 0;
  initialise();
}

void VerbsQueuePair::initialise() {
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): the mask leaves the MTU out.
  modify({.qp_state = IBV_QPS_INIT,
          .qp_access_flags = kRemoteAccess,
          .port_num = static_cast<std::uint8_t>(device_.gid().port_num)},
         IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS, "initialising a queue pair");
}

QueuePairAddress VerbsQueuePair::contact() const {
  return {.device = device_.identity(),
          .gid = std::to_array(device_.gid().gid.raw),
          .queue_pair = pair_->qp_num,
          .mtu = device_.port().active_mtu,
          .reads_served = device_.limits().max_qp_rd_atom,
          .memory = ring_.address(),
          .memory_key = ring_.remote_key()};
}

void VerbsQueuePair::connect(const QueuePairAddress& peer, const Job& job) {
  peer_ = peer;
  ibv_ah_attr path{.grh = {.sgid_index = static_cast<std::uint8_t>(device_.gid().gid_index),
                           .hop_limit = kHopLimit,
                           .traffic_class = device_.traffic_class()},
                   // A port that trusts VLAN tags takes its priority from this, and not from DSCP.
                   .sl = static_cast<std::uint8_t>(priority_of(device_.traffic_class())),
                   .is_global = 1,
                   .port_num = static_cast<std::uint8_t>(device_.gid().port_num)};
  std::ranges::copy(peer.gid, path.grh.dgid.raw);
  // A number of this run's own keeps an earlier run's late packets out.
  const std::uint32_t first_packet = job.run_id & kSequenceMask;

  // The kernel looks up the route and the peer's Ethernet address here.
  const std::string reaching =
      fmt::format("reaching {} from {}", ipv4_address(path.grh.dgid), device_.name());
  modify({.qp_state = IBV_QPS_RTR,
          .path_mtu = std::min(device_.port().active_mtu, static_cast<ibv_mtu>(peer.mtu)),
          .rq_psn = first_packet,
          .dest_qp_num = peer.queue_pair,
          .ah_attr = path,
          .max_dest_rd_atomic = as_read_limit(device_.limits().max_qp_rd_atom),
          .min_rnr_timer = rnr_timer_code(job.cell.rnr_timer)},
         IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
             IBV_QP_MIN_RNR_TIMER,
         reaching.c_str());

  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): the mask leaves the MTU out.
  modify({.qp_state = IBV_QPS_RTS,
          .sq_psn = first_packet,
          .max_rd_atomic =
              as_read_limit(std::min(device_.limits().max_qp_init_rd_atom, peer.reads_served)),
          .timeout = kAckTimeout,
          .retry_cnt = kMostRetries,
          .rnr_retry = kRetryForEver},
         IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
             IBV_QP_RNR_RETRY,
         "making a queue pair ready to send");
}

void VerbsQueuePair::modify(ibv_qp_attr attributes, int mask, const char* doing) {
  check(ibv_modify_qp(pair_.get(), &attributes, mask | IBV_QP_STATE), doing);
}

void VerbsQueuePair::post(ibv_send_wr& first) {
  ibv_send_wr* refused = nullptr;
  check(ibv_post_send(pair_.get(), &first, &refused), "posting to a send queue");
}

void VerbsQueuePair::post(ibv_recv_wr& first) {
  ibv_recv_wr* refused = nullptr;
  check(ibv_post_recv(pair_.get(), &first, &refused), "posting to a receive queue");
}

std::span<const ibv_wc> VerbsQueuePair::poll() {
  const int count = ibv_poll_cq(completions_.get(), kPollBatch, polled_.data());
  if (count < 0) {
    throw std::runtime_error("could not poll a completion queue of " + device_.name());
  }
  const std::span polled(polled_.data(), static_cast<std::size_t>(count));
  for (const ibv_wc& completion : polled) {
    if (completion.status != IBV_WC_SUCCESS) {
      fail(completion);
    }
  }
  return polled;
}

void VerbsQueuePair::ask_for_event() {
  if (!std::exchange(awaits_event_, true)) {
    check(ibv_req_notify_cq(completions_.get(), 0), "asking for a completion event");
  }
}

void VerbsQueuePair::take_event(ibv_comp_channel& events) {
  ibv_cq* queue = nullptr;
  void* owner = nullptr;
  check(ibv_get_cq_event(&events, &queue, &owner), "reading a completion event");
  ibv_ack_cq_events(queue, 1);
  static_cast<VerbsQueuePair*>(owner)->awaits_event_ = false;
}

void VerbsQueuePair::fail(const ibv_wc& completion) const {
  // A link that is down explains more than the requests that it made fail.
  device_.check_running();
  throw std::runtime_error(fmt::format(
      "a request on {} failed: {} (vendor code {:#x}){}", device_.name(),
      ibv_wc_status_str(completion.status), completion.vendor_err,
      completion.status == IBV_WC_RETRY_EXC_ERR ? "; the other end does not answer" : ""));
}

}  // namespace wiretwin::hw::roce
