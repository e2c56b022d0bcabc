#include "sim/transport/work_request.h"

#include <algorithm>

#include "sim/nic/burst_shape.h"

namespace wiretwin::sim {
namespace {

// The segments of a request, as in rdma-core's mlx5 provider.
constexpr Bytes kControlSegment{16};
constexpr Bytes kRemoteAddressSegment{16};
constexpr Bytes kInlineHeader{4};

}  // namespace

Duration time_to_nic(const PcieSpec& pcie, const NicSpec& nic, Bytes request, bool is_alone) {
  return pcie.doorbell_latency +
         (is_alone && request <= nic.blueflame ? Duration{} : pcie.read_latency);
}

Bytes request_size(RoceOp op, Bytes inline_data) {
  return kControlSegment + (op == RoceOp::send ? Bytes{} : kRemoteAddressSegment) +
         (inline_data > Bytes{} ? kInlineHeader + inline_data : kDataSegment);
}

Instant FetchTurns::begin_for(Bytes size, Instant known_at, Instant earlier_data_at,
                              Bytes turn_size) {
  if (known_at > begin_ || room_ < size) {
    begin_ = std::max(known_at, earlier_data_at);
    room_ = turn_size;
  }
  room_ -= size;
  return begin_;
}

}  // namespace wiretwin::sim
