#include "hw/dpdk/queues.h"

#include <rte_ethdev.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "hw/worker/stamp.h"
#include "model/network/wire.h"

namespace wiretwin::hw::dpdk {
namespace {

static_assert(Bytes{kHeadersSize + kStampSize} == kDpdkHeaders);

/// The NIC starts on a large batch's first frames while the rest are still being queued.
constexpr std::size_t kMostPerDoorbell = 256;

std::span<std::byte> bytes_of(rte_mbuf* frame) {
  return {rte_pktmbuf_mtod(frame, std::byte*), frame->data_len};
}

std::size_t next_in_turn(std::size_t index, std::size_t count) {
  return index + 1 == count ? 0 : index + 1;
}

}  // namespace

QueueSender::QueueSender(const EthernetDevice& device, Count sender, const UdpEndpoint& peer)
    : device_(device),
      pool_(device.pool_of(sender).get()),
      routes_(device.plan().routes_of(sender, device.station(), peer)),
      frames_(static_cast<std::size_t>(device.plan().tx_burst)),
      buffers_(frames_.size()) {}

QueueSender::~QueueSender() {
  rte_pktmbuf_free_bulk(unsent_.data(), static_cast<unsigned>(unsent_.size()));
}

std::span<const Buffer> QueueSender::prepare(Count most) {
  const std::size_t count = std::min(static_cast<std::size_t>(most), frames_.size());
  if (rte_pktmbuf_alloc_bulk(pool_, frames_.data(), static_cast<unsigned>(count)) != 0) {
    return {};
  }
  unsent_ = std::span(frames_).first(count);
  route_ = next_in_turn(route_, routes_.size());
  const Headers headers = routes_[route_].headers;
  const auto size = static_cast<std::uint16_t>(device_.plan().frame.count());
  auto buffer = buffers_.begin();
  for (rte_mbuf* frame : unsent_) {
    frame->data_len = size;
    frame->pkt_len = size;
    const std::span<std::byte> bytes = bytes_of(frame);
    std::memcpy(bytes.data(), headers.data(), kHeadersSize);
    *buffer++ = bytes.subspan(kHeadersSize);
  }
  return std::span(buffers_).first(count);
}

Count QueueSender::send() {
  const std::uint16_t sent = rte_eth_tx_burst(
      device_.id(), static_cast<std::uint16_t>(routes_[route_].queue), unsent_.data(),
      static_cast<std::uint16_t>(std::min(unsent_.size(), kMostPerDoorbell)));
  unsent_ = unsent_.subspan(sent);
  return sent;
}

QueueReceiver::QueueReceiver(const EthernetDevice& device, Count receiver)
    : device_(device.id()),
      landing_(device.landing()),
      frame_size_(device.plan().frame),
      queues_(device.plan().queues_of(receiver)),
      frames_(static_cast<std::size_t>(device.plan().rx_burst)),
      buffers_(frames_.size()),
      kept_(static_cast<std::size_t>(device.plan().kept)) {}

QueueReceiver::~QueueReceiver() {
  rte_pktmbuf_free_bulk(frames_.data(), held_);
  rte_pktmbuf_free_bulk(kept_.data(), static_cast<unsigned>(kept_.size()));
}

std::span<const Buffer> QueueReceiver::receive() {
  rte_pktmbuf_free_bulk(frames_.data(), held_);
  held_ = 0;
  for (std::size_t tried = 0; held_ == 0 && tried < queues_.size(); ++tried) {
    queue_ = next_in_turn(queue_, queues_.size());
    held_ = rte_eth_rx_burst(device_, static_cast<std::uint16_t>(queues_[queue_]), frames_.data(),
                             static_cast<std::uint16_t>(frames_.size()));
  }
  auto buffer = buffers_.begin();
  for (rte_mbuf* frame : std::span(frames_).first(held_)) {
    *buffer++ = message_in(frame);
  }
  return std::span(buffers_).first(held_);
}

Buffer QueueReceiver::message_in(rte_mbuf* frame) const {
  // Some NICs split a jumbo frame although one buffer would hold it.
  const bool is_whole = is_split() ? Bytes{frame->pkt_len} == frame_size_ && frame->nb_segs == 2
                                   : rte_pktmbuf_linearize(frame) == 0;
  return is_whole ? udp_data(bytes_of(frame)) : Buffer{};
}

const std::byte* QueueReceiver::keep(std::size_t index) {
  rte_mbuf* const frame = std::exchange(frames_[index], nullptr);
  kept_[next_kept_] = frame;
  next_kept_ = next_in_turn(next_kept_, kept_.size());
  return is_split() ? bytes_of(frame->next).data() : bytes_of(frame).data() + kDpdkHeaders.count();
}

void QueueReceiver::release(Count count) {
  for (auto left = static_cast<std::size_t>(count); left > 0;) {
    const std::span run =
        std::span(kept_).subspan(oldest_kept_, std::min(left, kept_.size() - oldest_kept_));
    rte_pktmbuf_free_bulk(run.data(), static_cast<unsigned>(run.size()));
    std::ranges::fill(run, nullptr);
    left -= run.size();
    oldest_kept_ = (oldest_kept_ + run.size()) % kept_.size();
  }
}

}  // namespace wiretwin::hw::dpdk
