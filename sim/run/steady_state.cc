// The run so far is cut into equal windows, and the first few are warm-up. If the others disagree,
// it goes on for as long again. The windows begin once cables and traffic no longer change, and
// each holds whole periods of any bursts and stalls.
#include "sim/run/steady_state.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace wiretwin::sim {
namespace {

constexpr std::size_t kWindows = 8;
constexpr std::size_t kWarmUpWindows = 2;
constexpr std::size_t kMiddleWindow = (kWarmUpWindows + kWindows) / 2;
constexpr Duration kFirstWindow = std::chrono::microseconds(250);
/// How far the windows' rates may lie apart.
constexpr double kRateSpread = 0.004;
/// Under congestion they never agree. Their mean must then be known this well, or with loss this.
constexpr double kMeanError = 0.004;
constexpr double kMeanErrorWithLoss = 0.02;
/// How far the flows' rates may move between the earlier windows and the later.
constexpr double kShareSpread = 0.03;
/// How far a backlog or the latency may move, across the windows or by its trend over the rest of
/// the run: this share, plus half a message, packet or microsecond.
constexpr double kDrift = 0.05;
/// Deliveries come in lumps. A window must hold a few, and the whole run so many that one more
/// or less is under 1%.
constexpr Count kLumpsPerWindow = 2;
constexpr Count kLumpsPerRun = 125;
/// Fewer compute calls in a window would hide a backlog that grows by under 1% of them.
constexpr Count kCallsPerWindow = 8;
/// A stall that has not come in this many times its length cannot cost much, and this many stalls
/// show what they cost.
constexpr Count kStallsUnseen = 1000;
/// After this many events, a mean that is known well enough will do, with shares that still move.
constexpr Count kEventsForShares = 10'000'000;
/// After this many, a fabric's run stops unless it can be finished within the next.
constexpr Count kEventsForTotal = 20'000'000;
constexpr double kEventsToFinish = 3e8;

struct Snapshot {
  Instant time;
  std::vector<Counts> integrals;  ///< By flow.
  std::vector<Duration> busy;
  std::vector<Count> waits;
  Latencies latencies;
};

Snapshot take_snapshot(const Testbed& testbed) {
  const World& world = testbed.world();
  Snapshot snapshot{.time = world.now(), .latencies = testbed.meters().latencies()};
  for (const Meter& flow : testbed.meters().flows()) {
    snapshot.integrals.push_back(flow.integrals());
  }
  for (const Gauge& gauge : world.gauges()) {
    snapshot.busy.push_back(gauge.total_at(world.now()));
    snapshot.waits.push_back(gauge.waits());
  }
  return snapshot;
}

/// A gauge may be younger than the snapshot.
template <class T>
T reading_of(const std::vector<T>& by_track, std::size_t track) {
  return track < by_track.size() ? by_track[track] : T{};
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

/// The later half's mean less the earlier's.
double shift(const Series& series) {
  const auto half = std::ssize(series) / 2;
  return mean({series.end() - half, series.end()}) - mean({series.begin(), series.begin() + half});
}

double error_of_mean(const Series& series) {
  const double middle = mean(series);
  double squares = 0;
  for (const double value : series) {
    squares += (value - middle) * (value - middle);
  }
  const auto count = static_cast<double>(series.size());
  return std::max(std::sqrt(squares / (count - 1) / count), std::abs(shift(series)) / 2);
}

/// Totals averaged over each window after the warm-up. That smooths their lumps, so that rates come
/// out right from a few of them.
class WindowMeans {
 public:
  /// Of the flows from `first` up to `last`.
  WindowMeans(const std::vector<Snapshot>& snapshots, std::size_t first, std::size_t last) {
    const auto length = static_cast<double>((snapshots[1].time - snapshots[0].time).count());
    for (std::size_t i = kWarmUpWindows; i < kWindows; ++i) {
      Counts& means = means_.emplace_back();
      for (std::size_t flow = first; flow < last; ++flow) {
        means += Counts::from([&](Tally tally) {
          return (snapshots[i + 1].integrals[flow][tally] - snapshots[i].integrals[flow][tally]) /
                 length;
        });
      }
    }
  }

  template <class Read>
  Series series(Read read) const {
    Series values(means_.size());
    std::ranges::transform(means_, values.begin(), read);
    return values;
  }
  Series series_of(Tally tally) const {
    return series([&](const Counts& means) { return means[tally]; });
  }

 private:
  std::vector<Counts> means_;
};

class Windows {
 public:
  Windows(const Testbed& testbed, const std::vector<Snapshot>& snapshots, Duration duration,
          bool is_periodic)
      : testbed_(testbed),
        snapshots_(snapshots),
        begin_(snapshots[kWarmUpWindows]),
        end_(snapshots.back()),
        duration_(duration),
        is_periodic_(is_periodic),
        length_(snapshots[1].time - snapshots[0].time),
        all_(snapshots, 0, end_.integrals.size()),
        landing_(differences(all_.series_of(Tally::landed))),
        dropping_(differences(all_.series([](const Counts& means) { return means.dropped(); }))) {}

  std::optional<RunEnding> ending() const {
    const Count events = testbed_.world().events_run();
    const bool is_patient = events < kEventsForShares;
    const bool is_noisy = testbed_.meters().settling_time() > Duration{} || !is_patient;
    if (mean(landing_) == 0 && !testbed_.network().deadlocked_links().empty()) {
      return RunEnding::steady;
    }
    if (are_long_enough() && keep_their_pace() && (agree() || (is_noisy && have_known_mean()))) {
      const bool has_shares = have_steady_shares();
      if (are_queues_level() && (has_shares || !is_patient)) {
        return has_shares ? RunEnding::steady : RunEnding::shares_moving;
      }
    }
    const double to_finish = static_cast<double>(events) * ratio(duration_, simulated());
    return testbed_.network().is_fabric() && events > kEventsForTotal && to_finish > kEventsToFinish
               ? std::optional(RunEnding::unsettled)
               : std::nullopt;
  }

  RunTotals extrapolate(RunEnding ending) const {
    const Duration span = end_.time - begin_.time;
    const double windows_on = ratio(Instant{duration_} - (begin_.time + span / 2), length_);
    const double spans_left = ratio(Instant{duration_} - end_.time, span);
    RunTotals run{.duration = duration_,
                  .simulated = simulated(),
                  .ending = ending,
                  .has_latencies = ending != RunEnding::unsettled || is_latency_bounded(),
                  .latencies = end_.latencies};
    for (const Meter& meter : testbed_.meters().flows()) {
      const WindowMeans flow(snapshots_, run.flows.size(), run.flows.size() + 1);
      run.flows.push_back(Counts::from([&](Tally tally) {
        // In a steady state deliveries keep pace with landings, which are far less lumpy.
        const Series pace = flow.series_of(tally == Tally::delivered ? Tally::landed : tally);
        // A window's mean depends on where in each period its bursts lie, and its end does not.
        const double total =
            is_periodic_
                ? meter.totals()[tally] +
                      mean(differences(pace)) * ratio(Instant{duration_} - end_.time, length_)
                : mean(flow.series_of(tally)) + mean(differences(pace)) * windows_on;
        return std::max(std::round(total), meter.totals()[tally]);
      }));
    }
    run.latencies.to_receiver.extend(begin_.latencies.to_receiver, spans_left);
    run.latencies.to_result.extend(begin_.latencies.to_result, spans_left);
    // What came before the windows is no warm-up, and counts for its own time.
    const Snapshot& origin = snapshots_.front();
    const double share_after = 1 - ratio(origin.time.time_since_epoch(), duration_);
    for (std::size_t track = 0; track < end_.busy.size(); ++track) {
      const auto waits = static_cast<double>(end_.waits[track]);
      run.loads.push_back(ratio(reading_of(origin.busy, track), duration_) +
                          share_after *
                              ratio(end_.busy[track] - reading_of(begin_.busy, track), span));
      run.waits.push_back(waits + (waits - static_cast<double>(reading_of(begin_.waits, track))) *
                                      spans_left);
    }
    return run;
  }

 private:
  Duration simulated() const { return end_.time.time_since_epoch(); }
  Duration elapsed() const { return end_.time - snapshots_.front().time; }
  double sending() const { return mean(landing_) + mean(dropping_); }

  /// Whether they could show all that comes seldom.
  bool are_long_enough() const {
    const Meters& meters = testbed_.meters();
    const bool knows_stalls = meters.totals()[Tally::rnr_stall] >= kStallsUnseen;
    const auto is_covered = [&](const Stream* stream) {
      return stream->until() < begin_.time ||
             ((knows_stalls || stream->possible_stall() <= elapsed() / kStallsUnseen) &&
              std::ranges::all_of(
                  stream->compute_queues(),
                  [&](const ComputeQueue& queue) {
                    return queue.longest_gap() <= length_ / kCallsPerWindow;
                  }));
    };
    const bool is_cut_off = mean(landing_) == 0 && !testbed_.network().severed().empty();
    return is_cut_off ||
           (meters.longest_gap() <= std::min(length_ / kLumpsPerWindow, duration_ / kLumpsPerRun) &&
            meters.settling_time() <= end_.time - begin_.time &&
            std::ranges::all_of(testbed_.streams(), is_covered));
  }

  bool keep_their_pace() const {
    double paced = 0;
    for (const Stream* const stream : testbed_.streams()) {
      if (stream->target_each() == Rate{} || stream->inputs().reading().cell.has_bursts()) {
        return true;
      }
      paced += stream->until() < begin_.time
                   ? 0
                   : stream->target_each() / Rate::of(stream->message_size(), length_) *
                         static_cast<double>(stream->legs().size());
    }
    // Pacers that all still wait while the rate falls short are filling some buffer.
    const bool falls_behind = sending() < paced * 0.999 && have_all_pacers_waited();
    // A long batch goes out at full speed, and its pause is still to come.
    return !falls_behind && sending() <= paced * (1 + kRateSpread);
  }

  bool have_all_pacers_waited() const {
    return std::ranges::all_of(testbed_.world().gauges(), [&](const Gauge& gauge) {
      return gauge.stage() != Stage::pacer ||
             end_.busy[gauge.track()] > reading_of(begin_.busy, gauge.track());
    });
  }

  bool agree() const {
    return spread(landing_) <= kRateSpread * mean(landing_) &&
           spread(dropping_) <= kRateSpread * sending();
  }

  bool resends() const { return all_.series_of(Tally::resent).back() > 0; }

  bool have_known_mean() const {
    const double allowed = resends() ? kMeanErrorWithLoss : kMeanError;
    return error_of_mean(landing_) <= allowed * mean(landing_) &&
           error_of_mean(dropping_) <= allowed * sending();
  }

  bool have_steady_shares() const {
    double moves = 0;
    double sizes = 0;
    for (std::size_t flow = 0; flow < end_.integrals.size(); ++flow) {
      const Series rates =
          differences(WindowMeans(snapshots_, flow, flow + 1).series_of(Tally::landed));
      moves += shift(rates) * shift(rates);
      sizes += mean(rates) * mean(rates);
    }
    return moves <= kShareSpread * kShareSpread * sizes;
  }

  Series latencies_us() const {
    Series latencies;
    for (std::size_t i = kWarmUpWindows; i < kWindows; ++i) {
      latencies.push_back(to_microseconds(
          snapshots_[i + 1].latencies.to_receiver.mean_since(snapshots_[i].latencies.to_receiver)));
    }
    return latencies;
  }

  /// While a send queue that was filled at the start drains, each message is as old as the run.
  bool is_latency_bounded() const {
    const Duration later =
        end_.latencies.to_receiver.mean_since(snapshots_[kMiddleWindow].latencies.to_receiver);
    return later > Duration{} && later < elapsed() / 4;
  }

  /// A queue that is still filling will pause, mark or drop later.
  bool are_queues_level() const {
    const auto backlog = [&](Tally in, Tally out) {
      return all_.series([&](const Counts& means) { return means[in] - means[out]; });
    };
    const Series at_senders = all_.series([](const Counts& means) {
      return means[Tally::offered] - means[Tally::landed] - means.dropped();
    });
    return is_level(at_senders) && is_level(backlog(Tally::landed, Tally::delivered)) &&
           is_level(backlog(Tally::call_launched, Tally::call_ended)) && is_level(latencies_us()) &&
           (!testbed_.network().is_fabric() || is_level(all_.series([](const Counts& means) {
             return means.packets_on_their_way();
           })));
  }

  bool is_level(const Series& levels) const {
    const double allowed = kDrift * mean(levels) + 0.5;
    const Series steps = differences(levels);
    // A control loop keeps its queues swinging. Those that go both ways are not filling.
    const bool swings = testbed_.meters().settling_time() > Duration{} &&
                        std::ranges::min(steps) < 0 && std::ranges::max(steps) > 0 &&
                        std::abs(shift(levels)) < spread(levels) / 2;
    const double windows_left = ratio(Instant{duration_} - end_.time, length_);
    return swings || (std::abs(shift(levels)) <= allowed &&
                      std::ranges::min(steps) * windows_left <= allowed);
  }

  const Testbed& testbed_;
  const std::vector<Snapshot>& snapshots_;
  const Snapshot& begin_;
  const Snapshot& end_;
  Duration duration_;
  bool is_periodic_;
  Duration length_;
  WindowMeans all_;
  Series landing_;
  Series dropping_;
};

/// After which all bursts and stalls repeat; 0 if there are none, and at most the duration.
Duration cycle_of(const Testbed& testbed, Duration duration) {
  Duration cycle{};
  for (const Stream* const stream : testbed.streams()) {
    const Cell& cell = stream->inputs().reading().cell;
    for (const Duration period : {cell.burst_period, cell.stall_period}) {
      if (period > Duration{}) {
        const Count times =
            std::max<Count>(1, cycle.count() / std::gcd(cycle.count(), period.count()));
        cycle = times > duration / period ? duration : period * times;
      }
    }
  }
  return cycle;
}

/// When the last cable has changed, and the last stream that stops early has.
Instant last_change(const Testbed& testbed, Instant end) {
  Instant last = testbed.world().now();
  const auto consider = [&](Instant time) { last = time < end ? std::max(last, time) : last; };
  for (const Topology::Event& event : testbed.network().topology().events) {
    consider(Instant{event.time});
  }
  for (const Stream* const stream : testbed.streams()) {
    consider(stream->until());
  }
  return last;
}

}  // namespace

RunTotals totals_so_far(const Testbed& testbed) {
  const World& world = testbed.world();
  const Duration time = world.now().time_since_epoch();
  RunTotals run{.duration = time, .simulated = time, .latencies = testbed.meters().latencies()};
  for (const Meter& flow : testbed.meters().flows()) {
    run.flows.push_back(flow.totals());
  }
  for (const Gauge& gauge : world.gauges()) {
    run.loads.push_back(ratio(gauge.total_at(world.now()), std::max(time, Duration{1})));
    run.waits.push_back(static_cast<double>(gauge.waits()));
  }
  return run;
}

RunTotals run_streams(Testbed& testbed, Duration duration) {
  World& world = testbed.world();
  const Instant end{duration};
  const Duration cycle = cycle_of(testbed, duration);
  const bool is_periodic = cycle > Duration{};
  Instant origin = last_change(testbed, end);
  origin += is_periodic ? (end - origin) % cycle : Duration{};
  if (origin > world.now()) {
    world.run_until(origin);
  }
  testbed.meters().forget_gaps();
  std::vector<Snapshot> snapshots{take_snapshot(testbed)};
  for (Duration window = is_periodic ? cycle * ceil_div(kFirstWindow.count(), cycle.count())
                                     : kFirstWindow;
       world.fidelity() == Fidelity::fast && origin + window * Count{kWindows} < end; window *= 2) {
    // Snapshots of each flow's latencies would be too large, so those cover the later half only.
    for (Meter& flow : testbed.meters().flows()) {
      flow.forget_latencies();
    }
    while (snapshots.size() <= kWindows) {
      world.run_until(origin + window * std::ssize(snapshots));
      snapshots.push_back(take_snapshot(testbed));
    }
    const Windows windows(testbed, snapshots, duration, is_periodic);
    if (const std::optional<RunEnding> ending = windows.ending()) {
      return windows.extrapolate(*ending);
    }
    std::erase_if(snapshots, [&](const Snapshot& snapshot) {
      return (snapshot.time - origin) % (window * 2) != Duration{};
    });
  }
  world.run_until(end);
  return totals_so_far(testbed);
}

}  // namespace wiretwin::sim
