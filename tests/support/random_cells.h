// Seeded settings of cells, as `Cells` takes them.
#pragma once

#include <fmt/format.h>

#include <cmath>
#include <random>
#include <string>
#include <vector>

namespace wiretwin::testing {

class RandomCells {
 public:
  explicit RandomCells(std::uint64_t seed) : random_(seed) {}

  /// Any size, bus and link, with the software's own queues.
  std::string plain() {
    transport_ = pick({"dpdk", "roce", "tcp", "udp"});
    const bool jumbo = random_() % 3 != 0;
    const double frame = jumbo ? 8950 : 1450;
    const double message = transport_ == "udp" ? 65507 : 4e6;
    const double largest = transport_ == "dpdk" ? frame : message;
    const double share = static_cast<double>(random_() % 1001) / 1000;
    return fmt::format("transport={} software={} mtu={} payload_bytes={:.0f} seed={}", transport_,
                       pick({"daqiri", "wiretwin"}), jumbo ? 9000 : 1500,
                       200 * std::pow(largest / 200, share), random_() % 100) +
           sometimes("link_gbps", {"10", "25", "100", "400"}) + sometimes("hosts", {"2"}) +
           sometimes("pairs", {"2", "3"}) + sometimes("direction", {"both"}) +
           sometimes("rails", {"2"}) + sometimes("pcie_lanes", {"1", "2", "16"}) +
           sometimes("roce_op", {"write", "read"});
  }

  /// Also with awkward queues, placements and rates.
  std::string any() {
    std::string settings = plain();
    settings += sometimes("placement", {"shared", "cross-cluster", "unpinned"});
    settings += sometimes("target_gbps", {"3", "40", "150"});
    settings += sometimes("batch", {"7", "256", "4096"});
    settings += sometimes("tx_queues", {"2"});
    settings += sometimes("rx_queues", {"3"});
    settings += sometimes("tx_depth", {"1", "20", "1024"});
    settings += sometimes("rx_depth", {"1", "20", "128"});
    settings += sometimes("rnr_timer_ms", {"0.01", "10.24"});
    return settings + sometimes("socket_buffer_bytes", {"4096", "65536", "32MiB"});
  }

  /// To follow either of those.
  std::string workload() {
    std::string settings = " workload=" + pick({"fft", "gemm", "gemm_fp16"});
    settings += sometimes("overlap", {"false"});
    settings += sometimes("workload_device", {"cpu"});
    settings += sometimes("gemm_n", {"100", "256", "1500"});
    settings += sometimes("workload_buffers", {"1", "2", "64"});
    settings += sometimes("workload_us", {"20", "700"});
    settings += transport_ == "roce" ? "" : sometimes("workload_batch", {"1", "100"});
    return settings + sometimes("gpu.integrated", {"false"});
  }

  /// To follow any stream.
  std::string timing() {
    std::string settings = sometimes("burst_period_us=700 burst_us", {"3", "200", "700"});
    settings += sometimes("stall_period_us=350 stall_us", {"1", "300"});
    settings += sometimes("burst_phase", {"staggered", "random"});
    return settings + sometimes("workload_timeout_us", {"5", "400"});
  }

  /// To follow either of the first two.
  std::string fabric() {
    std::string settings = " hosts=" + pick({"2", "3", "4", "6"});
    settings += " topology=" + pick({"switch", "switch", "leaf-spine", "ring"});
    settings += " pattern=" + pick({"pairs", "incast", "incast", "one-to-many", "all-to-all"});
    return settings + congestion();
  }

  /// A whole cell, of one of those sizes.
  std::string collective(const std::vector<std::string>& sizes) {
    std::string settings = "software=" + pick({"nccl", "mscclpp", "wiretwin"});
    settings += " payload_bytes=" + pick(sizes);
    settings += " transport=" + pick({"roce", "roce", "tcp"});
    if (random_() % 3 == 0) {
      settings += " platform=ndv4 ranks=" + pick({"3", "8", "16"});
    } else {
      settings += " ranks=" + pick({"2", "3", "6", "12"});
      settings += " rails=" + pick({"1", "2"});
      const std::string topology = pick({"switch", "ring", "leaf-spine"});
      settings += " topology=" + topology;
      if (topology == "ring") {  // RDMA reaches only the neighbours there.
        return settings + " collective=" + pick({"all_reduce", "broadcast", "reduce_scatter"});
      }
    }
    return settings + " collective=" +
           pick({"all_reduce", "broadcast", "all_gather algorithm=hierarchical", "reduce_scatter",
                 "all_to_all", "all_reduce algorithm=tree"});
  }

  /// To follow a fabric or a collective that has a switch.
  std::string congestion() {
    std::string settings = sometimes("pfc", {"false"});
    settings += sometimes("ecn", {"false"});
    settings += sometimes("nic.ack_timeout", {"500"});
    return settings + sometimes("switch.buffer", {"16KiB", "256KiB", "2MiB"});
  }

 private:
  std::string pick(const std::vector<std::string>& values) {
    return values[random_() % values.size()];
  }
  std::string sometimes(std::string_view name, const std::vector<std::string>& values) {
    return random_() % 3 == 0 ? fmt::format(" {}={}", name, pick(values)) : "";
  }

  std::mt19937_64 random_;
  std::string transport_;
};

}  // namespace wiretwin::testing
