// The data path: bursts of frames into and out of a device's queues.
#pragma once

#include <rte_mbuf.h>

#include <cstdint>
#include <span>
#include <vector>

#include "hw/dpdk/device.h"
#include "hw/worker/link.h"

namespace wiretwin::hw::dpdk {

// Each is aligned so that neighbours, which run on other cores, share no cache line with it.

class alignas(RTE_CACHE_LINE_SIZE) QueueSender final : public Sender {
 public:
  QueueSender(const EthernetDevice& device, Count sender, const UdpEndpoint& peer);
  QueueSender(const QueueSender&) = delete;
  QueueSender& operator=(const QueueSender&) = delete;
  ~QueueSender() override;

  std::span<const Buffer> prepare(Count most) override;
  Count send() override;
  bool flush() override { return device_.flush(); }

 private:
  const EthernetDevice& device_;
  rte_mempool* pool_;
  std::vector<TxPath> routes_;
  std::size_t route_ = 0;
  std::vector<rte_mbuf*> frames_;
  std::vector<Buffer> buffers_;
  std::span<rte_mbuf*> unsent_;
};

class alignas(RTE_CACHE_LINE_SIZE) QueueReceiver final : public Receiver, public Lender {
 public:
  QueueReceiver(const EthernetDevice& device, Count receiver);
  QueueReceiver(const QueueReceiver&) = delete;
  QueueReceiver& operator=(const QueueReceiver&) = delete;
  ~QueueReceiver() override;

  std::span<const Buffer> receive() override;
  Lender* lender() override { return landing_ == RxMemory::own ? nullptr : this; }
  bool is_split() const override { return landing_ == RxMemory::split; }

  const std::byte* keep(std::size_t index) override;
  void release(Count count) override;

 private:
  Buffer message_in(rte_mbuf* frame) const;

  std::uint16_t device_;
  RxMemory landing_;
  Bytes frame_size_;
  std::vector<Count> queues_;
  std::size_t queue_ = 0;
  std::vector<rte_mbuf*> frames_;
  std::vector<Buffer> buffers_;
  unsigned held_ = 0;            ///< The last burst, in which those that were kept are null.
  std::vector<rte_mbuf*> kept_;  ///< A ring.
  std::size_t oldest_kept_ = 0;
  std::size_t next_kept_ = 0;
};

}  // namespace wiretwin::hw::dpdk
