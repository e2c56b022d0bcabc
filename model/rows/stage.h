// The stages that can limit a run, and the effects that can slow it.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "model/rows/timeline.h"

namespace wiretwin {

enum class Stage {
  // Resources, in the order that data meets them.
  tx_worker,
  tx_poller,
  tx_engine,
  pcie_tx,
  nic,
  nic_duplex,
  wire,
  switch_port,
  nvlink,
  pcie_rx,
  memory_rx,
  rx_softirq,
  rx_poller,
  rx_engine,
  rx_reader,
  rx_worker,
  enqueue,
  proxy,
  channel,
  gpu_copy,
  gpu,
  cpu_workload,
  custom,  ///< One that another program added, under a name of its own.
  // Waits. One may cause those after it.
  overlap,
  stall,
  rnr,
  pacer,
  retransmit,
  pause,
  dcqcn,
  congestion_window,
  read_depth,
  worker_sleep,
  tx_depth,
  rx_depth,
  socket_buffer,
  latency,
};

constexpr bool is_wait(Stage stage) { return stage >= Stage::overlap; }
constexpr bool is_compute(Stage stage) {
  return stage >= Stage::gpu_copy && stage <= Stage::cpu_workload;
}
/// Whether its rate follows from the settings alone, with nothing to fit.
constexpr bool has_fixed_rate(Stage stage) {
  return stage == Stage::wire || stage == Stage::switch_port || stage == Stage::pacer;
}
constexpr bool is_pcie(Stage stage) { return stage == Stage::pcie_tx || stage == Stage::pcie_rx; }
/// From the sender's PCIe rail to the receiver's memory.
constexpr bool is_hardware(Stage stage) {
  return stage >= Stage::pcie_tx && stage <= Stage::memory_rx;
}
constexpr bool is_receiving_thread(Stage stage) {
  return stage >= Stage::rx_softirq && stage <= Stage::rx_worker;
}

struct StageInfo {
  std::string_view name;
  std::string_view help;
  TrackGroup place = TrackGroup::cores;
};

inline constexpr auto kStages = std::to_array<StageInfo>({
    {"tx_worker", "The thread that makes packets, requests or socket calls"},
    {"tx_poller", "The DPDK thread that hands packets to the NIC"},
    {"tx_engine", "The RoCE thread that posts and reaps at the sending end"},
    {"pcie_tx", "A PCIe rail, from memory to the NIC", TrackGroup::nic},
    {"nic", "The NIC's packet rate on one rail", TrackGroup::nic},
    {"nic_duplex", "A NIC port's packet rate over all rails and both directions", TrackGroup::nic},
    {"wire", "The cable", TrackGroup::wire},
    {"switch_port", "A cable between two switches", TrackGroup::wire},
    {"nvlink", "A GPU's links to the others of its host", TrackGroup::wire},
    {"pcie_rx", "A PCIe rail, from the NIC to memory", TrackGroup::nic},
    {"memory_rx", "The packet rate that the host's memory takes from one rail", TrackGroup::nic},
    {"rx_softirq", "The kernel's receive processing"},
    {"rx_poller", "The DPDK thread that fetches packets from the NIC"},
    {"rx_engine", "The RoCE thread that posts and reaps at the receiving end"},
    {"rx_reader", "The thread that reads the socket"},
    {"rx_worker", "The thread that consumes the data"},
    {"enqueue", "The thread that launches collectives, for `gpus_per_thread` GPUs"},
    {"proxy", "The thread that sends and receives a collective's messages"},
    {"channel", "The kernel that copies and reduces one of a collective's `channels`",
     TrackGroup::gpu},
    {"gpu_copy", "The copy of received data to a discrete GPU", TrackGroup::gpu},
    {"gpu", "The GPU's kernels", TrackGroup::gpu},
    {"cpu_workload", "The thread that computes, with `workload_device: cpu`"},
    {"", ""},
    {"overlap", "Receiving waits for compute calls to end: see `overlap` and `workload_buffers`"},
    {"stall", "The receiving threads stand still for `stall_us`"},
    {"rnr", "RoCE sends find no receive posted, and wait out `rnr_timer_ms`"},
    {"pacer", "Nothing but `target_gbps`, or the pause between bursts"},
    {"retransmit", "Packets are lost, and senders wait or send data again"},
    {"pause", "Pause frames hold a port back, perhaps for a queue that is not its own",
     TrackGroup::wire},
    {"dcqcn", "Congestion control holds senders to a rate below what the links would carry"},
    {"congestion_window", "Congestion control allows too little data on its way"},
    {"read_depth", "The NIC's limit on unanswered RDMA reads"},
    {"worker_sleep", "The sender's queue runs dry while its worker thread sleeps"},
    {"tx_depth", "The whole send queue awaits completions"},
    {"rx_depth", "Packets find the receive ring full, though no thread is too slow on average"},
    {"socket_buffer", "The sender waits for room in a socket buffer"},
    {"latency", "Each message or step waits for the one before, or for a collective's launch"},
});
static_assert(kStages.size() == static_cast<std::size_t>(Stage::latency) + 1);

constexpr const StageInfo& info_of(Stage stage) {
  return kStages.at(static_cast<std::size_t>(stage));
}

/// Reads a `bottleneck` column. Any name but a built-in one is `custom`.
constexpr Stage stage_named(std::string_view name) {
  const auto* const found = std::ranges::find(kStages, name, &StageInfo::name);
  return found == kStages.end() ? Stage::custom : static_cast<Stage>(found - kStages.begin());
}

/// What adds to a stage's time only in some runs. A value names the effects that it decides beside
/// its stages.
enum class Effect {
  slow_core,
  cluster_crossing,
  staging,
  shared_memory,
  launch,
  proxy_wait,
  nvlink_wait,
  fence,
  copy,
  reduce,
  flags,
  round_trip,
  switch_hop,
  wake_up,
  fetch,
  lines,
  flag_check,
  host_buffers,
  switch_sum,
  exchange,
};

inline constexpr auto kEffectNames = std::to_array<std::string_view>(
    {"slow_core",  "cluster_crossing", "staging",      "shared_memory", "launch",
     "proxy_wait", "nvlink_wait",      "fence",        "copy",          "reduce",
     "flags",      "round_trip",       "switch_hop",   "wake_up",       "fetch",
     "lines",      "flag_check",       "host_buffers", "switch_sum",    "exchange"});

constexpr std::string_view effect_name(Effect effect) {
  return kEffectNames.at(static_cast<std::size_t>(effect));
}

/// Whether each of a value's `stages` is a stage or an effect. Its table asserts this.
template <class Table>
constexpr bool names_only_stages(const Table& parameters) {
  for (const auto& parameter : parameters) {
    for (std::string_view rest = parameter.stages; !rest.empty();) {
      const std::string_view word = rest.substr(0, rest.find(' '));
      if (stage_named(word) == Stage::custom && std::ranges::count(kEffectNames, word) == 0) {
        return false;
      }
      rest.remove_prefix(std::min(rest.size(), word.size() + 1));
    }
  }
  return true;
}

}  // namespace wiretwin
