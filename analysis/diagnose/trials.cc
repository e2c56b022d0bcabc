#include "analysis/diagnose/trials.h"

#include <algorithm>
#include <cmath>

#include "analysis/loss_free.h"
#include "model/network/ceilings.h"
#include "model/network/topology.h"
#include "model/network/wire.h"
#include "model/traffic/traffic_file.h"

namespace wiretwin::diagnosing {
namespace {

using std::chrono::microseconds;
using std::chrono::milliseconds;

constexpr std::size_t kMostRemembered = 100'000;
/// Deliveries for each queue: what a trial aims for, and the fewest that it accepts.
constexpr double kAmpleDeliveries = 300;
constexpr double kFewestDeliveries = 20;
constexpr Count kEnoughTimers = 10;
constexpr double kEnoughPeriods = 20;
/// Fewer stalls than this may belong to the start alone.
constexpr double kRecurringStalls = 3;
constexpr Duration kShortTimer = microseconds(640);
/// Long enough for a transport's queues to fill.
constexpr Duration kRoceTrial = milliseconds(12);
constexpr Duration kSocketTrial = milliseconds(30);
/// DPDK's pools take longer, but its cost grows with the bursts that are simulated.
constexpr Duration kShortestDpdkTrial = microseconds(1500);
constexpr Duration kLongestDpdkTrial = milliseconds(200);
constexpr double kDpdkBursts = 20'000;
constexpr double kEnoughWaits = 20;
constexpr int kMostOverloads = 5;
/// Of the logarithm of a rate.
constexpr double kFarAbove = 0.25;

/// Whether all its flows go on alike from the start to the end.
bool is_constant(const TrafficFile& file) {
  return std::ranges::all_of(file.entries, [&](const TrafficEntry& entry) {
    const FlowKind& kind = file.kinds[static_cast<std::size_t>(entry.kind)];
    return entry.start == Duration{} && !kind.has_size && kind.ranks < 0 &&
           std::ranges::none_of(
               kind.settings,
               [](const Assignment& own) {
                 return own.name == "duration_s" || own.name.ends_with("_period_us");
               });
  });
}

/// A trial must stand for the whole run. So it holds whole bursts and stalls, and is not cut at
/// all where flows come and go or cables change.
Setup lasting(Setup setup, double seconds) {
  Cell& cell = setup.cell;
  if ((cell.traffic_file && !is_constant(*cell.traffic_file)) ||
      (cell.topology_file && !cell.topology_file->events.empty())) {
    return setup;
  }
  if (const double period = to_seconds(std::max(cell.burst_period, cell.stall_period));
      period > 0) {
    seconds = period * std::max(std::ceil(seconds / period), kEnoughPeriods);
  }
  cell.duration = from_seconds(std::min(seconds, to_seconds(cell.duration)));
  return setup;
}

/// The messages in one delivery to every queue. DPDK, a pacer and a workload take whole batches.
double messages_in_a_round(const Cell& cell) {
  const Count batch = cell.transport == Transport::dpdk || cell.is_paced() ? cell.batch : 1;
  return static_cast<double>(std::max(batch, cell.has_workload() ? cell.workload_batch : 1) *
                             flows_of(cell) * cell.rx_queues);
}

double first_seconds(const Setup& setup) {
  const Cell& cell = setup.cell;
  const Rate ceiling = ceilings_of(setup).lowest();
  const Rate best = cell.is_paced() ? std::min(cell.target, ceiling) : ceiling;
  const double each = counted_bytes(cell).bits() / (best.in_gbps() * 1e9);
  const double round = messages_in_a_round(cell) * each;
  if (cell.transport != Transport::dpdk) {
    return std::max(to_seconds(cell.transport == Transport::roce ? kRoceTrial : kSocketTrial),
                    kAmpleDeliveries * round);
  }
  const Count burst = std::min({cell.batch, cell.tx_depth, setup.platform.nic.burst_packets});
  return std::max(std::clamp(kDpdkBursts * static_cast<double>(burst) * each,
                             to_seconds(kShortestDpdkTrial), to_seconds(kLongestDpdkTrial)),
                  kAmpleDeliveries * round);
}

/// By what a first run showed; 0 if that was long enough.
double seconds_needed(const Cell& cell, const Outcome& first) {
  const double seconds = to_seconds(cell.duration);
  const double deliveries = first.packets.value_or(0) / messages_in_a_round(cell);
  if (deliveries < kFewestDeliveries && first.rnr_retries.value_or(0) == 0) {
    return seconds * 2 * kFewestDeliveries / std::max(deliveries, 1.0);
  }
  // A slow receiver loses nothing until its pool is full, which takes about a packet's wait in it.
  const double wait = first.latency_p99_us.value_or(0) / 1e6;
  const bool is_filling = cell.transport == Transport::dpdk && is_receiving_thread(first.limit()) &&
                          seconds < kEnoughWaits * wait / 2;
  return is_filling ? kEnoughWaits * wait : 0;
}

// A simulator stops early at a steady state, but a fault may never reach one, and a possible stall
// keeps it going for a thousand timers. So a trial is short, and starts with a short timer.
Row run_for(const Backend& backend, const Setup& setup, double seconds) {
  const Duration timer = setup.cell.rnr_timer;
  Setup brief = lasting(setup, seconds);
  brief.cell.rnr_timer = std::min(timer, kShortTimer);
  Row row = backend.run(brief);
  if (timer > kShortTimer && row.outcome.rnr_retries >= kRecurringStalls) {
    return backend.run(lasting(setup, std::max(seconds, to_seconds(timer * kEnoughTimers))));
  }
  return row;
}

// Runs near the limit settle slowly, so the search starts just under what a mild overload delivers,
// where it usually ends at once.
Row run_without_loss(const Backend& backend, const Setup& setup) {
  Setup paced = lasting(setup, first_seconds(setup));
  const auto pace_at = [&](double share, const Row& last) {
    paced.cell.target =
        Rate::gbps(std::max(rounded_figure(share * last.outcome.gbps.value_or(0)), 1e-3));
  };
  Row row = backend.run(paced);
  for (int i = 0; i < kMostOverloads && (i == 0 || row.outcome.loss_pct == 0); ++i) {
    pace_at(1.15, row);
    row = backend.run(paced);
  }
  pace_at(0.99, row);
  return LossFreeSearch(backend, 0).run(paced);
}

}  // namespace

SimulationCache::CachedRun SimulationCache::remembered(
    const std::string& kind, const Setup& setup, const Changes& changes, Basis basis,
    const std::function<Row(const Setup&)>& simulate) {
  const std::string key = kind + (basis == Basis::latency ? " latency " : " ") +
                          identity(setup.cell) + setup.stated.to_string() + text_of(changes);
  {
    const std::scoped_lock lock(mutex_);
    if (const auto found = known_.find(key); found != known_.end()) {
      return found->second;
    }
  }
  CachedRun trial;
  try {
    Setup changed = with_changes(setup, changes);
    changed.rep = 1;
    if (const Row row = simulate(changed); speed_of(row, basis)) {
      const bool was_cut = row.cell.duration < changed.cell.duration && !row.cell.is_collective();
      trial = {symptoms_of(row, basis), was_cut ? seconds_needed(row.cell, row.outcome) : 0};
    }
  } catch (const InputError&) {
    return {};
  }
  const std::scoped_lock lock(mutex_);
  if (known_.size() >= kMostRemembered) {
    known_.clear();
  }
  known_.emplace(key, trial);
  return trial;
}

std::optional<Symptoms> SimulationCache::run(const Setup& setup, const Changes& changes,
                                             Basis basis, Figure near_speed) {
  const CachedRun first = remembered("first", setup, changes, basis, [&](const Setup& changed) {
    return run_for(backend_, changed, first_seconds(changed));
  });
  if (!first.symptoms || first.seconds_needed == 0) {
    return first.symptoms;
  }
  // A run of a few deliveries falls short of its rate, but never exceeds it by much.
  if (near_speed && gap(first.symptoms->speed, *near_speed) > kFarAbove) {
    return first.symptoms;
  }
  return remembered(
             "longer", setup, changes, basis,
             [&](const Setup& changed) { return run_for(backend_, changed, first.seconds_needed); })
      .symptoms;
}

Figure SimulationCache::loss_free_gbps(const Setup& setup, const Changes& changes) {
  const CachedRun best =
      remembered("loss-free", setup, changes, Basis::rate,
                 [&](const Setup& changed) { return run_without_loss(backend_, changed); });
  return best.symptoms ? Figure(best.symptoms->speed) : std::nullopt;
}

}  // namespace wiretwin::diagnosing
