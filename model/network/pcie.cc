#include "model/network/pcie.h"

#include <array>

namespace wiretwin {
namespace {

constexpr Bytes kRequestOverhead{24};
constexpr Bytes kCompletionOverhead{20};

Rate lane_rate(Count generation) {
  constexpr std::array kGbps{2.5 * 8 / 10,     5.0 * 8 / 10,     8.0 * 128 / 130,
                             16.0 * 128 / 130, 32.0 * 128 / 130, 64.0 * 242 / 256};
  return Rate::gbps(kGbps.at(static_cast<std::size_t>(generation - 1)));
}

/// A transfer never spans two packets. Packets are taken to be of their mean size.
Count transfers(const Packets& packets, Bytes most) {
  if (packets.count == 1) {
    return pieces(packets.dma, most);
  }
  return std::max(pieces(packets.dma, most),
                  packets.count * pieces(packets.dma / packets.count, most));
}

}  // namespace

PcieLink::PcieLink(const Setup& setup)
    : raw_rate_(lane_rate(setup.cell.pcie_gen) * static_cast<double>(setup.cell.pcie_lanes)),
      lanes_(setup.cell.pcie_lanes),
      max_payload_(setup.platform.pcie.max_payload),
      max_read_request_(setup.platform.pcie.max_read_request) {}

Rate PcieLink::usable_rate() const {
  // The specification's acknowledgement interval in symbol times: 214 on x4 at 256 B.
  const bool small = max_payload_ <= Bytes{256};
  double packets_per_ack = small ? 1.4 : 1.0;
  if (lanes_ > 8) {
    packets_per_ack = small ? 3.0 : 2.0;
  } else if (lanes_ == 8 && small) {
    packets_per_ack = 2.5;
  }
  const auto lanes = static_cast<double>(lanes_);
  const double interval =
      static_cast<double>(max_payload_.count() + 28) * packets_per_ack / lanes + 115;
  constexpr double kAckAndCreditBytes = 16;
  return raw_rate_ * (1 - kAckAndCreditBytes / (interval * lanes));
}

Bytes PcieLink::writes(const Packets& packets) const {
  return packets.dma + kRequestOverhead * transfers(packets, max_payload_);
}

Bytes PcieLink::read_requests(const Packets& packets) const {
  return kRequestOverhead * transfers(packets, max_read_request_);
}

Bytes PcieLink::completions(const Packets& packets) const {
  return packets.dma + kCompletionOverhead * transfers(packets, max_payload_);
}

}  // namespace wiretwin
