#include "sim/simulation.h"

#include <algorithm>
#include <map>

#include "model/network/wire.h"

namespace wiretwin::sim {
namespace {

std::unique_ptr<Traffic> make_traffic(Testbed& testbed) {
  switch (testbed.setup().cell.transport) {
    case Transport::dpdk:
      return make_dpdk_traffic(testbed);
    case Transport::roce:
      return make_roce_traffic(testbed);
    case Transport::tcp:
      return make_tcp_traffic(testbed);
    case Transport::udp:
      break;
  }
  return make_udp_traffic(testbed);
}

/// Threads that take turns on a core are limited together; the busiest answers for them.
void pool_shared_cores(const Cpu& cpu, std::vector<double>& loads) {
  std::map<const Core*, std::vector<std::size_t>> tracks_on;
  for (const Thread& thread : cpu.threads()) {
    if (!thread.core().has_spinner) {
      tracks_on[&thread.core()].push_back(thread.gauge().track());
    }
  }
  for (const auto& [core, tracks] : tracks_on) {
    double total = 0;
    for (const std::size_t track : tracks) {
      total += loads[track];
    }
    loads[std::ranges::max(tracks, {}, [&](std::size_t track) { return loads[track]; })] = total;
  }
}

/// The time that the path spends on refused messages is lost to the stall, and limits nothing.
void charge_refusals_to_rnr(const PerTally<double>& totals, std::map<Point, double>& loads) {
  if (totals[Tally::refused] == 0) {
    return;
  }
  const double wasted = totals[Tally::refused] / (totals[Tally::refused] + totals[Tally::landed]);
  double lost = 0;
  for (const Point point : {Point::pcie_tx, Point::nic, Point::wire, Point::pcie_rx}) {
    lost = std::max(lost, loads[point] * wasted);
    loads[point] *= 1 - wasted;
  }
  loads[Point::rnr] = std::min(loads[Point::rnr] + lost, 1.0);
}

void read_workload(Testbed& testbed, Simulation& result) {
  const Setup& setup = testbed.setup();
  for (const ComputeQueue& queue : testbed.compute_queues()) {
    result.call_time += queue.call_time() / std::ssize(testbed.compute_queues());
  }
  if (is_socket(setup.cell.transport)) {
    result.effects.emplace_back("staging");
  }
  if (compute_path(setup) == ComputePath::in_place) {
    result.effects.emplace_back("shared_memory");
  }
}

void read_loads(const Testbed& testbed, Simulation& result) {
  std::vector<double> loads = result.run.loads;
  for (double& load : loads) {
    load = std::clamp(load, 0.0, 1.0);
  }
  for (const Cpu& cpu : testbed.cpus()) {
    for (const Thread& thread : cpu.threads()) {
      (thread.gauge().point() < Point::wire ? result.tx_cores : result.rx_cores) +=
          thread.cpu_use(loads[thread.gauge().track()]);
    }
    pool_shared_cores(cpu, loads);
  }
  if (std::ranges::any_of(testbed.cpus(), &Cpu::has_pinned_slow_core)) {
    result.effects.emplace_back("slow_core");
  }
  if (std::ranges::any_of(testbed.cpus(), &Cpu::has_crossed_clusters)) {
    result.effects.emplace_back("cluster_crossing");
  }
  std::map<Point, double> busiest;
  for (const Gauge& gauge : testbed.world().gauges()) {
    busiest[gauge.point()] = std::clamp(loads[gauge.track()], busiest[gauge.point()], 1.0);
  }
  charge_refusals_to_rnr(result.run.totals, busiest);
  for (const auto& [point, load] : busiest) {
    result.loads.push_back({point, load});
  }
}

}  // namespace

Experiment::Experiment(const Setup& setup, Fidelity fidelity, Tracer tracer)
    : world(fidelity, static_cast<std::uint64_t>(setup.cell.seed + (setup.rep << 32)),
            std::move(tracer)),
      testbed(world, setup),
      traffic(make_traffic(testbed)) {
  for (ComputeQueue& queue : testbed.compute_queues()) {
    queue.place_thread();
  }
  traffic->start();
}

double Simulation::load_of(Point point) const {
  const auto found = std::ranges::find(loads, point, &StageLoad::point);
  return found == loads.end() ? 0 : found->load;
}

Simulation simulate(const Setup& setup, Fidelity fidelity, Tracer tracer) {
  const Cell& cell = setup.cell;
  Experiment experiment(setup, fidelity, std::move(tracer));
  Testbed& testbed = experiment.testbed;
  const Traffic& traffic = *experiment.traffic;

  const auto compute_gap = [&] {
    Duration gap{};
    for (const ComputeQueue& queue : testbed.compute_queues()) {
      gap = std::max(gap, queue.longest_gap());
    }
    return gap;
  };
  const RunLimits limits{.duration = cell.duration,
                         .paced_rate = static_cast<double>(cell.directions()) *
                                       cell.target.in_gbps() * 1e9 / counted_bytes(cell).bits(),
                         .possible_stall = [&] { return traffic.possible_stall(); },
                         .compute_gap = compute_gap};
  Simulation result{.run = run_world(experiment.world, testbed.meter(), limits),
                    .counted = testbed.meter().totals(),
                    .in_flight = traffic.in_flight(),
                    .events = experiment.world.events_run()};
  result.pushes_back = cell.transport == Transport::tcp ||
                       (cell.transport == Transport::roce && cell.roce_op == RoceOp::read) ||
                       result.run.totals[Tally::rnr_stall] > 0;
  read_loads(testbed, result);
  if (cell.has_workload()) {
    read_workload(testbed, result);
  }
  return result;
}

}  // namespace wiretwin::sim
