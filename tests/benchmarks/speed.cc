// The simulator's speed, memory and answers, beside ns-3 in the same run. Exits 1 if a target is
// missed.
//
//   ./bazelw run //tests/benchmarks:speed [-- PART]
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <functional>
#include <limits>
#include <stdexcept>
#include <tuple>

#include "analysis/least.h"
#include "model/base/text.h"
#include "model/traffic/traffic_plan.h"
#include "sim/simulator.h"
#include "tests/benchmarks/ns3_peer.h"
#include "tests/support/cells.h"

namespace wiretwin::benchmark {
namespace {

using sim::Fidelity;
using testing::Cells;

constexpr Count kPeerPackets = 200'000;
constexpr int kRounds = 5;

/// The least CPU time of several rounds, which is the one least disturbed.
class BestTime {
 public:
  void time(const std::function<void()>& work) {
    const std::clock_t start = std::clock();
    work();
    seconds_ = std::min(seconds_, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  double seconds() const { return seconds_; }

 private:
  double seconds_ = std::numeric_limits<double>::infinity();
};

struct Cost {
  double seconds = 0;
  double megabytes = 0;
};

/// In a process of its own, since a peak never falls.
Cost cost_of(const std::string& settings, Fidelity fidelity) {
  const pid_t child = fork();
  if (child == 0) {
    const Outcome outcome = Cells().predict(settings, fidelity);
    _exit(outcome.gbps > 0 || outcome.time_us > 0 ? 0 : 1);
  }
  int status = 1;
  rusage usage{};
  if (wait4(child, &status, 0, &usage) < 0 || status != 0) {
    throw std::runtime_error("the cell failed: " + settings);
  }
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  };
  return {seconds(usage.ru_utime) + seconds(usage.ru_stime),
          static_cast<double>(usage.ru_maxrss) * 1024 / 1e6};
}

double peak_megabytes(const std::string& settings, Fidelity fidelity) {
  return cost_of(settings, fidelity).megabytes;
}

class Report {
 public:
  void add(std::string_view what, const std::string& figure, std::string_view target, bool is_met) {
    fmt::print("{:<44} {:<42} {:<22} {}\n", what, figure, target, is_met ? "met" : "MISSED");
    std::fflush(stdout);
    all_met_ &= is_met;
  }
  bool all_met() const { return all_met_; }

 private:
  bool all_met_ = true;
};

void report_rates(Report& report, std::string_view what, double rate, double peer_rate,
                  double least, double goal) {
  report.add(what,
             fmt::format("{:.0f} x ns-3 ({:.1f} M; ns-3 {:.3f} M)", rate / peer_rate, rate / 1e6,
                         peer_rate / 1e6),
             fmt::format("{} x; the goal is {}", least, goal), rate >= least * peer_rate);
}

void measure_memory(Report& report) {
  const std::string dpdk = "software=daqiri payload_bytes=1024 batch=256 link_gbps=100 duration_s=";
  const double brief = peak_megabytes(dpdk + "3", Fidelity::exact);
  const double lengthy = peak_megabytes(dpdk + "30", Fidelity::exact);
  report.add("Memory, --exact, 3 s and 30 s", fmt::format("{:.1f} and {:.1f} MB", brief, lengthy),
             "under 100 MB", std::max(brief, lengthy) < 100);
  const double day =
      peak_megabytes("software=daqiri transport=tcp pairs=4 duration_s=86400", Fidelity::fast);
  report.add("Memory, four TCP pairs for a day", fmt::format("{:.1f} MB", day), "under 100 MB",
             day < 100);
}

void measure_speed(Report& report) {
  Cells cells;
  const sim::Simulator simulator;
  const Plan daqiri = cells.measured("spark-2026-07.csv");
  Plan tenfold;
  for (int i = 0; i < 10; ++i) {
    std::ranges::copy(daqiri.rows, std::back_inserter(tenfold.rows));
    std::ranges::copy(daqiri.setups, std::back_inserter(tenfold.setups));
  }

  BestTime peer;
  BestTime exact;
  BestTime campaign;
  BestTime campaigns;
  double peer_packets = 0;
  double exact_packets = 0;
  for (int round = 0; round < kRounds; ++round) {
    peer.time([&] { peer_packets = static_cast<double>(run_ns3(kPeerPackets)); });
    exact.time([&] {
      exact_packets = cells
                          .predict(
                              "software=daqiri transport=dpdk payload_bytes=1024 batch=256 "
                              "link_gbps=100 duration_s=5",
                              Fidelity::exact)
                          .packets.value_or(0);
    });
    campaign.time([&] { run_plan(daqiri, simulator, {}); });
    campaigns.time([&] { run_plan(tenfold, simulator, {}); });
  }

  report_rates(report, "--exact, packets per CPU-second", exact_packets / exact.seconds(),
               peer_packets / peer.seconds(), 200, 200);
  report.add(fmt::format("The DAQIRI report's {} cells, to ns-3's {} packets", daqiri.rows.size(),
                         kPeerPackets),
             fmt::format("{:.2f} x ({:.3f} s; ns-3 {:.3f} s)", campaign.seconds() / peer.seconds(),
                         campaign.seconds(), peer.seconds()),
             "under 1 x", campaign.seconds() < peer.seconds());
  const double growth = campaigns.seconds() / campaign.seconds();
  report.add("Ten times the cells", fmt::format("{:.1f} x the time", growth), "about 10 x",
             growth < 12);
}

/// Both sides count the data packets delivered, which carry 4096 B each.
void measure_incast(Report& report) {
  constexpr double kPacketsPerMessage = 16;
  Cells cells;
  BestTime peer;
  BestTime exact;
  double peer_packets = 0;
  double exact_packets = 0;
  for (int round = 0; round < kRounds; ++round) {
    peer.time([&] { peer_packets = static_cast<double>(run_ns3_incast(kPeerPackets / 4, 16)); });
    exact.time([&] {
      const Outcome outcome =
          cells.predict("transport=roce hosts=17 pattern=incast payload_bytes=64KiB duration_s=1",
                        Fidelity::exact);
      exact_packets = outcome.packets.value_or(0) * kPacketsPerMessage;
    });
  }
  report_rates(report, "16-to-1 incast, packets per CPU-second", exact_packets / exact.seconds(),
               peer_packets / peer.seconds(), 60, 200);
}

void measure_all_reduce(Report& report) {
  std::vector<std::tuple<std::string, Cost, double>> runs;
  for (const auto& [ranks, most] : {std::pair{1024, 10}, {4096, 40}}) {
    for (const char* machine : {"dgx-spark algorithm=ring", "dgx-spark algorithm=tree", "ndv4",
                                "ndv4 software=mscclpp"}) {
      const std::string cell = fmt::format("ranks={} platform={}", ranks, machine);
      runs.emplace_back(
          cell,
          cost_of("software=nccl collective=all_reduce payload_bytes=1GiB " + cell, Fidelity::fast),
          most);
    }
  }
  // After the forks, whose peaks would include its memory.
  BestTime peer;
  for (int round = 0; round < kRounds; ++round) {
    peer.time([] { run_ns3(kPeerPackets); });
  }
  for (const auto& [cell, cost, most] : runs) {
    const double ratio = cost.seconds / peer.seconds();
    report.add(cell, fmt::format("{:.1f} x ns-3, {:.0f} MB", ratio, cost.megabytes),
               fmt::format("{} x and 1,000 MB", most), ratio <= most && cost.megabytes < 1000);
  }
}

/// With `queue_share` at its most, one queue may take all but a sliver of the buffer.
std::string incast_through(const SharedPort& port) {
  return fmt::format(
      "hosts={} pattern=incast link_gbps={} mtu=1500 pfc=false ecn=false switch.buffer={} "
      "switch.queue_share=64 ",
      port.senders + 1, port.gbps, port.buffer_bytes);
}

void measure_agreement(Report& report) {
  constexpr std::uint32_t kPayload = 1400;
  constexpr double kTargetGbps = 2;
  Cells cells;
  for (const auto& [burst, buffer] :
       {std::pair{32, 256}, {128, 256}, {512, 256}, {512, 1024}, {1024, 4096}}) {
    const SharedPort port{4, 10, buffer << 10};
    const double period = port.senders * 8.0 * kPayload * burst / (kTargetGbps * 1e9);
    const double peer = ns3_udp_loss_pct(port, kPayload, burst, period);
    const double own = testing::known(
        cells
            .predict(fmt::format("{} transport=udp payload_bytes={} batch={} target_gbps={}",
                                 incast_through(port), kPayload, burst, kTargetGbps))
            .loss_pct);
    report.add(fmt::format("UDP loss, bursts of {}, {} KiB", burst, buffer),
               fmt::format("{:.2f}%; ns-3 {:.2f}%", own, peer), "within 2 points",
               std::abs(own - peer) <= 2);
  }
  for (const auto& [gbps, buffer, seconds] :
       {std::tuple{1, 256, 4.0}, {1, 1024, 4.0}, {10, 1024, 1.0}}) {
    const SharedPort port{4, 1.0 * gbps, buffer << 10};
    const double peer = ns3_tcp_gbps(port, seconds);
    const double own = cells.gbps(fmt::format("{} transport=tcp payload_bytes=64KiB duration_s={}",
                                              incast_through(port), seconds));
    report.add(fmt::format("Four TCP flows, {} Gb/s, {} KiB", gbps, buffer),
               fmt::format("{:.3f} Gb/s; ns-3 {:.3f}", own, peer), "within 5%",
               std::abs(own / peer - 1) <= 0.05);
  }
}

/// Both sides run the same TCP flows, and count the full segments that their data fills.
void measure_flows(Report& report) {
  constexpr std::uint32_t kHosts = 128;
  constexpr double kSegment = 8948;
  const std::string cell = fmt::format(
      "hosts={} topology=leaf-spine link_gbps=100 traffic=scenarios/traffic/web_search.yaml "
      "duration_s=",
      kHosts);
  Cells cells;
  const auto time_of = [&](const std::string& settings) {
    Setup setup = cells.setup(settings);
    setup.lists_flows = false;
    BestTime time;
    for (int round = 0; round < 3; ++round) {
      time.time([&] { sim::Simulator().run(setup); });
    }
    return time.seconds();
  };
  std::vector<PeerFlow> flows;
  double bytes = 0;
  for (const PlannedFlow& flow : plan_traffic(cells.setup(cell + "0.036")).flows) {
    flows.push_back({static_cast<std::uint32_t>(flow.from), static_cast<std::uint32_t>(flow.to),
                     flow.size.count(), to_seconds(flow.start)});
    bytes += static_cast<double>(flow.size.count());
  }
  BestTime peer;
  double peer_bytes = 0;
  peer.time([&] { peer_bytes = run_ns3_flows(kHosts, flows); });
  for (const std::string transport : {"tcp pfc=false", "roce"}) {
    const double seconds = time_of(fmt::format("{}0.036 transport={}", cell, transport));
    report_rates(report, fmt::format("{} flows, {}", flows.size(), transport),
                 bytes / kSegment / seconds, peer_bytes / kSegment / peer.seconds(), 30, 30);
    const double growth = time_of(fmt::format("{}0.36 transport={}", cell, transport)) / seconds;
    report.add("Ten times the flows", fmt::format("{:.1f} x the time", growth), "about 10 x",
               growth < 13);
  }
  report.add("Of those flows' data, ns-3 delivered",
             fmt::format("{:.2f}%", 100 * peer_bytes / bytes), "nearly all",
             peer_bytes > 0.99 * bytes);
}

void measure_least(Report& report) {
  const std::string pulses =
      "sender_platform=fpga hosts=9 pattern=incast sender_link_gbps=100 pfc=false transport=dpdk "
      "payload_bytes=8000 burst_us=100 burst_period_us=1000 ";
  const std::string stalls =
      "transport=dpdk payload_bytes=1024 target_gbps=40 stall_us=2000 stall_period_us=20000 ";
  Cells cells;
  const sim::Simulator simulator;
  for (const auto& [what, settings, name] :
       std::to_array<std::tuple<std::string_view, std::string, std::string_view>>(
           {{"pulses", pulses + "link_gbps=100", "switch.buffer"},
            {"pulses, in vain", pulses, "switch.buffer"},
            {"a stall", stalls, "rx_depth"},
            {"an overload, in vain", "software=daqiri payload_bytes=64", "rx_depth"},
            {"small packets", "software=daqiri payload_bytes=256 target_gbps=60", "rx_queues"}})) {
    const Setup setup = cells.setup(settings);
    BestTime one;
    BestTime search;
    for (int round = 0; round < kRounds; ++round) {
      one.time([&] { simulator.run(setup); });
      search.time([&, variable = name] { LeastSearch(simulator, variable).run(setup); });
    }
    const double cost = search.seconds() / one.seconds();
    report.add(fmt::format("--least {}, {}", name, what),
               fmt::format("{:.1f} x one prediction", cost), "20 x", cost <= 20);
  }
}

void measure_llm(Report& report) {
  Cells cells;
  const sim::Simulator simulator;
  for (const Count tokens : {1, 4096}) {
    const Setup step = cells.setup(fmt::format(
        "llm_layers=80 llm_hidden=8192 llm_parameters=70e9 ranks=4 llm_tokens={}", tokens));
    const Setup alone = cells.setup(fmt::format(
        "software=nccl collective=all_reduce ranks=4 payload_bytes={}", step.cell.payload.count()));
    BestTime whole;
    BestTime one;
    for (int round = 0; round < kRounds; ++round) {
      whole.time([&] { simulator.run(step); });
      one.time([&] { simulator.run(alone); });
    }
    const double cost = whole.seconds() / one.seconds();
    report.add(fmt::format("An 80-layer step on four ranks, {} tokens", tokens),
               fmt::format("{:.1f} x one of its collectives", cost), "10 x", cost <= 10);
  }
}

struct Part {
  std::string_view name;
  void (*measure)(Report&);
};

constexpr std::array kParts{
    Part{"memory", measure_memory},       Part{"all-reduce", measure_all_reduce},
    Part{"streams", measure_speed},       Part{"incast", measure_incast},
    Part{"agreement", measure_agreement}, Part{"flows", measure_flows},
    Part{"least", measure_least},         Part{"llm", measure_llm}};

/// Every part, if none is named.
int run(std::string_view only) {
  if (!only.empty() && find_named(kParts, only) == nullptr) {
    fmt::print(stderr, "no part {}; {}\n", in_quotes(only), suggestion(only, names_in(kParts)));
    return 2;
  }
  Report report;
  for (const Part& part : kParts) {
    if (only.empty() || only == part.name) {
      part.measure(report);
    }
  }
  return report.all_met() ? 0 : 1;
}

}  // namespace
}  // namespace wiretwin::benchmark

int main(int argc, char** argv) {
  try {
    return wiretwin::benchmark::run(argc > 1 ? argv[1] : "");
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
