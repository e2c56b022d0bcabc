#include "sim/simulation.h"

#include <algorithm>
#include <map>

#include "model/wire.h"
#include "sim/devices/testbed.h"
#include "sim/transports/traffic.h"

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
  for (const auto& [point, load] : busiest) {
    result.loads.push_back({point, load});
  }
}

}  // namespace

Simulation simulate(const Setup& setup, Fidelity fidelity, Tracer tracer) {
  const Cell& cell = setup.cell;
  World world(fidelity, static_cast<std::uint64_t>(cell.seed + (setup.rep << 32)),
              std::move(tracer));
  Testbed testbed(world, setup);
  const std::unique_ptr<Traffic> traffic = make_traffic(testbed);
  traffic->start();

  const RunLimits limits{.duration = cell.duration,
                         .paced_rate = static_cast<double>(cell.directions()) *
                                       cell.target.in_gbps() * 1e9 / counted_bytes(cell).bits(),
                         .possible_stall = [&] { return traffic->possible_stall(); }};
  Simulation result{.run = run_world(world, testbed.meter(), limits),
                    .counted = testbed.meter().totals(),
                    .in_flight = traffic->in_flight(),
                    .events = world.events_run()};
  read_loads(testbed, result);
  return result;
}

}  // namespace wiretwin::sim
