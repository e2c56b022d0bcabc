#include "sim/run/loads.h"

#include <algorithm>
#include <map>

#include "sim/run/bottleneck.h"

namespace wiretwin::sim {
namespace {

/// Below this, a ring overflows because it is short and not because its reader is slow.
constexpr double kBusyReceiver = 0.5;

/// Threads that take turns on a core are limited together; the busiest answers for them.
void pool_shared_cores(const Cpu& cpu, std::vector<double>& loads) {
  std::map<const Core*, std::vector<std::size_t>> tracks_on;
  for (const Thread& thread : cpu.threads()) {
    if (!thread.core().has_spinner()) {
      tracks_on[&thread.core()].push_back(thread.gauge().track());
    }
  }
  for (const auto& [core, tracks] : tracks_on) {
    double total = 0;
    for (const std::size_t track : tracks) {
      total += loads[track];
    }
    loads[std::ranges::max(tracks, {}, [&](std::size_t track) { return loads[track]; })] =
        std::min(total, 1.0);
  }
}

/// The time that the path spends on messages in vain limits nothing; it is lost to the `wait`.
void charge_waste(Loads& loads, Tally waste, Stage wait) {
  if (loads.totals[waste] == 0) {
    return;
  }
  const double wasted = loads.totals[waste] / (loads.totals[waste] + loads.totals[Tally::landed]);
  // A packet out of order holds the receiving rail up only for its time on the cable.
  const double most_at_rail = waste == Tally::discarded ? loads.of(Stage::wire) : 1;
  double lost = 0;
  for (StageLoad& each : loads.stages) {
    if (is_hardware(each.stage) && each.stage != Stage::nvlink) {
      const double in_vain =
          wasted * std::min(each.load, each.stage == Stage::pcie_rx ? most_at_rail : 1);
      lost = std::max(lost, in_vain);
      each.load -= in_vain;
    }
  }
  loads.raise(wait, std::min(loads.of(wait) + lost, 1.0));
}

Loads with_losses(Loads loads) {
  charge_waste(loads, Tally::refused, Stage::rnr);
  charge_waste(loads, Tally::discarded, Stage::retransmit);
  if (const double dropped = loads.totals[Tally::dropped_at_ring];
      dropped > 0 && busiest_from(loads, Stage::rx_softirq).load < kBusyReceiver) {
    loads.raise(Stage::rx_depth, dropped / (dropped + loads.totals[Tally::landed]));
  }
  return loads;
}

}  // namespace

double Loads::of(Stage stage) const {
  const auto found = std::ranges::find(stages, stage, &StageLoad::stage);
  return found == stages.end() ? 0 : found->load;
}

void Loads::raise(const StageLoad& load) {
  auto place = std::ranges::lower_bound(stages, load.stage, {}, &StageLoad::stage);
  for (; place != stages.end() && place->stage == load.stage; ++place) {
    if (place->info->name == load.info->name) {
      place->load = std::max(place->load, load.load);
      return;
    }
  }
  stages.insert(place, load);
}

Loads loads_during(const Meter& meter, const Counts& counts, Span life) {
  Loads loads{.totals = counts, .pushes_back = counts.dropped() == 0};
  for (const auto& [gauge, before, after] : meter.gauges()) {
    const double load =
        ratio(gauge->total_at(life.end) - before, std::max(life.end - life.begin, Duration{1}));
    if (load > 0 || !is_wait(gauge->stage())) {
      loads.raise({gauge->stage(), &gauge->info(), std::clamp(load, 0.0, 1.0)});
    }
  }
  loads = with_losses(loads);
  loads.raise(Stage::latency, 1 - busiest_from(loads, Stage::tx_worker).load);
  return loads;
}

LoadReader::LoadReader(const Testbed& testbed, const RunTotals& run)
    : testbed_(testbed), run_(run), loads_(run.loads), cores_(run.loads.size()) {
  for (double& load : loads_) {
    load = std::clamp(load, 0.0, 1.0);
  }
  // A NIC's pauses are its rail's doing, and that has a gauge of its own.
  for (const auto& [link, port] : testbed.network().ports()) {
    loads_[port.pause_gauge().track()] *= port.leads_to_switch() ? 1 : 0;
  }
  for (const Host& host : testbed.hosts()) {
    for (const Thread& thread : host.cpu().threads()) {
      cores_[thread.gauge().track()] = thread.cpu_use(loads_[thread.gauge().track()]);
    }
    pool_shared_cores(host.cpu(), loads_);
  }
}

void LoadReader::add(Loads& loads, const Gauge& gauge, double scale) const {
  const Stage stage = gauge.stage();
  const auto scaled_use = [&](double use) { return std::min(use * scale, std::max(use, 1.0)); };
  const double cores = cores_[gauge.track()];
  // A thread that spins takes its whole core, whatever its load.
  (stage < Stage::wire ? loads.tx_cores : loads.rx_cores) += cores < 1 ? scaled_use(cores) : cores;
  if (const double load = scaled_use(loads_[gauge.track()]); load > 0 || stage != Stage::pause) {
    loads.raise({stage, &gauge.info(), load});
  }
}

Loads LoadReader::of_run() const {
  Loads loads;
  for (std::size_t flow = 0; flow < run_.flows.size(); ++flow) {
    loads.totals += run_.flows[flow];
    const Traffic* const traffic = testbed_.flows()[flow].traffic;
    loads.pushes_back = loads.pushes_back || traffic == nullptr || traffic->pushes_back();
  }
  for (const Gauge& gauge : testbed_.world().gauges()) {
    add(loads, gauge);
  }
  return with_losses(loads);
}

std::vector<const Gauge*> LoadReader::gauges_of(std::size_t flow) const {
  std::vector<const Gauge*> gauges;
  for (const Meter::Passed& passed : testbed_.meters().flows()[flow].gauges()) {
    gauges.push_back(passed.gauge);
  }
  if (!testbed_.meters().has_several()) {
    for (const Gauge& gauge : testbed_.world().gauges()) {
      gauges.push_back(&gauge);
    }
  }
  std::ranges::sort(gauges, {}, &Gauge::track);
  gauges.erase(std::ranges::unique(gauges).begin(), gauges.end());
  return gauges;
}

double LoadReader::scale_to_life(std::size_t flow, const Gauge& gauge) const {
  const Duration life = testbed_.flows()[flow].life;
  const Duration whole = scaled(run_.duration, run_.loads[gauge.track()]);
  if (life <= Duration{} || life >= run_.duration || whole <= Duration{}) {
    return 1;
  }
  const std::vector<Meter::Passed>& gauges = testbed_.meters().flows()[flow].gauges();
  const auto passed = std::ranges::find(gauges, &gauge, &Meter::Passed::gauge);
  return passed == gauges.end()
             ? 1
             : std::max(0.0, ratio(passed->after.value_or(whole) - passed->before, life)) /
                   run_.loads[gauge.track()];
}

Loads LoadReader::of_flow(std::size_t flow) const {
  const Traffic* const traffic = testbed_.flows()[flow].traffic;
  Loads loads{.totals = run_.flows[flow],
              .pushes_back = traffic == nullptr || traffic->pushes_back()};
  for (const Gauge* const gauge : gauges_of(flow)) {
    add(loads, *gauge, scale_to_life(flow, *gauge));
  }
  return with_losses(loads);
}

}  // namespace wiretwin::sim
