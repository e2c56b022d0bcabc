#include "sim/timeline.h"

#include <algorithm>
#include <map>
#include <utility>

#include "model/network/wire.h"
#include "sim/collectives/collective.h"
#include "sim/simulation.h"

namespace wiretwin::sim {
namespace {

constexpr Duration kFinestStep = std::chrono::microseconds(1);
/// Spans that touch make one slice, so a bound on the slices alone would not bound the time.
constexpr Count kSpansPerSlice = 20;

TrackGroup group_of(Point point) {
  switch (point) {
    case Point::pcie_tx:
    case Point::nic:
    case Point::nic_duplex:
    case Point::pcie_rx:
      return TrackGroup::nic;
    case Point::wire:
    case Point::switch_port:
    case Point::nvlink:
      return TrackGroup::wire;
    case Point::channel:
    case Point::gpu_copy:
    case Point::gpu:
      return TrackGroup::gpu;
    default:
      return TrackGroup::cores;
  }
}

class SliceRecorder {
 public:
  explicit SliceRecorder(Count limit) : slices_left_(limit), spans_left_(limit * kSpansPerSlice) {}

  bool is_full() const { return slices_left_ == 0 || spans_left_ == 0; }

  void hear(Point point, std::size_t track, Span span) {
    if (is_wait(point) || span.end == span.begin || is_full()) {
      return;
    }
    --spans_left_;
    const Slice slice{span.begin.time_since_epoch(), span.end.time_since_epoch()};
    std::vector<Slice>& slices = slices_[{point, track}];
    // Each kernel keeps a slice of its own.
    if (!is_compute(point) && !slices.empty() && slices.back().end == slice.begin) {
      slices.back().end = slice.end;
    } else {
      slices.push_back(slice);
      --slices_left_;
    }
  }

  /// Work is booked ahead, so some of it lies beyond the `end`.
  std::vector<Track> take_tracks(Duration end) {
    std::vector<Track> tracks;
    for (auto& [gauge, slices] : slices_) {
      std::erase_if(slices, [&](const Slice& slice) { return slice.begin >= end; });
      if (!slices.empty()) {
        slices.back().end = std::min(slices.back().end, end);
        tracks.push_back(
            {group_of(gauge.first), std::string(name_of(gauge.first)), std::move(slices)});
      }
    }
    return tracks;
  }

 private:
  Count slices_left_;
  Count spans_left_;
  std::map<std::pair<Point, std::size_t>, std::vector<Slice>> slices_;
};

struct TimelineSample {
  Duration time{};
  PerTally<double> totals;
};

Level level_between(const TimelineSample& before, const TimelineSample& after, Bytes message) {
  const PerTally<double>& totals = after.totals;
  const auto rate = [&](Tally tally) {
    return Rate::of(message, after.time - before.time) * (totals[tally] - before.totals[tally]);
  };
  return {.time = after.time,
          .sent = rate(Tally::offered),
          .arrived = rate(Tally::delivered),
          .queued = totals[Tally::offered] - totals[Tally::delivered] - totals.dropped(),
          .calls = totals[Tally::call_launched] - totals[Tally::call_ended]};
}

}  // namespace

Timeline record_timeline(const Setup& setup, Fidelity fidelity) {
  SliceRecorder recorder(setup.trace_slices);
  const Tracer tracer = [&](Point point, std::size_t track, Span span) {
    recorder.hear(point, track, span);
  };
  if (setup.cell.is_collective()) {
    simulate_collective(setup, fidelity, tracer);
    return {.tracks = recorder.take_tracks(Duration::max())};
  }
  Experiment experiment(setup, fidelity, tracer);

  // Nobody knows how long the slices will last, so the step doubles whenever the levels run out.
  std::vector<TimelineSample> samples(1);
  Duration step = kFinestStep;
  Duration end{};
  while (end < setup.cell.duration) {
    const Duration next = std::min(samples.back().time + step, setup.cell.duration);
    experiment.world.run_until(Instant{next});
    if (recorder.is_full()) {
      break;
    }
    end = next;
    samples.push_back({next, experiment.testbed.meter().totals()});
    if (std::ssize(samples) - 1 > levels_for(setup.trace_slices)) {
      step *= 2;
      std::erase_if(samples,
                    [&](const TimelineSample& sample) { return sample.time % step > Duration{}; });
    }
  }

  Timeline timeline{.tracks = recorder.take_tracks(std::max(end, kFinestStep))};
  for (std::size_t i = 1; i < samples.size(); ++i) {
    timeline.levels.push_back(level_between(samples[i - 1], samples[i], counted_bytes(setup.cell)));
  }
  return timeline;
}

}  // namespace wiretwin::sim
