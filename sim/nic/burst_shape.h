// What decides how long a burst takes on a PCIe rail.
#pragma once

#include "model/base/units.h"
#include "model/network/wire.h"

namespace wiretwin::sim {

/// The most that the NIC fetches from one queue before it serves the next.
inline constexpr Bytes kLargestBurst = kibibytes(64);

/// What crosses PCIe for a burst besides its data.
struct Bookkeeping {
  friend bool operator==(const Bookkeeping&, const Bookkeeping&) = default;

  Bytes tx_descriptors;
  Bytes tx_completions;
  Bytes rx_descriptors;
  Bytes rx_completions;
};

/// A ConnectX's entries: a send request, a scatter pointer, a completion, a compressed completion.
inline constexpr Bytes kWorkRequest{64};
inline constexpr Bytes kDataSegment{16};
inline constexpr Bytes kCompletion{64};
inline constexpr Bytes kMiniCompletion{8};

struct BurstShape {
  friend bool operator==(const BurstShape&, const BurstShape&) = default;

  Packets packets;
  Bookkeeping bookkeeping;
  bool has_cold_buffers = true;
};

}  // namespace wiretwin::sim
