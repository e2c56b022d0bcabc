#include "analysis/diagnose/trials.h"

#include <algorithm>

#include "analysis/loss_free.h"
#include "model/ceilings.h"
#include "model/wire.h"

namespace wiretwin::diagnosing {
namespace {

using std::chrono::microseconds;
using std::chrono::milliseconds;

constexpr std::size_t kMostRemembered = 100'000;
/// Deliveries for each queue: what a trial aims for, and the fewest that it accepts.
constexpr double kAmpleDeliveries = 300;
constexpr double kFewestDeliveries = 20;
constexpr Count kEnoughTimers = 10;
/// Fewer stalls than this may belong to the start alone.
constexpr double kRecurringStalls = 3;
constexpr Duration kShortTimer = microseconds(640);
/// Long enough for a transport's queues to fill.
constexpr Duration kRoceTrial = milliseconds(12);
constexpr Duration kSocketTrial = milliseconds(30);
/// DPDK's pools take longer, but its cost grows with the bursts that are simulated.
constexpr Duration kShortestDpdkTrial = microseconds(2500);
constexpr Duration kLongestDpdkTrial = milliseconds(200);
constexpr double kEnoughWaits = 30;
constexpr double kDpdkBursts = 20'000;

Setup lasting(Setup setup, double seconds) {
  setup.cell.duration = from_seconds(std::min(seconds, to_seconds(setup.cell.duration)));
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
  const Count largest = std::min(cell.batch, setup.platform.nic.burst_packets);
  const Count burst = std::min(largest, cell.tx_depth);
  return std::max(std::clamp(kDpdkBursts * static_cast<double>(burst) * each,
                             to_seconds(kShortestDpdkTrial), to_seconds(kLongestDpdkTrial)),
                  // A short send queue cuts each batch into many more bursts.
                  (burst < largest ? kFewestDeliveries : kAmpleDeliveries) * round);
}

/// By what a first run showed; 0 if that was long enough.
double seconds_needed(const Cell& cell, const Outcome& first) {
  const double seconds = to_seconds(cell.duration);
  const double deliveries = first.packets.value_or(0) / messages_in_a_round(cell);
  if (deliveries < kFewestDeliveries) {
    return seconds * 2 * kFewestDeliveries / std::max(deliveries, 1.0);
  }
  // A slow receiver loses nothing until its pool is full, which takes about a packet's wait in it.
  const double wait = first.latency_p99_us.value_or(0) / 1e6;
  const bool is_filling = cell.transport == Transport::dpdk &&
                          first.bottleneck.starts_with("rx_") && seconds < kEnoughWaits * wait / 2;
  return is_filling ? kEnoughWaits * wait : 0;
}

}  // namespace

// A simulator stops early at a steady state, but a fault may never reach one, and a possible stall
// keeps it going for a thousand timers. So a trial starts short, and with a short timer.
Row Trials::run_briefly(const Setup& setup) const {
  const Cell& cell = setup.cell;
  Setup brief = lasting(setup, first_seconds(setup));
  brief.cell.rnr_timer = std::min(cell.rnr_timer, kShortTimer);
  Row row = backend_.run(brief);
  const double seconds = to_seconds(brief.cell.duration);
  if (cell.rnr_timer > kShortTimer && row.outcome.rnr_retries >= kRecurringStalls) {
    return backend_.run(
        lasting(setup, std::max(seconds, to_seconds(cell.rnr_timer * kEnoughTimers))));
  }
  const double needed = seconds_needed(brief.cell, row.outcome);
  if (row.outcome.gbps && needed > seconds && brief.cell.duration < cell.duration) {
    brief.cell.duration = lasting(setup, needed).cell.duration;
    return backend_.run(brief);
  }
  return row;
}

std::optional<Symptoms> Trials::remembered(Kind kind, const Setup& setup, const Changes& changes) {
  const std::pair key(kind, identity(setup.cell) + setup.stated.to_string() + text_of(changes));
  {
    const std::scoped_lock lock(mutex_);
    if (const auto found = known_.find(key); found != known_.end()) {
      return found->second;
    }
  }
  std::optional<Symptoms> symptoms;
  try {
    Setup changed = with_changes(setup, changes);
    changed.rep = 1;
    const Row row = kind == Kind::plain
                        ? run_briefly(changed)
                        : LossFreeSearch(backend_, 0).run(lasting(changed, first_seconds(changed)));
    if (row.outcome.gbps) {
      symptoms = symptoms_of(row);
    }
  } catch (const SettingError&) {
    return std::nullopt;
  }
  const std::scoped_lock lock(mutex_);
  if (known_.size() >= kMostRemembered) {
    known_.clear();
  }
  known_.emplace(key, symptoms);
  return symptoms;
}

std::optional<Symptoms> Trials::run(const Setup& setup, const Changes& changes) {
  return remembered(Kind::plain, setup, changes);
}

Figure Trials::loss_free_gbps(const Setup& setup, const Changes& changes) {
  const std::optional<Symptoms> best = remembered(Kind::loss_free, setup, changes);
  return best ? Figure(best->gbps) : std::nullopt;
}

}  // namespace wiretwin::diagnosing
