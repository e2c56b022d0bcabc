// The simulator's speed and memory, beside ns-3 in the same run. Exits 1 if a target is missed.
//
//   ./bazelw run //tests/benchmarks:speed [-- PART]
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <ctime>
#include <functional>
#include <limits>
#include <stdexcept>
#include <tuple>

#include "model/base/text.h"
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
  const Plan july = cells.measured("spark-2026-07.csv");
  Plan tenfold;
  for (int i = 0; i < 10; ++i) {
    std::ranges::copy(july.rows, std::back_inserter(tenfold.rows));
    std::ranges::copy(july.setups, std::back_inserter(tenfold.setups));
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
    campaign.time([&] { run_plan(july, simulator, {}); });
    campaigns.time([&] { run_plan(tenfold, simulator, {}); });
  }

  report_rates(report, "--exact, packets per CPU-second", exact_packets / exact.seconds(),
               peer_packets / peer.seconds(), 50, 200);
  report.add(fmt::format("{} July cells, to ns-3's {} packets", july.rows.size(), kPeerPackets),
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
               peer_packets / peer.seconds(), 30, 100);
}

void measure_all_reduce(Report& report) {
  std::vector<std::tuple<std::string, Cost, Cost>> runs;
  for (const std::string machine :
       {"dgx-spark algorithm=ring", "dgx-spark algorithm=tree", "ndv4", "ndv4 software=mscclpp"}) {
    const std::string cell =
        "software=nccl collective=all_reduce payload_bytes=1GiB platform=" + machine;
    runs.emplace_back(machine, cost_of(cell + " ranks=128", Fidelity::fast),
                      cost_of(cell + " ranks=1024", Fidelity::fast));
  }
  // After the forks, whose peaks would include its memory.
  BestTime peer;
  for (int round = 0; round < kRounds; ++round) {
    peer.time([] { run_ns3(kPeerPackets); });
  }
  for (const auto& [machine, small, large] : runs) {
    const double ratio = large.seconds / peer.seconds();
    report.add("1 GiB, 1,024 ranks, " + machine,
               fmt::format("{:.1f} x ns-3, {:.0f} MB; {:.0f} x and {:.1f} x 128 ranks'", ratio,
                           large.megabytes, large.seconds / small.seconds,
                           large.megabytes / small.megabytes),
               "30 x and 2,000 MB", ratio <= 30 && large.megabytes < 2000);
  }
}

struct Part {
  std::string_view name;
  void (*measure)(Report&);
};

constexpr std::array kParts{Part{"memory", measure_memory}, Part{"all-reduce", measure_all_reduce},
                            Part{"streams", measure_speed}, Part{"incast", measure_incast}};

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
