#include "sim/fabric/settling.h"

#include <algorithm>
#include <cmath>

namespace wiretwin::sim::fabric {
namespace {

// The later half of the run so far is cut into windows. If they disagree, it goes on for as long
// again.
constexpr Count kWindows = 8;
constexpr Duration kFirstSpan = std::chrono::microseconds(128);
/// How far the two halves of the windows may lie apart: in all, and in the flows' rates.
constexpr double kTotalSpread = 0.005;
constexpr double kTotalSpreadWithLoss = 0.03;
constexpr double kShareSpread = 0.03;
/// How far the time in transit may move between them, or by its trend over the rest of the run.
constexpr double kDrift = 0.05;
/// Fewer packets in each half would hide those spreads.
constexpr double kPacketsInAll = 1000;
constexpr double kPacketsEach = 20;
/// The windows must span this many ack timeouts once one may happen, and this many of the periods
/// over which DCQCN averages once it acts.
constexpr Count kTimeouts = 3;
constexpr double kDcqcnMemories = 4;
/// Beyond the first, a run goes on only for its total's sake. Beyond the second, it does not.
constexpr Count kEventsForShares = 5'000'000;
constexpr Count kEventsForTotal = 20'000'000;

Ledger rates_between(const Ledger& begin, Ledger end, Duration span) {
  const double per_second = 1 / to_seconds(span);
  for (std::size_t i = 0; i < end.connections.size(); ++i) {
    end.connections[i] = (end.connections[i] - begin.connections[i]) * per_second;
  }
  for (auto& [link, counts] : end.links) {
    counts = (counts - begin.links.at(link)) * per_second;
  }
  return end;
}

double mean_transit(const Counts& counts) {
  return counts[Counted::transit] / std::max(counts[Counted::delivered], 1.0);
}

/// Runs the network for as long again as it has run.
class RunWindows {
 public:
  explicit RunWindows(Network& network)
      : network_(network), span_(network.world().now().time_since_epoch()) {
    for (FlowEnds& flow : network.flows()) {
      flow.latencies = {};
    }
    for (Count window = 0; window <= kWindows; ++window) {
      network.world().run_until(Instant{span_ + span_ / kWindows * window});
      Ledger ledger = network.ledger();
      totals_.push_back(ledger.total());
      if (window % (kWindows / 2) == 0) {
        ledgers_.push_back(std::move(ledger));
      }
    }
    first_ = totals_[kWindows / 2] - totals_.front();
    second_ = totals_.back() - totals_[kWindows / 2];
  }

  bool has_total_settled() const {
    if (second_[Counted::sent] == 0 && !network_.deadlocked_links().empty()) {
      return true;
    }
    const Platform& platform = network_.setup().platform;
    const Counts& all = totals_.back();
    const bool may_stall = network_.stream().may_time_out && all.wasted() > 0;
    const double enough =
        std::max(kPacketsInAll, kPacketsEach * static_cast<double>(network_.connections().size()));
    if (second_.ended() < enough || (may_stall && span_ < platform.nic.ack_timeout * kTimeouts) ||
        (all[Counted::marked] > 0 &&
         ratio(span_, platform.dcqcn.alpha_timer) * platform.dcqcn.gain < kDcqcnMemories)) {
      return false;
    }
    const double spread = may_stall ? kTotalSpreadWithLoss : kTotalSpread;
    return std::abs(second_[Counted::delivered] - first_[Counted::delivered]) <=
               spread * second_[Counted::delivered] &&
           (may_stall || std::abs(second_.wasted() - first_.wasted()) <= spread * second_.ended());
  }

  bool have_shares_settled() const {
    double moves = 0;
    double sizes = 0;
    for (const FlowEnds& flow : network_.flows()) {
      std::array<double, 3> delivered{};
      for (std::size_t i = 0; i < delivered.size(); ++i) {
        for (const std::size_t connection : flow.connections) {
          delivered.at(i) += ledgers_[i].connections[connection][Counted::delivered];
        }
      }
      const double later = delivered[2] - delivered[1];
      const double move = later - (delivered[1] - delivered[0]);
      moves += move * move;
      sizes += later * later;
    }
    return moves <= kShareSpread * kShareSpread * sizes;
  }

  /// A queue that is still filling will pause, mark or drop later.
  bool are_queues_level() const {
    std::vector<double> transits;
    for (std::size_t i = 1; i < totals_.size(); ++i) {
      transits.push_back(mean_transit(totals_[i] - totals_[i - 1]));
    }
    double least_growth = transits.back();
    for (std::size_t i = 1; i < transits.size(); ++i) {
      least_growth = std::min(least_growth, transits[i] - transits[i - 1]);
    }
    const double allowed = kDrift * mean_transit(second_);
    return std::abs(mean_transit(second_) - mean_transit(first_)) <= allowed &&
           least_growth * ratio(network_.setup().cell.duration, span_ / kWindows) <= allowed;
  }

  NetworkRun extrapolate() const {
    const Instant now{2 * span_};
    const Instant end{network_.setup().cell.duration};
    NetworkRun run{.totals = ledgers_.back(),
                   .rates = rates_between(ledgers_.front(), ledgers_.back(), span_),
                   .simulated = 2 * span_};
    for (auto& [link, counts] : run.totals.links) {
      counts = counts + run.rates.links.at(link) * to_seconds(end - now);
    }
    for (std::size_t i = 0; i < run.totals.connections.size(); ++i) {
      const Instant counted = std::clamp(network_.connections()[i].counted_until(), now, end);
      Counts& counts = run.totals.connections[i];
      counts = counts + run.rates.connections[i] * to_seconds(end - counted);
    }
    return run;
  }

 private:
  const Network& network_;
  Duration span_;
  std::vector<Counts> totals_;   ///< At the windows' edges.
  std::vector<Ledger> ledgers_;  ///< At their start, middle and end.
  Counts first_;
  Counts second_;
};

}  // namespace

NetworkRun run_network(Network& network) {
  World& world = network.world();
  const Duration duration = network.setup().cell.duration;
  const Ledger nothing = network.ledger();
  for (Duration span = kFirstSpan; world.fidelity() == Fidelity::fast && 4 * span < duration;
       span *= 2) {
    world.run_until(Instant{span});
    const RunWindows windows(network);
    const bool total = windows.has_total_settled();
    const bool shares = windows.have_shares_settled();
    if ((total && shares && windows.are_queues_level()) ||
        world.events_run() > (total ? kEventsForShares : kEventsForTotal)) {
      NetworkRun run = windows.extrapolate();
      run.has_total_settled = total;
      run.have_shares_settled = shares;
      return run;
    }
  }
  world.run_until(Instant{duration});
  const Ledger totals = network.ledger();
  return {
      .totals = totals, .rates = rates_between(nothing, totals, duration), .simulated = duration};
}

}  // namespace wiretwin::sim::fabric
