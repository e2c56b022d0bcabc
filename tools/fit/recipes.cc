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

/// The other owners' all-reduces were timed one by one, or on busy hosts.
bool is_from_nccl_tests(const Row& row) { return row.cell.collective != Collective::all_reduce; }

template <Count Ranks>
bool has_ranks(const Row& row) {
  return row.cell.ranks == Ranks;
}

/// Larger ones show only the links, and take long to simulate.
bool is_up_to_64_kib(const Row& row) { return row.cell.payload <= kibibytes(64); }

constexpr std::string_view kInfiniband = "infiniband-perftest.csv";
constexpr std::string_view kInOneHost = "hgx-nccl.csv";
constexpr std::string_view kAcrossHosts = "hgx-nccl-nodes.csv";

Recipe spark() {
  constexpr std::string_view kReport = "spark-2026-07.csv";
  constexpr std::string_view kDraft = "spark-2026-06-03.csv";
  constexpr std::string_view kUpdate = "spark-daqiri-late-2026.csv";
  constexpr std::string_view kSharedCore = "spark-shared-core.csv";
  constexpr std::string_view kOwners = "spark-nccl-owners.csv";
  return {
      "dgx-spark",
      "DGX Spark",
      {{{{"perftest, rate by size", "spark-perftest-sizes.csv"},
         {"perftest, latency by size", "spark-latency.csv"},
         {"perftest, one rail and two", "spark-perftest.csv"}},
        {"perftest:", "pcie.read_", "pcie.write_", "pcie.doorbell_", "nic.latency",
         "switch.latency"}},
       {{{"DAQIRI report", kReport, only_receives},
         {"DAQIRI, UDP on a shared core", kSharedCore, uses<Transport::udp>},
         {"DAQIRI draft, DPDK of 4096 B through one rail", kDraft, is_unpaced_dpdk<4096>, false}},
        {"daqiri:dpdk.", "daqiri:tcp.", "daqiri:udp.", "daqiri:roce.doorbell_cost",
         "pcie.packet_time", "pcie.cold_page_stall"}},
       {{{"DAQIRI report, with GPU work", kReport, computes}}, {"gpu.dma_slowdown"}},
       {{{"DAQIRI update", kUpdate, [](const Row& row) { return !is_two_host_dpdk(row); }}},
        {"daqiri-late-2026:"}},
       {{{"NCCL, all-reduce on two", "spark-nccl.csv"},
         {"NCCL, other owners' nccl-tests", kOwners, is_from_nccl_tests}},
        {"nccl:collective.launch_cost", "nccl:collective.exchange_cost",
         "nccl:collective.proxy_latency", "nccl:collective.flag_cost", "nic.duplex_time"}},
       {{{"vLLM, one step", "spark-llm.csv"}},
        {"nccl:llm.arithmetic_share", "nccl:llm.tiled_share"}}},
      {{"DAQIRI, TCP on a shared core", kSharedCore, uses<Transport::tcp>},
       {"DAQIRI draft, DPDK of 8000 B through one rail", kDraft, is_unpaced_dpdk<8000>, false},
       {"DAQIRI update, DPDK between two hosts", kUpdate, is_two_host_dpdk},
       {"NCCL, timed from PyTorch or patched", kOwners,
        [](const Row& row) { return !is_from_nccl_tests(row); }, false},
       {"DAQIRI, RoCE with too few receives", "spark-rnr.csv", nullptr, false}}};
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

Recipe ndv4() {
  return {"ndv4",
          "Eight A100s: Azure NDv4 and DGX A100",
          {{{{"perftest on InfiniBand, rate", kInfiniband}}, {"perftest:"}},
           {{{"NCCL, all-reduce on eight", kInOneHost}},
            {"node.", "nccl:collective.barrier_cost", "nccl:collective.ll128_",
             "nccl:collective.low_latency_slowdown"}},
           {{{"NCCL, five collectives launched by one thread", "ndv4-nccl-one-thread.csv"}},
            {"nccl:collective.enqueue_"}},
           {{{"NCCL on two hosts, up to 64 KiB", kAcrossHosts, is_up_to_64_kib}},
            {"nccl:collective.proxy_latency"}},
           {{{"MSCCL++, all-reduce on eight", "ndv4-mscclpp.csv"}}, {"mscclpp:"}}},
          {{"NCCL on two and four hosts, larger sizes", kAcrossHosts,
            [](const Row& row) { return !is_up_to_64_kib(row); }}}};
}

Recipe hgx_h100() {
  return {"hgx-h100",
          "HGX H100",
          {{{{"NCCL, four collectives on eight", kInOneHost, has_ranks<8>}},
            {"node.", "gpu.sm_copy", "nccl:"}}},
          {{"NCCL, all-reduce on two", kInOneHost, has_ranks<2>},
           {"NCCL on two hosts with AWS's EFA", kAcrossHosts}}};
}

}  // namespace

std::vector<Recipe> recipes() {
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
          ndv4(),
          hgx_h100()};
}

}  // namespace wiretwin::fitting
