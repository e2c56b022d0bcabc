// A port's priority flow control (IEEE 802.1Qbb), as `dcb pfc show` has it. Asking needs no root.
#pragma once

#include <bitset>
#include <optional>
#include <string>
#include <string_view>

#include "model/base/units.h"

namespace wiretwin::hw {

struct Pfc {
  std::bitset<8> priorities;  ///< Those that are paused rather than dropped.
  Count pauses_sent = 0;
  Count pauses_received = 0;
};

/// By the usual map, in which the top three bits of the DSCP are the priority.
constexpr std::size_t priority_of(Count traffic_class) {
  return static_cast<std::size_t>(traffic_class) >> 5U;
}

/// Empty if the kernel or the driver does not tell.
std::optional<Pfc> read_pfc(const std::string& interface);

/// From the payload of the kernel's answer to DCB_CMD_IEEE_GET.
std::optional<Pfc> pfc_in(std::string_view answer);

}  // namespace wiretwin::hw
