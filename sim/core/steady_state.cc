#include "sim/core/steady_state.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace wiretwin::sim {
namespace {

// The run so far is cut into equal windows, and the first few are warm-up. If the others disagree,
// it goes on for as long again.
constexpr std::size_t kWindows = 8;
constexpr std::size_t kWarmUpWindows = 2;
constexpr Duration kFirstWindow = std::chrono::microseconds(250);
/// How far the windows' rates may lie apart.
constexpr double kRateSpread = 0.004;
/// How far a backlog or the latency may move, across the windows or by its trend over the rest of
/// the run: this share, plus half a message or microsecond.
constexpr double kDrift = 0.05;
/// Deliveries come in lumps. A window must hold a few, and the whole run so many that one more
/// or less is under 1%.
constexpr Count kLumpsPerWindow = 2;
constexpr Count kLumpsPerRun = 125;
/// Fewer compute calls in a window would hide a backlog that grows by under 1% of them.
constexpr Count kCallsPerWindow = 8;
/// A stall that has not come in this many times its length cannot cost much.
constexpr Count kStallsUnseen = 1000;

struct Snapshot {
  Instant time;
  PerTally<double> integrals;
  std::vector<Duration> busy;
  Histogram latencies;
};

Snapshot take_snapshot(const World& world, const Meter& meter) {
  Snapshot snapshot{world.now(), meter.integrals(), {}, meter.latencies()};
  for (const Gauge& gauge : world.gauges()) {
    snapshot.busy.push_back(gauge.total_at(world.now()));
  }
  return snapshot;
}

using Series = std::vector<double>;

Series differences(const Series& series) {
  Series steps(series.size());
  std::adjacent_difference(series.begin(), series.end(), steps.begin());
  steps.erase(steps.begin());
  return steps;
}

double mean(const Series& series) {
  return std::accumulate(series.begin(), series.end(), 0.0) / static_cast<double>(series.size());
}

double spread(const Series& series) { return std::ranges::max(series) - std::ranges::min(series); }

/// The windows after the warm-up. Totals are averaged over each window: that smooths their lumps,
/// so that rates come out right from a few of them.
class Windows {
 public:
  explicit Windows(const std::vector<Snapshot>& snapshots)
      : begin_(snapshots[kWarmUpWindows]),
        end_(snapshots.back()),
        length_(snapshots[1].time - snapshots[0].time) {
    for (std::size_t i = kWarmUpWindows; i < kWindows; ++i) {
      means_.push_back(PerTally<double>::from([&](Tally tally) {
        return (snapshots[i + 1].integrals[tally] - snapshots[i].integrals[tally]) /
               static_cast<double>(length_.count());
      }));
      latencies_us_.push_back(
          to_microseconds(snapshots[i + 1].latencies.mean_since(snapshots[i].latencies)));
    }
  }

  bool are_steady(const World& world, const Meter& meter, const RunLimits& limits) const {
    const Duration gap = meter.longest_gap();
    if (gap > length_ / kLumpsPerWindow || gap > limits.duration / kLumpsPerRun ||
        limits.compute_gap() > length_ / kCallsPerWindow ||
        limits.possible_stall() > end_.time.time_since_epoch() / kStallsUnseen) {
      return false;
    }
    const Series landing = differences(series_of(Tally::landed));
    const Series dropping = differences(series([](auto& means) { return means.dropped(); }));
    const double sending = mean(landing) + mean(dropping);
    const double windows_left = ratio(Instant{limits.duration} - end_.time, length_);
    const Series sender_backlog = series(
        [](auto& means) { return means[Tally::offered] - means[Tally::landed] - means.dropped(); });
    const Series receiver_backlog =
        series([](auto& means) { return means[Tally::landed] - means[Tally::delivered]; });
    const Series compute_backlog =
        series([](auto& means) { return means[Tally::call_launched] - means[Tally::call_ended]; });
    const double paced = limits.paced_rate * to_seconds(length_);
    // Pacers that all still wait while the rate falls short are filling some buffer.
    const bool falls_behind = sending < paced * 0.999 && have_all_pacers_waited(world);
    // A long batch goes out at full speed, and its pause is still to come.
    const bool runs_ahead = paced > 0 && sending > paced * (1 + kRateSpread);
    return spread(landing) <= kRateSpread * mean(landing) &&
           spread(dropping) <= kRateSpread * sending && !falls_behind && !runs_ahead &&
           is_level(sender_backlog, windows_left) && is_level(receiver_backlog, windows_left) &&
           is_level(compute_backlog, windows_left) && is_level(latencies_us_, windows_left);
  }

  RunTotals extrapolate(const Meter& meter, Duration duration) const {
    const Duration span = end_.time - begin_.time;
    const double windows_on = ratio(Instant{duration} - (begin_.time + span / 2), length_);
    RunTotals run{.latencies = end_.latencies, .simulated = end_.time.time_since_epoch()};
    run.totals = PerTally<double>::from([&](Tally tally) {
      // In a steady state deliveries keep pace with landings, which are far less lumpy.
      const Series pace = series_of(tally == Tally::delivered ? Tally::landed : tally);
      const double total = mean(series_of(tally)) + mean(differences(pace)) * windows_on;
      return std::max(std::round(total), meter.totals()[tally]);
    });
    const double spans_left = ratio(Instant{duration} - end_.time, span);
    run.latencies.extend(begin_.latencies, spans_left);
    for (std::size_t track = 0; track < end_.busy.size(); ++track) {
      run.loads.push_back(ratio(end_.busy[track] - begin_.busy[track], span));
    }
    return run;
  }

 private:
  template <class Read>
  Series series(Read read) const {
    Series values(means_.size());
    std::ranges::transform(means_, values.begin(), read);
    return values;
  }

  Series series_of(Tally tally) const {
    return series([&](auto& means) { return means[tally]; });
  }

  bool have_all_pacers_waited(const World& world) const {
    return std::ranges::all_of(world.gauges(), [&](const Gauge& gauge) {
      return gauge.point() != Point::pacer || end_.busy[gauge.track()] > begin_.busy[gauge.track()];
    });
  }

  static bool is_level(const Series& levels, double windows_left) {
    const double allowed = kDrift * mean(levels) + 0.5;
    const auto middle = levels.begin() + std::ssize(levels) / 2;
    const double shift = mean({middle, levels.end()}) - mean({levels.begin(), middle});
    const Series steps = differences(levels);
    return std::abs(shift) <= allowed && std::ranges::min(steps) * windows_left <= allowed;
  }

  const Snapshot& begin_;
  const Snapshot& end_;
  Duration length_;
  std::vector<PerTally<double>> means_;
  Series latencies_us_;
};

RunTotals finish(World& world, const Meter& meter, Duration duration) {
  world.run_until(Instant{duration});
  RunTotals run{meter.totals(), meter.latencies(), {}, duration};
  for (const Gauge& gauge : world.gauges()) {
    run.loads.push_back(ratio(gauge.total_at(world.now()), duration));
  }
  return run;
}

}  // namespace

RunTotals run_world(World& world, const Meter& meter, const RunLimits& limits) {
  std::vector<Snapshot> snapshots{take_snapshot(world, meter)};
  for (Duration window = kFirstWindow;
       world.fidelity() == Fidelity::fast && window * Count{kWindows} < limits.duration;
       window *= 2) {
    while (snapshots.size() <= kWindows) {
      world.run_until(Instant{window * std::ssize(snapshots)});
      snapshots.push_back(take_snapshot(world, meter));
    }
    if (const Windows windows(snapshots); windows.are_steady(world, meter, limits)) {
      return windows.extrapolate(meter, limits.duration);
    }
    std::erase_if(snapshots, [&](const Snapshot& snapshot) {
      return snapshot.time.time_since_epoch() % (window * 2) != Duration{};
    });
  }
  return finish(world, meter, limits.duration);
}

}  // namespace wiretwin::sim
