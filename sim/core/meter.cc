#include "sim/core/meter.h"

namespace wiretwin::sim {

void Meter::record_latencies(Instant born, const Train& train) {
  if (!train.times().empty()) {
    for (const Instant time : train.times()) {
      latencies_.add(time - born, 1);
    }
    return;
  }
  // The packets between the first and the last are taken to be evenly spread.
  const Count samples = std::min<Count>(train.size(), 4);
  const Duration step = (train.last() - train.first()) / std::max<Count>(samples - 1, 1);
  for (Count i = 0; i < samples; ++i) {
    latencies_.add(train.first() + step * i - born, (train.size() + i) / samples);
  }
}

PerTally<double> Meter::integrals() const {
  const auto now = static_cast<double>(clock_.now().time_since_epoch().count());
  return PerTally<double>::from(
      [&](Tally tally) { return totals_[tally] * now - moments_[tally]; });
}

}  // namespace wiretwin::sim
