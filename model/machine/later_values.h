// Keeps a platform or profile with `base: none` opening after a release adds values.
#pragma once

#include "model/machine/description.h"

namespace wiretwin {

/// Adds those of `usual`'s values that format version 1 did not have, and that `values` lacks. A
/// section of that version which `values` leaves out, as a profile may a transport, stays out.
void inherit_later_values(StatedValues& values, const StatedValues& usual);

/// In format version 1 a rail had one packet rate, `nic.packet_time`. Where a file gives only that,
/// it stands for `pcie.packet_time` too, which would otherwise be another machine's.
void keep_one_packet_rate(StatedValues& values);

/// In format version 1 `pcie.read_latency` began at the doorbell, and was all that a small write
/// waited for before the NIC. A file with all three latencies of that version keeps their sum.
void keep_small_write_latency(StatedValues& values);

}  // namespace wiretwin
