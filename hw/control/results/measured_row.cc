#include "hw/control/results/measured_row.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "hw/protocol/threads.h"
#include "model/network/wire.h"
#include "model/rows/unsent.h"
#include "model/scenario/settings.h"
#include "model/scenario/timing.h"

namespace wiretwin::hw {
namespace {

/// The lowest of the workers' holds for the path. If none knows it, neither does the row.
template <class T>
void apply(Cell& cell, std::string_view setting, std::span<const Facts> facts,
           std::optional<T> Facts::* fact) {
  std::optional<T> least;
  for (const Facts& each : facts) {
    keep_least(least, each.*fact);
  }
  if (least) {
    assign(cell, setting, *least);
  } else {
    forget(cell, setting);
  }
}

Figure both_ends(const Reports& reports, std::optional<Count> DeviceCounts::* count) {
  const std::optional<Count>& near = reports.near.device.*count;
  const std::optional<Count>& far = reports.far.device.*count;
  return near || far ? Figure(near.value_or(0) + far.value_or(0)) : std::nullopt;
}

Outcome counts_of(const Job& job, const Reports& reports, const Tallies& tallies) {
  Outcome outcome{.drops_nic = both_ends(reports, &DeviceCounts::drops_nic),
                  .drops_ring = both_ends(reports, &DeviceCounts::drops_ring),
                  .drops_socket = both_ends(reports, &DeviceCounts::drops_socket),
                  .rnr_retries = both_ends(reports, &DeviceCounts::rnr_retries),
                  .retries = both_ends(reports, &DeviceCounts::retries),
                  .total_sent = tallies.sent,
                  .total_received = tallies.received,
                  .drops_sender = both_ends(reports, &DeviceCounts::drops_sender),
                  .stray_packets = tallies.strays,
                  .phy_packets = both_ends(reports, &DeviceCounts::phy_packets)};
  if (job.check_payload) {
    outcome.corrupt_packets =
        tallies.corrupt + reports.near.device.corrupt + reports.far.device.corrupt;
  }
  const double placed = outcome.drops_nic.value_or(0) + outcome.drops_ring.value_or(0) +
                        outcome.drops_socket.value_or(0) + outcome.drops_sender.value_or(0);
  outcome.drops_elsewhere =
      std::max(0.0, static_cast<double>(tallies.sent - tallies.received) - placed);
  return outcome;
}

std::string failure_of(const Cell& cell, const Tallies& tallies, const Outcome& counts) {
  const bool is_reliable = cell.transport == Transport::tcp || cell.transport == Transport::roce;
  if (tallies.received == 0) {
    return fmt::format("none of the {} packets sent arrived", tallies.sent);
  }
  if (counts.corrupt_packets > 0) {
    return fmt::format("{} packets arrived with the wrong data",
                       counts.corrupt_packets.value_or(0));
  }
  if (tallies.received > tallies.sent || (is_reliable && tallies.received != tallies.sent)) {
    return fmt::format("{} messages were sent, but {} arrived", tallies.sent, tallies.received);
  }
  if (cell.has_workload() && tallies.received_timed > 0 && tallies.calls == 0) {
    return "no buffer filled within duration_s; lengthen it, lower workload_batch, or set "
           "workload_timeout_us";
  }
  return tallies.received_timed == 0 ? "nothing arrived within duration_s; lengthen it" : "";
}

void add_figures(const Cell& cell, const Tallies& tallies, Outcome& outcome) {
  const double seconds = to_seconds(cell.duration);
  const auto each_way = [&](Count messages) {
    return static_cast<double>(messages) / static_cast<double>(cell.directions());
  };
  const double gbps_each = counted_bytes(cell).bits() / seconds / 1e9;
  outcome.gbps = rounded_figure(each_way(tallies.received_timed) * gbps_each);
  outcome.tx_gbps = rounded_figure(each_way(tallies.sent_timed) * gbps_each);
  outcome.packets = ceil_div(tallies.received_timed, cell.directions());
  outcome.pps = rounded_figure(each_way(tallies.received_timed) / seconds);
  outcome.loss_pct =
      rounded_figure(100 * each_way(tallies.sent - tallies.received) / each_way(tallies.sent));
  set_latencies(outcome, tallies.latencies);
  set_result_latencies(outcome, tallies.result_latencies);
  outcome.cpu_tx_pct = rounded_figure(100 * ratio(tallies.sender_cpu, cell.duration));
  outcome.cpu_rx_pct = rounded_figure(100 * ratio(tallies.receiver_cpu, cell.duration));
}

std::string warnings_on(const Cell& cell, const Tallies& tallies, const Outcome& outcome,
                        std::span<const Facts> facts) {
  std::vector<std::string> warnings{disturbances_in(facts)};
  // Each message that crossed the cable took at least this many full frames.
  const double frames =
      static_cast<double>(tallies.received) * cell.payload.bits() /
      std::max(cell.mtu, cell.transport == Transport::tcp ? Bytes{} : cell.payload).bits();
  if (outcome.phy_packets && *outcome.phy_packets < frames / 2) {
    warnings.push_back(
        fmt::format("the traffic never reached the cable: the ports received only {} packets",
                    *outcome.phy_packets));
  }
  if (tallies.out_of_order > 0) {
    warnings.push_back(fmt::format("{} packets came out of order", tallies.out_of_order));
  }
  std::erase(warnings, "");
  return fmt::to_string(fmt::join(warnings, "; "));
}

}  // namespace

std::string disturbances_in(std::span<const Facts> facts) {
  std::vector<std::string> words;
  if (const Duration freeze = std::ranges::max(facts, {}, &Facts::longest_freeze).longest_freeze;
      freeze > Duration{}) {
    words.push_back(fmt::format(
        "a worker was frozen for {:.2f} s, as in a paused machine, so run this cell again",
        to_seconds(freeze)));
  }
  if (const Count missing = std::ranges::max(facts, {}, &Facts::missing_cores).missing_cores;
      missing > 0) {
    words.push_back(fmt::format("a worker had {} more threads than cores", missing));
  }
  return fmt::to_string(fmt::join(words, "; "));
}

Cell cell_in_effect(Cell cell, std::span<const Facts> facts) {
  apply(cell, "mtu", facts, &Facts::mtu);
  apply(cell, "link_gbps", facts, &Facts::link);
  apply(cell, "socket_buffer_bytes", facts, &Facts::socket_buffer);
  apply(cell, "tx_depth", facts, &Facts::tx_depth);
  apply(cell, "rx_depth", facts, &Facts::rx_depth);
  apply(cell, "pcie_gen", facts, &Facts::pcie_gen);
  apply(cell, "pcie_lanes", facts, &Facts::pcie_lanes);
  if (cell.transport == Transport::roce) {
    cell.rnr_timer = encodable_rnr_timer(cell.rnr_timer);
  }
  return cell;
}

double compute_share(const Cell& cell, const Reports& reports) {
  const Count threads = thread_counts(cell, false).receivers * cell.directions();
  const double busy =
      ratio(reports.near.tallies.compute_busy + reports.far.tallies.compute_busy, cell.duration);
  // Several streams' calls may run at once.
  return std::min(1.0, cell.workload_device == WorkloadDevice::gpu
                           ? busy
                           : busy / static_cast<double>(threads));
}

Row measured_row(const Job& job, const Reports& reports) {
  Tallies tallies = reports.near.tallies;
  tallies.add(reports.far.tallies);
  const std::array facts{reports.near.facts, reports.far.facts};
  Row row{.cell = cell_in_effect(job.cell, facts), .outcome = counts_of(job, reports, tallies)};
  Outcome& outcome = row.outcome;
  outcome.versions = reports.far.facts.versions;  // The receiver also knows how it steers.
  outcome.note = failure_of(row.cell, tallies, outcome);
  outcome.status = outcome.note.empty() ? Status::measured : Status::failed;
  if (outcome.status == Status::measured) {
    add_figures(row.cell, tallies, outcome);
    outcome.note = warnings_on(row.cell, tallies, outcome, facts);
    if (const Cell& cell = row.cell; cell.has_bursts()) {
      note_unsent(row, {mean_target(cell), cell.duration, cell.burst_period,
                        1e9 * outcome.tx_gbps.value_or(0) * to_seconds(cell.duration)});
    }
  }
  if (outcome.status == Status::measured && tallies.calls > 0) {
    outcome.compute_us = rounded_figure(to_microseconds(tallies.call_time / tallies.calls));
    outcome.compute_path = tallies.path;
    if (row.cell.workload_device == WorkloadDevice::gpu) {
      outcome.gpu_pct = rounded_figure(100 * compute_share(row.cell, reports));
    }
  }
  return row;
}

}  // namespace wiretwin::hw
