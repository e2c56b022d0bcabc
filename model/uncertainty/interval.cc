// Each stage could carry the predicted rate over its load, give or take. The interval's ends are
// the least of the stages' ends, so a stage with little headroom widens the interval downwards.
#include "model/uncertainty/interval.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "model/network/ceilings.h"
#include "model/scenario/variable.h"
#include "model/uncertainty/influence.h"

namespace wiretwin {
namespace {

/// Standard deviations to the 95th percentile.
constexpr double kReach = 1.645;
/// Of the logarithm of an estimate: nine in ten are within a factor of 1.8.
constexpr double kEstimateSigma = 0.35;
/// A numeric setting this many times off counts as much as a different choice.
constexpr double kFarRatio = 4;
constexpr double kWaitingWeight = 3;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

double distance_between(const Value& a, const Value& b) {
  const auto* const x = std::get_if<double>(&a);
  const auto* const y = std::get_if<double>(&b);
  if (x != nullptr && y != nullptr && *x > 0 && *y > 0) {
    return std::abs(std::log(*x / *y)) / std::log(kFarRatio);
  }
  return a == b ? 0 : 1;
}

const FittedCells* fitted_cells_of(const Setup& setup) {
  if (!setup.platform.fitted_cells) {
    return nullptr;
  }
  const auto found = std::ranges::find_if(*setup.platform.fitted_cells, [&](const auto& cells) {
    return cells.software == setup.cell.software && cells.transport == setup.cell.transport;
  });
  return found == setup.platform.fitted_cells->end() ? nullptr : &*found;
}

/// From 0 on a fitted cell, through a half at one unit of distance, to 1 where there are none.
double remoteness(const Setup& setup, const FittedCells* fitted) {
  if (fitted == nullptr) {
    return 1;
  }
  auto squares =
      static_cast<double>(std::ranges::count_if(setup.cell.overrides, [&](const auto& entry) {
        const Provenance* const own = setup.described(entry.first);
        return own == nullptr || own->value != entry.second;
      }));
  for (const auto& [name, values] : fitted->settings) {
    const Value own = variable_named(name).read(setup);
    double nearest = kInfinity;
    for (const Value& value : values) {
      nearest = std::min(nearest, distance_between(own, value));
    }
    squares += nearest * nearest;
  }
  return 1 - 1 / (1 + squares);
}

bool has_ping_pong(const FittedCells& fitted) {
  const auto directions = fitted.settings.find("direction");
  return directions != fitted.settings.end() &&
         std::ranges::count(directions->second, Value{"ping-pong"}) > 0;
}

/// Kernels slow a NIC's writes, by a share that only such cells show.
bool has_unfitted_gpu_work(const Setup& setup) {
  const auto has_workloads = [](const FittedCells& cells) {
    const auto workloads = cells.settings.find("workload");
    return workloads != cells.settings.end() && workloads->second != std::vector<Value>{"none"};
  };
  return setup.cell.has_workload() && setup.cell.workload_device == WorkloadDevice::gpu &&
         (!setup.platform.fitted_cells ||
          std::ranges::none_of(*setup.platform.fitted_cells, has_workloads));
}

class StageUncertainty {
 public:
  StageUncertainty(const Setup& setup, const Row& row)
      : setup_(setup),
        row_(row),
        values_(influences(setup, row)),
        fitted_(fitted_cells_of(setup)),
        remoteness_(remoteness(setup, fitted_)) {}

  /// The standard deviation of the logarithm of what the stage can carry.
  double of(Stage stage) const {
    const ErrorSpec& error = setup_.platform.error;
    if (has_fixed_rate(stage)) {
      return error.link / 100;
    }
    if (stage == Stage::rnr || stage == Stage::retransmit) {
      return error.stalls / 100;
    }
    // PCIe's rate is mostly arithmetic, whoever drives it. Fitted cells show that it carries their
    // rates, but seldom how much more.
    if (is_pcie(stage)) {
      const bool limits = is_pcie(row_.outcome.limit());
      return std::hypot(error.link, (limits ? 1 : remoteness_) * error.polled) / 100;
    }
    double usual = is_socket(setup_.cell.transport) ? error.sockets : error.polled;
    usual = setup_.cell.is_collective() && stage != Stage::nvlink ? error.collectives : usual;
    const double model = (fitted_ != nullptr ? fitted_->error_pct.value_or(usual) : usual) / 100;
    // Near fitted cells, their own error already holds the values' errors.
    return std::hypot(model, remoteness_ * std::hypot(model, of_values(stage)));
  }

  /// The same for the time that a message takes through idle stages.
  double of_latency() const {
    const ErrorSpec& error = setup_.platform.error;
    const double model =
        std::max(error.latency, is_socket(setup_.cell.transport) ? error.sockets : 0) / 100;
    const bool was_fitted = fitted_ != nullptr && has_ping_pong(*fitted_);
    return std::hypot(model, (was_fitted ? remoteness_ : 1) * of_values(Stage::latency));
  }

 private:
  /// The values share the stage's time, in shares that only further runs would tell.
  double of_values(Stage stage) const {
    double squares = 0;
    double count = 0;
    for (const Influence& influence : values_) {
      const auto decided = [&](std::string_view name) { return decides(*influence.value, name); };
      const bool has_effects = !setup_.cell.is_collective() || stage == Stage::latency ||
                               stage == Stage::channel || stage == Stage::proxy;
      if (decided(info_of(stage).name) ||
          (has_effects && std::ranges::any_of(row_.effects, decided))) {
        squares += std::pow(sigma_of(*influence.value), 2);
        ++count;
      }
    }
    return count > 0 ? std::sqrt(squares / count) : 0;
  }

  const Setup& setup_;
  const Row& row_;
  std::vector<Influence> values_;
  const FittedCells* fitted_;
  double remoteness_;
};

/// A collective's time is its busiest stage's, any compute's and the waiting together, so their
/// uncertainties add up.
void set_time_interval(Row& simulated, const Setup& setup) {
  Outcome& outcome = simulated.outcome;
  const double time_us = outcome.time_us.value_or(0);
  const StageUncertainty uncertainty(setup, simulated);
  const auto computes = [](const StageUse& use) { return is_compute(use.stage()); };
  const StageUse busiest = std::ranges::max(simulated.stages, {}, [&](const StageUse& stage) {
    return stage.is_wait || computes(stage) ? 0 : stage.load;
  });
  const auto found = std::ranges::find_if(simulated.stages, computes);
  const StageUse compute = found != simulated.stages.end() ? *found : StageUse{};
  const bool is_timed = setup.cell.workload_time > Duration{};
  // Where the waiting counts for much, so does the library's choice of protocol and channels.
  const double waiting = std::clamp(kWaitingWeight * (1 - busiest.load - compute.load), 0.0, 1.0);
  const Cell& cell = setup.cell;
  const bool has_rails =
      cell.is_collective() && cell.hosts > 1 && (cell.rails > 1 || cell.ranks > cell.hosts);
  const double of_busiest =
      std::max(uncertainty.of(busiest.stage()), has_rails ? setup.platform.error.rails / 100 : 0);
  const double sigma = std::hypot(busiest.load * of_busiest,
                                  is_timed ? 0 : compute.load * uncertainty.of(compute.stage()),
                                  waiting * uncertainty.of(Stage::latency));
  const double least =
      setup.cell.payload.bits() / 1e3 / (ceilings_of(setup).lowest().in_gbps() * kCeilingMargin);
  outcome.time_us_low =
      rounded_figure(std::clamp(least, time_us / std::exp(kReach * sigma), time_us));
  outcome.time_us_high = rounded_figure(time_us * std::exp(kReach * sigma));
}

void set_latency_interval(Outcome& outcome, double sigma) {
  if (const Figure latency_us = outcome.latency_p50_us) {
    outcome.latency_p50_us_low = rounded_figure(*latency_us / std::exp(kReach * sigma));
    outcome.latency_p50_us_high = rounded_figure(*latency_us * std::exp(kReach * sigma));
  }
}

/// A message's time is the busiest stage's and the rest together, and the rate follows from it.
void set_ping_pong_intervals(Row& simulated, const Setup& setup) {
  const StageUncertainty uncertainty(setup, simulated);
  const StageUse busiest = std::ranges::max(simulated.stages, {}, [](const StageUse& stage) {
    return is_hardware(stage.stage()) ? stage.load : 0;
  });
  const double share = std::min(1.0, busiest.load * static_cast<double>(setup.cell.directions()));
  const double sigma =
      share * uncertainty.of(busiest.stage()) + (1 - share) * uncertainty.of_latency();
  Outcome& outcome = simulated.outcome;
  set_latency_interval(outcome, sigma);
  const double gbps = outcome.gbps.value_or(0);
  const double factor =
      std::exp(kReach * (outcome.limit() == Stage::pacer ? uncertainty.of(Stage::pacer) : sigma));
  const double most = ceilings_of(setup).lowest().in_gbps() * kCeilingMargin;
  outcome.gbps_low = rounded_figure(gbps / factor);
  outcome.gbps_high = rounded_figure(std::max(gbps, std::min(gbps * factor, most)));
}

}  // namespace

double sigma_of(const Provenance& value) {
  if (value.uncertainty_pct) {
    return *value.uncertainty_pct / 100;
  }
  return value.origin == Origin::spec ? 0 : kEstimateSigma;
}

bool is_among_fitted_cells(const Setup& setup) {
  return remoteness(setup, fitted_cells_of(setup)) == 0;
}

void set_interval(Row& simulated, const Setup& setup) {
  Outcome& outcome = simulated.outcome;
  if (outcome.time_us) {
    set_time_interval(simulated, setup);
  }
  if (!outcome.gbps) {
    return;
  }
  if (setup.cell.is_ping_pong() && !setup.cell.is_collective() && !simulated.stages.empty()) {
    set_ping_pong_intervals(simulated, setup);
    return;
  }
  const double gbps = *outcome.gbps;
  const StageUncertainty uncertainty(setup, simulated);
  double low = gbps;
  if (has_unfitted_gpu_work(setup) && outcome.limit() != Stage::pacer) {
    low /= std::exp(kReach * setup.platform.error.compute / 100);
  }
  double high = ceilings_of(setup).lowest().in_gbps() * kCeilingMargin;
  // Stages before the limit also carry what is lost there.
  double carried = outcome.tx_gbps.value_or(gbps);
  for (const StageUse& stage : simulated.stages) {
    const bool limits = stage.name == outcome.bottleneck;
    carried = limits ? gbps : carried;
    if (limits || (!stage.is_wait && stage.load > 0)) {
      const double capacity = limits ? gbps : carried / stage.load;
      const double factor = std::exp(kReach * uncertainty.of(stage.stage()));
      low = std::min(low, capacity / factor);
      high = std::min(high, capacity * factor);
    }
  }
  outcome.gbps_low = rounded_figure(low);
  outcome.gbps_high = rounded_figure(std::max(high, gbps));
  // A stream's latency is mostly queueing. No fit has seen that, and it grows as the rate falls.
  set_latency_interval(outcome,
                       std::hypot(kEstimateSigma, low > 0 ? std::log(gbps / low) / kReach : 0));
}

}  // namespace wiretwin
