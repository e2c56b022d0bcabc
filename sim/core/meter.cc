#include "sim/core/meter.h"

namespace wiretwin::sim {

void Meter::record_latency(Duration time, Count messages) {
  all_.latencies_.add(time, messages);
  if (all_.has_several_) {
    latencies_.add(time, messages);
  }
}

void Meter::record_latencies(Instant born, const Train& train) {
  if (!train.times().empty()) {
    for (const Instant time : train.times()) {
      record_latency(time - born, 1);
    }
    return;
  }
  const Count samples = std::min<Count>(train.size(), 4);
  const Duration step = (train.last() - train.first()) / std::max<Count>(samples - 1, 1);
  for (Count i = 0; i < samples; ++i) {
    record_latency(train.first() + step * i - born, (train.size() + i) / samples);
  }
}

void Meter::count_delivered(Count messages) {
  all_.longest_gap_ = all_.longest_gap();
  all_.last_delivery_ = world_.now();
  add(Tally::delivered, messages);
}

void Meter::expect_settling(Duration time) {
  all_.settling_time_ = std::max(all_.settling_time_, time);
}

void Meter::passes(const Gauge& gauge) {
  if (all_.has_several_) {
    gauges_.push_back(&gauge);
  }
}

Gauge& Meter::add_gauge(Stage stage) {
  Gauge& gauge = world_.add_gauge(stage);
  passes(gauge);
  return gauge;
}

Counts Meter::integrals() const {
  const auto now = static_cast<double>(world_.now().time_since_epoch().count());
  return Counts::from([&](Tally tally) { return totals_[tally] * now - moments_[tally]; });
}

Counts Meters::totals() const {
  Counts sum;
  for (const Meter& flow : flows_) {
    sum += flow.totals();
  }
  return sum;
}

}  // namespace wiretwin::sim
