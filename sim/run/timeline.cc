#include "sim/run/timeline.h"

#include <algorithm>
#include <map>
#include <utility>

namespace wiretwin::sim {
namespace {

constexpr Duration kFinestStep = std::chrono::microseconds(1);
/// Spans that touch make one slice, so a bound on the slices alone would not bound the time.
constexpr Count kSpansPerSlice = 20;
/// The switch ports whose queues a timeline shows.
constexpr std::size_t kMostQueues = 16;

class SliceRecorder {
 public:
  explicit SliceRecorder(Count limit) : slices_left_(limit), spans_left_(limit * kSpansPerSlice) {}

  bool is_full() const { return slices_left_ == 0 || spans_left_ == 0; }

  void hear(const Gauge& gauge, Span span) {
    if (!is_full() && (!is_wait(gauge.stage()) || gauge.stage() == Stage::pause)) {
      --spans_left_;
      slices_left_ -= add(gauge, span) ? 1 : 0;
    }
  }

  /// Work is booked ahead, so some of it lies beyond the `end`.
  std::vector<Track> take_tracks(const Network& network, Duration end) {
    std::map<std::size_t, std::string> ports;
    for (const auto& [link, port] : network.ports()) {
      if (network.is_fabric()) {
        ports[port.busy_gauge().track()] = ports[port.pause_gauge().track()] =
            network.name_of_link(link);
      }
      if (const std::optional<Instant> since = port.pause_gauge().waiting_since()) {
        add(port.pause_gauge(), {*since, Instant{end}});
      }
    }
    std::vector<Track> tracks;
    for (auto& [key, track] : tracks_) {
      std::erase_if(track.slices, [&](const Slice& slice) { return slice.begin >= end; });
      if (!track.slices.empty()) {
        track.slices.back().end = std::min(track.slices.back().end, end);
        track.port = ports[key.second];
        tracks.push_back(std::move(track));
      }
    }
    return tracks;
  }

 private:
  /// Returns whether that made a new slice.
  bool add(const Gauge& gauge, Span span) {
    const Slice slice{span.begin.time_since_epoch(), span.end.time_since_epoch()};
    if (slice.end <= slice.begin) {
      return false;
    }
    Track& track = tracks_[{gauge.stage(), gauge.track()}];
    if (track.slices.empty()) {
      track = {.group = gauge.info().place, .name = std::string(gauge.info().name)};
    } else if (Slice& last = track.slices.back();
               slice.begin < last.end || (slice.begin == last.end && !is_compute(gauge.stage()))) {
      // Each kernel keeps a slice of its own.
      last.end = std::max(last.end, slice.end);
      return false;
    }
    track.slices.push_back(slice);
    return true;
  }

  Count slices_left_;
  Count spans_left_;
  std::map<std::pair<Stage, std::size_t>, Track> tracks_;
};

struct TimelineSample {
  Duration time{};
  Counts totals;
  double bits_sent = 0;
  double bits_arrived = 0;
  Count ring = 0;                ///< Its peak since the sample before.
  std::map<Count, Bytes> peaks;  ///< Of the links that had a queue since the sample before.
};

TimelineSample sample_of(Testbed& testbed) {
  TimelineSample sample{.time = testbed.world().now().time_since_epoch(),
                        .ring = testbed.meters().take_ring_peak()};
  for (std::size_t flow = 0; flow < testbed.flows().size(); ++flow) {
    const Counts& own = testbed.meters().flows()[flow].totals();
    const double bits = testbed.flows()[flow].message.bits();
    sample.totals += own;
    sample.bits_sent += own[Tally::offered] * bits + 8 * own[Tally::byte_offered];
    sample.bits_arrived += own[Tally::delivered] * bits + 8 * own[Tally::byte_delivered];
  }
  for (auto& [link, port] : testbed.network().ports()) {
    if (const Bytes peak = port.take_peak(); peak > Bytes{}) {
      sample.peaks[link] = peak;
    }
  }
  return sample;
}

/// Keeps every other sample.
void thin_out(std::vector<TimelineSample>& samples, Duration step) {
  const auto is_between = [&](const TimelineSample& sample) {
    return sample.time % step > Duration{};
  };
  for (std::size_t i = 0; i + 1 < samples.size(); ++i) {
    samples[i + 1].ring =
        std::max(samples[i + 1].ring, is_between(samples[i]) ? samples[i].ring : 0);
    for (const auto& [link, peak] : is_between(samples[i]) ? samples[i].peaks : samples[0].peaks) {
      samples[i + 1].peaks[link] = std::max(samples[i + 1].peaks[link], peak);
    }
  }
  std::erase_if(samples, is_between);
}

Level level_between(const TimelineSample& before, const TimelineSample& after) {
  const Counts& totals = after.totals;
  const double scale = 1e-9 / to_seconds(after.time - before.time);
  return {.time = after.time,
          .sent = Rate::gbps((after.bits_sent - before.bits_sent) * scale),
          .arrived = Rate::gbps((after.bits_arrived - before.bits_arrived) * scale),
          .queued = totals[Tally::offered] - totals[Tally::delivered] - totals.dropped(),
          .calls = totals[Tally::call_launched] - totals[Tally::call_ended],
          .ring = static_cast<double>(after.ring)};
}

/// Of the ports whose queues grew longest.
std::vector<QueueTrace> queues_of(const Network& network, std::vector<TimelineSample>& samples) {
  std::map<Count, Bytes> longest;
  for (const TimelineSample& sample : samples) {
    for (const auto& [link, peak] : sample.peaks) {
      longest[link] = std::max(longest[link], peak);
    }
  }
  std::vector<std::pair<Count, Bytes>> links(longest.begin(), longest.end());
  std::ranges::stable_sort(links, std::greater{}, &std::pair<Count, Bytes>::second);
  links.resize(std::min(links.size(), kMostQueues));
  std::vector<QueueTrace> queues;
  for (const auto& [link, peak] : links) {
    QueueTrace& queue = queues.emplace_back(QueueTrace{network.name_of_link(link)});
    for (std::size_t i = 1; i < samples.size(); ++i) {
      queue.peaks.push_back(samples[i].peaks[link]);
    }
  }
  return queues;
}

}  // namespace

Timeline record_timeline(Count slices, Duration duration,
                         const std::function<std::unique_ptr<Testbed>(Tracer)>& build) {
  SliceRecorder recorder(slices);
  const std::unique_ptr<Testbed> testbed =
      build([&](const Gauge& gauge, Span span) { recorder.hear(gauge, span); });
  World& world = testbed->world();

  // Nobody knows how long the slices will last, so the step doubles whenever the levels run out.
  std::vector<TimelineSample> samples(1);
  Duration step = kFinestStep;
  Duration end{};
  while (end < duration && !world.has_stopped() && world.has_events()) {
    world.run_until(Instant{std::min(samples.back().time + step, duration)});
    if (recorder.is_full() || world.now().time_since_epoch() == samples.back().time) {
      break;
    }
    samples.push_back(sample_of(*testbed));
    end = samples.back().time;
    if (std::ssize(samples) - 1 > levels_for(slices)) {
      step *= 2;
      thin_out(samples, step);
    }
  }

  Timeline timeline{.tracks = recorder.take_tracks(testbed->network(), std::max(end, kFinestStep)),
                    .queues = queues_of(testbed->network(), samples)};
  for (std::size_t i = 1; i < samples.size(); ++i) {
    timeline.levels.push_back(level_between(samples[i - 1], samples[i]));
  }
  return timeline;
}

}  // namespace wiretwin::sim
