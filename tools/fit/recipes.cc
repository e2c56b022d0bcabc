// A step moves only the values that its cells were measured to show. Otherwise a cell that the
// model misses for some other reason would bend a value that all traffic depends on.
#include "tools/fit/recipes.h"

namespace wiretwin::fitting {
namespace {

bool computes(const Row& row) { return row.cell.has_workload(); }
bool only_receives(const Row& row) { return !computes(row); }
bool is_ping_pong(const Row& row) { return row.cell.is_ping_pong(); }
bool is_stream(const Row& row) { return !is_ping_pong(row); }

template <Transport Wanted>
bool uses(const Row& row) {
  return row.cell.transport == Wanted;
}

/// The draft's unpaced DPDK cells of that size. Only they show a rail's limit under DPDK.
template <Count Size>
bool is_unpaced_dpdk(const Row& row) {
  return uses<Transport::dpdk>(row) && !row.cell.is_paced() && row.cell.payload == Bytes{Size};
}

/// It lost nothing, so it may have been paced at a rate that its report does not give.
bool is_two_host_dpdk(const Row& row) { return uses<Transport::dpdk>(row) && row.cell.hosts == 2; }

/// These runs' rates include their start-up: the cable sustained 390 Gb/s where they read 372.
bool is_large_dpdk(const Row& row) {
  return uses<Transport::dpdk>(row) && row.cell.payload > kibibytes(4);
}

bool is_small_by_queues(const Row& row) {
  return uses<Transport::dpdk>(row) && !is_large_dpdk(row) && row.cell.rx_queues > 0;
}

/// Above this that server stops near 230 Gb/s, probably for a narrower PCIe link than it states.
bool is_up_to_4_kib(const Row& row) { return row.cell.payload <= kibibytes(4); }

Recipe spark() {
  constexpr std::string_view kJuly = "spark-2026-07.csv";
  constexpr std::string_view kJune = "spark-2026-06-03.csv";
  constexpr std::string_view kLate = "spark-daqiri-late-2026.csv";
  constexpr std::string_view kSharedCore = "spark-shared-core.csv";
  return {"dgx-spark",
          "DGX Spark",
          {{{{"perftest, rate by size", "spark-perftest-sizes.csv"},
             {"perftest, latency by size", "spark-latency.csv"},
             {"perftest, one rail and two", "spark-perftest.csv"}},
            {"perftest:", "pcie.read_", "pcie.write_", "pcie.doorbell_", "nic.latency",
             "switch.latency"}},
           {{{"DAQIRI of July 2026", kJuly, only_receives},
             {"DAQIRI, UDP on a shared core", kSharedCore, uses<Transport::udp>},
             {"DAQIRI's draft, DPDK of 4096 B through one rail", kJune, is_unpaced_dpdk<4096>}},
            {"daqiri:dpdk.", "daqiri:tcp.", "daqiri:udp.", "daqiri:roce.doorbell_cost",
             "pcie.packet_time", "pcie.cold_page_stall"}},
           {{{"DAQIRI of July 2026, with GPU work", kJuly, computes}}, {"gpu.dma_slowdown"}},
           {{{"DAQIRI of late 2026", kLate, [](const Row& row) { return !is_two_host_dpdk(row); }}},
            {"daqiri-late-2026:"}},
           {{{"NCCL, all-reduce on two", "spark-nccl.csv"}}, {"nccl:", "nic.duplex_time"}}},
          {{"DAQIRI, TCP on a shared core", kSharedCore, uses<Transport::tcp>},
           {"DAQIRI's draft, DPDK of 8000 B through one rail", kJune, is_unpaced_dpdk<8000>},
           {"DAQIRI of late 2026, DPDK between two hosts", kLate, is_two_host_dpdk},
           {"DAQIRI, RoCE with too few receives", "spark-rnr.csv"}}};
}

Recipe x86_cx7() {
  constexpr std::string_view kDaqiri = "x86-cx7-daqiri.csv";
  return {"x86-cx7",
          "x86 with ConnectX-7",
          {{{{"perftest up to 4 KiB", "x86-cx7-perftest.csv", is_up_to_4_kib}}, {"perftest:"}},
           {{{"DAQIRI, DPDK of 64 B by queues", kDaqiri, is_small_by_queues}},
            {"daqiri:dpdk.", "pcie.packet_time"}},
           {{{"DAQIRI, RoCE and sockets", kDaqiri,
              [](const Row& row) { return !uses<Transport::dpdk>(row); }}},
            {"daqiri:tcp.", "daqiri:udp."}}},
          {{"DAQIRI, DPDK of 8000 B, start-up included", kDaqiri,
            [](const Row& row) { return is_large_dpdk(row) && only_receives(row); }},
           {"DAQIRI, the same with GPU work", kDaqiri, computes}}};
}

}  // namespace

std::vector<Recipe> recipes() {
  constexpr std::string_view kInfiniband = "infiniband-perftest.csv";
  return {spark(),
          {"igx-orin", "IGX Orin", {{{{"DAQIRI", "igx-orin.csv"}}}}},
          {"igx-thor",
           "IGX Thor",
           {{{{"DAQIRI", "igx-thor.csv"}}, {"daqiri:", "pcie.cold_page_stall"}}}},
          {"x86-cx5",
           "x86 with ConnectX-5",
           {{{{"perftest on InfiniBand, rate", kInfiniband, is_stream},
              {"perftest on InfiniBand, latency", kInfiniband, is_ping_pong}},
             {"perftest:", "pcie.read_", "nic.latency"}}}},
          x86_cx7(),
          {"ndv4",
           "Azure NDv4",
           {{{{"perftest on InfiniBand, rate", kInfiniband}}, {"perftest:"}},
            {{{"MSCCL++, all-reduce on eight", "ndv4-mscclpp.csv"}}, {"mscclpp:", "node."}}}}};
}

}  // namespace wiretwin::fitting
