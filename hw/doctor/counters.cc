// Which of an RDMA port's counters of trouble have moved, and what each means.
#include <fmt/format.h>

#include <array>

#include "hw/doctor/checks.h"

namespace wiretwin::hw {
namespace {

struct CounterAdvice {
  Severity while_watched;
  const char* fix;
};

constexpr CounterAdvice kLoss{
    Severity::warning, "Compare PFC and the MTU at both ends and on each switch port between."};
constexpr CounterAdvice kNoReceive{
    Severity::warning, "Post more receives (rx_depth), and shorten the timer (rnr_timer_ms)."};
constexpr CounterAdvice kCable{Severity::warning, "Reseat or replace the cable."};
constexpr CounterAdvice kCongestion{Severity::note, ""};

struct Counter {
  const char* name;
  const char* meaning;
  CounterAdvice trouble;
};

constexpr auto kCounters = std::to_array<Counter>({
    // mlx5's.
    {"out_of_sequence", "Packets came after a gap, so some were lost on their way here", kLoss},
    {"packet_seq_err", "The peer reported a gap, so packets from here were lost", kLoss},
    {"implied_nak_seq_err", "Responses to this port's reads were lost", kLoss},
    {"local_ack_timeout_err", "No acknowledgement came in time, so this port sent again", kLoss},
    {"duplicate_request", "The peer sent again what had already arrived", kLoss},
    {"roce_adp_retrans", "This port sent again early, for want of an acknowledgement", kLoss},
    {"req_transport_retries_exceeded", "A connection ran out of retries and broke", kLoss},
    {"out_of_buffer", "Packets found no receive posted here", kNoReceive},
    {"rnr_nak_retry_err", "The peer had no receive posted, and made this port wait", kNoReceive},
    {"np_ecn_marked_roce_packets", "Packets arrived marked by a congested switch", kCongestion},
    {"np_cnp_sent", "This port asked senders to slow down", kCongestion},
    {"rp_cnp_handled", "This port slowed down because a receiver asked it to", kCongestion},
    {"rp_cnp_ignored",
     "This port was asked to slow down, and did not",
     {Severity::warning, "Turn on ECN for RoCE's priority, under /sys/class/net/*/ecn/roce_rp."}},
    {"rx_icrc_encapsulated", "Packets arrived with a wrong RoCE checksum", kCable},
    // Soft-RoCE's.
    {"out_of_seq_request", "Packets came after a gap, so some were lost on their way here", kLoss},
    {"rcvd_seq_err", "The peer reported a gap, so packets from here were lost", kLoss},
    {"retry_exceeded_err", "A connection ran out of retries and broke", kLoss},
    {"send_rnr_err", "Packets found no receive posted here", kNoReceive},
    {"rcvd_rnr_err", "The peer had no receive posted, and made this port wait", kNoReceive},
    // Any port's.
    {"port_xmit_discards", "The port dropped outgoing packets, being down or congested", kLoss},
    {"port_xmit_wait", "The port had data to send, and no credit for it", kCongestion},
    {"port_rcv_errors", "Packets arrived damaged", kCable},
    {"symbol_error", "Bits were damaged on the cable", kCable},
    {"link_downed", "The link went down", kCable},
});

/// A counter that fell was reset, so all that it holds is new.
Count rise_of(const Counter& counter, Count now, const RdmaPort& port) {
  const auto earlier = port.earlier_counters.find(counter.name);
  if (earlier == port.earlier_counters.end()) {
    return 0;
  }
  return now < earlier->second ? now : now - earlier->second;
}

void check_port(Examination& exam, const RdmaPort& port) {
  const std::optional<Duration> watched = exam.host.watched;
  const std::string interval = watched ? fmt::format("in {} s", to_seconds(*watched)) : "";
  int read = 0;
  bool has_moved = false;
  for (const Counter& counter : kCounters) {
    const auto found = port.counters.find(counter.name);
    if (found == port.counters.end()) {
      continue;
    }
    ++read;
    const Count total = found->second;
    const Count rise = rise_of(counter, total, port);
    has_moved |= (watched ? rise : total) > 0;
    if (rise > 0) {
      exam.add({counter.trouble.while_watched, "counters", port.device,
                fmt::format("{} rose by {} {}, to {}. {}.", counter.name, rise, interval, total,
                            counter.meaning),
                counter.trouble.fix});
    } else if (total > 0) {
      exam.add({Severity::note, "counters", port.device,
                fmt::format("{} is {} since the boot{}. {}.", counter.name, total,
                            watched ? ", and did not move " + interval : "", counter.meaning),
                watched ? "" : "Run `wiretwin doctor --watch 10` under load, to see if it moves."});
    }
  }
  if (read == 0) {
    exam.add({Severity::note, "counters", port.device, "It has no counter that wiretwin knows.",
              "rdma statistic show"});
  } else if (!has_moved) {
    exam.add({Severity::ok, "counters", port.device,
              fmt::format("None of {} counters of loss, stalls and congestion has moved {}.", read,
                          watched ? interval : "since the boot")});
  }
}

}  // namespace

void check_counters(Examination& exam) {
  for (const RdmaPort& port : exam.host.rdma_ports) {
    if (port.is_active) {
      check_port(exam, port);
    }
  }
}

}  // namespace wiretwin::hw
