// What a transport and the NIC say to each other.
#pragma once

#include "model/base/units.h"
#include "model/network/wire.h"
#include "sim/core/train.h"

namespace wiretwin::sim {

/// The most that the NIC fetches from one queue in a turn.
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

/// All that decides how long a burst takes.
struct BurstShape {
  friend bool operator==(const BurstShape&, const BurstShape&) = default;

  Packets packets;
  Bookkeeping bookkeeping;
  bool has_cold_buffers = true;
};

/// Packets that the NIC fetched together.
struct Burst {
  explicit Burst(Fidelity fidelity) : train(fidelity) {}

  BurstShape shape;
  Train train;

  // The flow's own notes, which the NIC only carries.
  Count messages = 0;
  Instant born;
  Count sequence = 0;
  Bytes offset;
  Bytes size;
};

/// A send queue, and whatever receives its packets at the far end.
class Flow {
 public:
  virtual ~Flow() = default;

  /// Describes the next burst, of at most `most_packets` unless one message needs more. Returns
  /// false if nothing is queued; the flow must then ring the doorbell again.
  virtual bool fetch(Burst& burst, Count most_packets) = 0;
  /// Its last packet has left the sender.
  virtual void on_sent(const Burst& /*burst*/) {}
  /// Its last packet is in the receiver's memory.
  virtual void on_arrived(Burst& burst) = 0;

  /// Whether its packets may be lost at a full NIC. If not, they pause the sender.
  virtual bool is_lossy() const { return false; }
  virtual void on_discarded(const Burst& /*burst*/) {}

 private:
  friend class Channel;
  bool is_queued_ = false;
};

}  // namespace wiretwin::sim
