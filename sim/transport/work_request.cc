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

Bytes request_size(RoceOp op, Bytes inline_data) {
  return kControlSegment + (op == RoceOp::send ? Bytes{} : kRemoteAddressSegment) +
         (inline_data > Bytes{} ? kInlineHeader + inline_data : kDataSegment);
}

Instant FetchTurns::time_to_ask(const WorkRequest& request, Bytes size, Instant earlier_data_at,
                                Bytes turn_size) {
  if (const bool is_new = request.heard_at > begin_; is_new || room_ < size) {
    begin_ = std::max(request.heard_at, earlier_data_at);
    asks_at_ = begin_ + (is_new ? request.fetch_time : Duration{});
    room_ = turn_size;
  }
  room_ -= size;
  return asks_at_;
}

}  // namespace wiretwin::sim
