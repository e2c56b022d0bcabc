#include "sim/core/meter.h"

namespace wiretwin::sim {

void Meter::record_latency(Duration time, Count messages) {
  all_.latencies_.to_receiver.add(time, messages);
  if (all_.has_several_) {
    latencies_.to_receiver.add(time, messages);
  }
}

void Meter::record_result(Instant born, bool is_first) {
  all_.latencies_.to_result.add(world_.now() - born, is_first ? 1 : 0);
  if (all_.has_several_) {
    latencies_.to_result.add(world_.now() - born, 1);
  }
}

void Meter::note_ring(Count in_use) {
  for (Count* const peak : {&peak_ring_, &all_.peak_ring_, &all_.recent_ring_}) {
    *peak = std::max(*peak, in_use);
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
    gauges_.push_back({&gauge, gauge.total_at(world_.now())});
  }
}

void Meter::read_gauges() {
  for (Passed& passed : gauges_) {
    passed.after = passed.gauge->total_at(world_.now());
  }
}

Gauge& Meter::add_gauge(Stage stage) {
  if (const auto spare = std::ranges::find(spare_gauges_, stage, &Gauge::stage);
      spare != spare_gauges_.end()) {
    own_gauges_.push_back(*spare);
    spare_gauges_.erase(spare);
  } else {
    own_gauges_.push_back(&world_.add_gauge(stage));
  }
  passes(*own_gauges_.back());
  return *own_gauges_.back();
}

void Meter::end_waits() {
  for (Gauge* const gauge : own_gauges_) {
    gauge->set_waiting(false, world_.now());
  }
}

void Meter::restart() {
  end_waits();
  spare_gauges_.insert(spare_gauges_.end(), own_gauges_.begin(), own_gauges_.end());
  own_gauges_.clear();
  gauges_.clear();
  forget_latencies();
  peak_ring_ = 0;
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
