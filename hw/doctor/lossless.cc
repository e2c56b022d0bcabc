// Whether each RoCE port can pause its peer, and whether the ports' MTUs agree.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "hw/doctor/checks.h"
#include "model/network/wire.h"
#include "model/quoting/escape.h"

namespace wiretwin::hw {
namespace {

std::string pfc_text(const std::optional<Pfc>& pfc) {
  if (!pfc || pfc->priorities.none()) {
    return pfc ? "PFC is off" : "PFC could not be read";
  }
  std::vector<std::size_t> priorities;
  for (std::size_t priority = 0; priority < pfc->priorities.size(); ++priority) {
    if (pfc->priorities.test(priority)) {
      priorities.push_back(priority);
    }
  }
  return fmt::format("PFC is on for priority {}, with {} pauses sent and {} received",
                     fmt::join(priorities, ", "), pfc->pauses_sent, pfc->pauses_received);
}

std::string pause_text(const std::optional<Pause>& pause) {
  return pause ? fmt::format("global pause is rx {}, tx {}", pause->obeys ? "on" : "off",
                             pause->sends ? "on" : "off")
               : "global pause could not be read";
}

void check_flow_control(Examination& exam, const RdmaPort& port) {
  const PortSettings settings = exam.host.settings_of(port.interface);
  const std::string name = shell_word(port.interface);
  const std::string state = fmt::format("On {}, {}; {}.", port.interface, pfc_text(settings.pfc),
                                        pause_text(settings.pause));
  const std::size_t used = priority_of(exam.host.traffic_class);
  if (settings.pfc && settings.pfc->priorities.test(used)) {
    exam.add(
        {Severity::ok, "pfc", port.device,
         fmt::format("{} RoCE uses priority {}, which the switch must pause too.", state, used)});
  } else if (settings.pfc && settings.has_pfc()) {
    const auto paused = std::countr_zero(settings.pfc->priorities.to_ulong());
    exam.add(
        {Severity::warning, "pfc", port.device,
         fmt::format("{} With traffic class {}, RoCE takes priority {}, which drops packets "
                     "when a buffer fills.",
                     state, exam.host.traffic_class, used),
         fmt::format("Put `traffic_class: {0}` in the endpoints, and give `doctor --endpoints` "
                     "that file. perftest takes --tclass={0}, and NCCL takes NCCL_IB_TC={0}.",
                     // DSCP 26 and ECN, the usual class for RoCE, in that priority.
                     32 * paused + 10)});
  } else if (settings.pause && settings.pause->sends && settings.pause->obeys) {
    exam.add({Severity::ok, "pfc", port.device,
              state + " That serves a direct cable, but not a switch that expects PFC."});
  } else if (settings.pfc && settings.pause) {
    exam.add(
        {Severity::warning, "pfc", port.device,
         state + " So a full buffer drops packets, even on a switch port that is set up as "
                 "lossless, and RoCE sends all again from the lost one.",
         fmt::format("`sudo dcb pfc set dev {0} prio-pfc 3:on`, for the priority that RoCE and "
                     "the switch use; on a direct cable, `sudo ethtool -A {0} rx on tx on` at "
                     "both ends. Neither outlasts a reboot, so set it at each boot.",
                     name)});
  } else {
    exam.add({Severity::note, "pfc", port.device, state,
              fmt::format("`dcb pfc show dev {0}`, `ethtool -a {0}`", name)});
  }
}

void check_mtus(Examination& exam, const std::vector<RdmaPort>& ports) {
  const RdmaPort& largest = *std::ranges::max_element(ports, {}, &RdmaPort::mtu);
  for (const RdmaPort& port : ports) {
    const std::string state =
        fmt::format("On {}, the MTU is {}, so RoCE's is {} B.", port.interface, port.mtu.count(),
                    roce_mtu(port.mtu).count());
    if (port.mtu == largest.mtu) {
      exam.add({Severity::ok, "roce-mtu", port.device, state});
      continue;
    }
    exam.add({Severity::warning, "roce-mtu", port.device,
              fmt::format("{} {} has {}, and a port drops frames above its own MTU.", state,
                          largest.interface, largest.mtu.count()),
              fmt::format("sudo ip link set {} mtu {}, and the same at the far end and in any "
                          "switch.",
                          shell_word(port.interface), largest.mtu.count())});
  }
}

}  // namespace

void check_lossless(Examination& exam) {
  std::vector<RdmaPort> with_mtu;
  for (const RdmaPort& port : exam.host.rdma_ports) {
    if (!port.is_active || !port.is_ethernet) {
      continue;
    }
    if (port.mtu == Bytes{}) {
      exam.add({Severity::note, "pfc", port.device,
                "It has no interface here, so its PFC and MTU are unchecked.",
                "If it is in a namespace, run `sudo ip netns exec NAME wiretwin doctor`."});
      continue;
    }
    check_flow_control(exam, port);
    with_mtu.push_back(port);
  }
  if (!with_mtu.empty()) {
    check_mtus(exam, with_mtu);
  }
}

}  // namespace wiretwin::hw
