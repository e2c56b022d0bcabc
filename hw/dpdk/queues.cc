#include "hw/dpdk/queues.h"

#include <rte_ethdev.h>

#include <algorithm>
#include <cstring>

#include "hw/worker/stamp.h"
#include "model/wire.h"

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

QueueSender::QueueSender(const Device& device, Count sender, const Station& peer)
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
  Buffer* buffer = buffers_.data();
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

QueueReceiver::QueueReceiver(const Device& device, Count receiver)
    : device_(device.id()),
      queues_(device.plan().queues_of(receiver)),
      frames_(static_cast<std::size_t>(device.plan().rx_burst)),
      buffers_(frames_.size()) {}

QueueReceiver::~QueueReceiver() { rte_pktmbuf_free_bulk(frames_.data(), held_); }

std::span<const Buffer> QueueReceiver::receive() {
  rte_pktmbuf_free_bulk(frames_.data(), held_);
  held_ = 0;
  for (std::size_t tried = 0; held_ == 0 && tried < queues_.size(); ++tried) {
    queue_ = next_in_turn(queue_, queues_.size());
    held_ = rte_eth_rx_burst(device_, static_cast<std::uint16_t>(queues_[queue_]), frames_.data(),
                             static_cast<std::uint16_t>(frames_.size()));
  }
  Buffer* buffer = buffers_.data();
  for (rte_mbuf* frame : std::span(frames_).first(held_)) {
    // Some NICs split a jumbo frame although one buffer would hold it.
    *buffer++ = rte_pktmbuf_linearize(frame) == 0 ? udp_data(bytes_of(frame)) : Buffer{};
  }
  return std::span(buffers_).first(held_);
}

}  // namespace wiretwin::hw::dpdk
