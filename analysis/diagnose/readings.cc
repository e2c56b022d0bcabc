#include "analysis/diagnose/readings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/diagnose/faults.h"
#include "analysis/diagnose/symptoms.h"
#include "analysis/print_outs.h"
#include "analysis/verdict.h"
#include "model/network/ceilings.h"
#include "model/network/wire.h"

namespace wiretwin::diagnosing {
namespace {

/// Allows for figures that were quoted to three digits.
constexpr double kRounding = 0.005;

/// One direction this many times faster than the other is no chance.
constexpr double kUnevenDirections = 3;

/// A TCP stream that fills a switch's shallow buffer repeats less than this share of its data.
constexpr double kHeavyRepeats = 0.01;
constexpr Bytes kSmallestUsualSegment{1448};

ReadOff reading(const std::string& name, Verdict verdict, std::string evidence) {
  Diagnosis diagnosis = fault_book().readings.at(name).words;
  diagnosis.evidence = std::move(evidence);
  return {diagnosis, verdict};
}

Figure message_time_us(const Row& row) {
  if (row.cell.is_collective()) {
    return std::nullopt;
  }
  return row.outcome.latency_p50_us ? row.outcome.latency_p50_us : row.outcome.time_us;
}

double wire_time_us(const Cell& cell) { return to_microseconds(cell.link.time_for(cell.payload)); }

/// The fewest frames that could have carried the row's packets.
double frames_of(const Row& row) {
  const Cell& cell = row.cell;
  return row.outcome.packets.value_or(0) * cell.payload.bits() /
         std::max(cell.mtu, cell.transport == Transport::tcp ? Bytes{} : cell.payload).bits();
}

std::optional<ReadOff> unit_mistake(const Row& row, double gbps, double pps) {
  const Bytes size = counted_bytes(row.cell);
  const double true_gbps = pps * size.bits() / 1e9;
  for (const Fault& unit : fault_book().units) {
    if (std::abs(gap(gbps, true_gbps * unit.scale)) < kRounding) {
      Diagnosis diagnosis = unit.words;
      diagnosis.evidence =
          fmt::format("The row's own {} messages a second, of {} B each, make {} Gb/s, not {}.",
                      rounded(pps), size.count(), rounded(true_gbps), rounded(gbps));
      return ReadOff{diagnosis, unit.scale < 1 ? Verdict::slow : Verdict::fast};
    }
  }
  return std::nullopt;
}

bool outruns_the_wire(const Row& row) {
  const Figure time_us = message_time_us(row);
  return time_us && *time_us > 0 && *time_us * kCeilingMargin < wire_time_us(row.cell);
}

/// The least share of a TCP print-out's data that was sent again, whatever its MTU.
double repeated_share(const Row& row) {
  const double bits = row.outcome.gbps.value_or(0) * 1e9 * to_seconds(row.cell.duration);
  return row.cell.transport == Transport::tcp && is_print_out(row) && bits > 0
             ? row.outcome.retries.value_or(0) * kSmallestUsualSegment.bits() / bits
             : 0;
}

std::optional<ReadOff> read_counters(const Row& row) {
  const Outcome& outcome = row.outcome;
  if (outcome.phy_packets && *outcome.phy_packets < frames_of(row) / 2) {
    return reading("no_phy_packets", Verdict::impossible,
                   fmt::format("The port took {:.0f} packets off the cable, of at least {:.0f}.",
                               *outcome.phy_packets, frames_of(row)));
  }
  const bool should_be_lossless =
      row.cell.transport == Transport::roce && (row.cell.pfc || !row.cell.has_fabric());
  if (should_be_lossless && outcome.drops_switch > 0 && outcome.pause_frames.value_or(0) == 0) {
    return reading(
        "drops_without_pauses", Verdict::slow,
        fmt::format("A switch discarded {:.0f} packets, and the row shows no pause frame. With PFC "
                    "on it would pause first.{}",
                    outcome.drops_switch.value_or(0),
                    outcome.retries > 0 ? fmt::format(" Senders repeated {:.0f} packets.",
                                                      outcome.retries.value_or(0))
                                        : ""));
  }
  if (repeated_share(row) > kHeavyRepeats && row.judgement.verdict != Verdict::ok &&
      !crossed_no_nic(row)) {
    return reading("lossy_path", Verdict::slow,
                   fmt::format("Measured {} Gb/s with {:.0f} retransmissions, which is at least "
                               "{:.1f}% of the data.",
                               rounded(outcome.gbps.value_or(0)), outcome.retries.value_or(0),
                               100 * repeated_share(row)));
  }
  // No healthy collective stalls, and the model's never do.
  if (row.cell.is_collective() && outcome.rnr_retries > 0 &&
      row.judgement.verdict == Verdict::slow) {
    return reading(
        "rnr_stalls", Verdict::slow,
        fmt::format("It took {} us where the model gives {}, and counts {:.0f} RNR stalls.",
                    rounded(row.cell.payload.bits() / 1e3 / rate_of(row).value_or(1)),
                    rounded(row.judgement.predicted_time_us.value_or(0)),
                    outcome.rnr_retries.value_or(0)));
  }
  return std::nullopt;
}

std::optional<ReadOff> read_two_figures(const Row& row) {
  const Outcome& outcome = row.outcome;
  if (row.cell.direction == Direction::both && is_print_out(row) && outcome.flow_gbps_min &&
      outcome.flow_gbps_max > kUnevenDirections * *outcome.flow_gbps_min) {
    return reading(
        "uneven_directions", Verdict::slow,
        fmt::format("Measured {} Gb/s one way against {} the other.",
                    to_text(outcome.flow_gbps_max.value_or(0)), to_text(*outcome.flow_gbps_min)));
  }
  if (row.judgement.verdict == Verdict::slow && recovered_in_place(row)) {
    const Symptoms first = symptoms_of(row, Basis::rate);
    Symptoms second = first;
    second.speed = in_place_rate(row).value_or(0);
    return reading("cold_start", Verdict::slow,
                   fmt::format("Measured {} out of place, and then {} in place, which is healthy.",
                               first.figure_with_unit(), second.figure()));
  }
  if (outcome.gbps && outcome.pps && is_typed(row)) {
    return unit_mistake(row, *outcome.gbps, *outcome.pps);
  }
  return std::nullopt;
}

}  // namespace

std::optional<ReadOff> read_off(const Row& row) {
  const Outcome& outcome = row.outcome;
  if (outcome.has_failed()) {
    return reading("failed_run", Verdict::unchecked,
                   outcome.note.empty() ? "The row gives no reason." : outcome.note);
  }
  if (outcome.gbps == 0) {
    return reading("failed_run", Verdict::slow,
                   "A rate of zero is a run that gave no result, not a slow one.");
  }
  if (outruns_the_wire(row) && lack_of(row).empty()) {
    return reading(
        "link_not_timed", Verdict::impossible,
        fmt::format("The row says {} us, but the wire alone needs {} us for {} B at {} Gb/s.",
                    rounded(message_time_us(row).value_or(0)), rounded(wire_time_us(row.cell)),
                    row.cell.payload.count(), row.cell.link.in_gbps()));
  }
  const std::optional<ReadOff> counted = read_counters(row);
  return counted ? counted : read_two_figures(row);
}

}  // namespace wiretwin::diagnosing
