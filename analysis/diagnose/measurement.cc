#include "analysis/diagnose/measurement.h"

#include <algorithm>
#include <cmath>

#include "analysis/print_outs.h"
#include "model/network/ceilings.h"
#include "model/network/wire.h"

namespace wiretwin::diagnosing {

bool Measurement::disagrees() const {
  return is_off && std::abs(gap(measured.speed, predicted.speed)) > noise_reach;
}

double Measurement::best_speed() const {
  return std::max(measured.speed, in_place_rate(row).value_or(0));
}

std::optional<Remedy> find_remedy(const Measurement& measurement, bool only_faults,
                                  SimulationCache& trials) {
  const bool is_spark = is_from_spark(measurement.setup, measurement.row);
  for (const Fault& remedy : fault_book().remedies) {
    const bool meets_limit =
        remedy.limited_by.empty() ||
        std::ranges::count(remedy.limited_by, measurement.predicted.bottleneck) > 0;
    if (!meets_limit || (only_faults && !remedy.is_fault) || (remedy.only_on_spark && !is_spark)) {
      continue;
    }
    for (const Changes& changes : remedy.variants(measurement.setup)) {
      const std::optional<Symptoms> cured =
          trials.run(measurement.setup, changes, measurement.measured.basis);
      if (cured && cured->speed > (1 + remedy.gain) * std::max(measurement.measured.speed,
                                                               measurement.predicted.speed)) {
        return Remedy{&remedy, changes, *cured};
      }
    }
  }
  return std::nullopt;
}

std::optional<Rate> link_filled(const Setup& setup, double gbps, double shortfall) {
  for (const double link : {1, 10, 25, 40, 50, 100, 200, 400, 800}) {
    const double share =
        gbps / carried_by(Rate::gbps(link), setup.cell, setup.platform.nic.layer).in_gbps();
    if (share >= 1 - shortfall && share <= kCeilingMargin) {
      return Rate::gbps(link);
    }
  }
  return std::nullopt;
}

}  // namespace wiretwin::diagnosing
