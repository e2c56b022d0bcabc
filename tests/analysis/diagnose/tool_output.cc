#include "tests/analysis/diagnose/tool_output.h"

#include <fmt/format.h>

#include <map>

#include "model/network/wire.h"
#include "model/scenario/settings.h"
#include "model/workload/collective.h"

namespace wiretwin::testing {
namespace {

std::string nccl_tests_output(const Cell& cell, std::span<const Timing> timings, bool is_verbose) {
  const std::map<std::string, std::string> gpus{{"dgx-spark", "NVIDIA GB10"},
                                                {"ndv4", "NVIDIA A100-SXM4-80GB"},
                                                {"hgx-h100", "NVIDIA H100 80GB HBM3"}};
  std::string text = fmt::format("# Collective test starting: {}_perf\n# nThread 1 nGpus 1\n",
                                 to_text(setting_named("collective").read(cell)));
  const Count each = cell.ranks / cell.hosts;
  for (Count rank = 0; rank < cell.ranks; ++rank) {
    text += fmt::format("#  Rank {} Group 0 Pid 9 on host{} device {} [0000:1{}:00] {}\n", rank,
                        rank / each, rank % each, rank % each, gpus.at(cell.platform));
  }
  if (is_verbose && cell.hosts > 1) {
    text += fmt::format("host0:9:9 [0] NCCL INFO Using network {}\n",
                        cell.transport == Transport::tcp ? "Socket" : "IB");
  }
  if (is_verbose && cell.platform == "dgx-spark" && cell.transport == Transport::roce) {
    text += fmt::format("host0:9:9 [0] NCCL INFO NET/IB : Using [0]rocep1s0f0:1/RoCE {}[RO]\n",
                        cell.rails > 1 ? "[1]roceP2p1s0f0:1/RoCE " : "");
  }
  if (is_verbose) {
    text += fmt::format("host0:9:9 [0] NCCL INFO {} coll channels\n", cell.channels);
  }
  text += "#       size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n";
  for (const Timing& timing : timings) {
    text += fmt::format("{:.0f} {:.0f} float sum -1", timing.size, timing.size / 4);
    for (const double gbps : {timing.speed, timing.second_speed}) {
      text += fmt::format(" {:.2f} {:.2f} {:.2f} 0", timing.size * 8e-3 / gbps, gbps / 8,
                          gbps / 8 * bus_factor(cell.collective, cell.ranks));
    }
    text += '\n';
  }
  return text + "# Out of bounds values : 0 OK\n";
}

std::string perftest_output(const Cell& cell, std::span<const Timing> timings) {
  const std::map<RoceOp, std::string> verbs{
      {RoceOp::send, "Send"}, {RoceOp::write, "RDMA_Write"}, {RoceOp::read, "RDMA_Read"}};
  std::string text = fmt::format(
      "{} {} Test\n Dual-port : OFF  Device : rocep1s0f0\n Number of qps : {}\n TX depth : {}\n"
      " Mtu : {}[B]\n Link type : Ethernet\n #bytes #iterations {}\n",
      verbs.at(cell.roce_op), cell.is_ping_pong() ? "Latency" : "BW", cell.pairs, cell.tx_depth,
      roce_mtu(cell.mtu).count(),
      cell.is_ping_pong() ? "t_min[usec] t_max[usec] t_typical[usec]"
                          : "BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]");
  for (const Timing& timing : timings) {
    const double figure = cell.is_ping_pong() ? 1 / timing.speed : timing.speed;
    text += fmt::format(" {0:.0f} 5000 {1:.4f} {1:.4f} {2:.6f}\n", timing.size, figure,
                        cell.is_ping_pong() ? figure : figure * 1e3 / 8 / timing.size);
  }
  return text + "--------------------\n";
}

std::string iperf3_output(const Cell& cell, double gbps) {
  std::string text = fmt::format("me@spark-1:~$ iperf3 -c 198.18.0.2 -P {}\n", cell.pairs);
  for (const char* end : {"0 sender", "receiver"}) {
    text += fmt::format("[{}] 0.00-10.00 sec {:.3g} GBytes {:.3g} Gbits/sec {}\n",
                        cell.pairs > 1 ? "SUM" : "  5", gbps * 1.164, gbps, end);
  }
  return text;
}

}  // namespace

std::string tool_output(const Cell& cell, std::span<const Timing> timings, bool is_verbose) {
  if (cell.is_collective()) {
    return nccl_tests_output(cell, timings, is_verbose);
  }
  return cell.software == "perftest" ? perftest_output(cell, timings)
                                     : iperf3_output(cell, timings.front().speed);
}

}  // namespace wiretwin::testing
