// How many bytes a transfer puts on a PCIe link. The overheads are from Neugebauer et al.,
// "Understanding PCIe performance for end host networking", SIGCOMM 2018.
#pragma once

#include "model/base/units.h"
#include "model/network/wire.h"
#include "model/scenario/setup.h"

namespace wiretwin {

class PcieLink {
 public:
  explicit PcieLink(const Setup& setup);

  /// One direction, after line coding.
  Rate raw_rate() const { return raw_rate_; }
  /// What the link's own acknowledgements and credit updates leave of that.
  Rate usable_rate() const;

  /// The NIC writing to memory.
  Bytes writes(const Packets& packets) const;
  /// The NIC asking to read, and the answers in the other direction.
  Bytes read_requests(const Packets& packets) const;
  Bytes completions(const Packets& packets) const;

 private:
  Rate raw_rate_;
  Count lanes_;
  Bytes max_payload_;
  Bytes max_read_request_;
};

}  // namespace wiretwin
