// One point of a scenario: the traffic and the set-up.
#pragma once

#include <array>
#include <bitset>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "model/base/domain.h"
#include "model/base/units.h"

namespace wiretwin {

enum class Transport { dpdk, roce, tcp, udp };
enum class Direction { one_way, both, ping_pong };
enum class Placement { split, shared, cross_cluster, unpinned };
enum class RoceOp { send, write, read };
enum class Workload { none, fft, gemm, gemm_fp16 };
enum class WorkloadDevice { gpu, cpu };
enum class Collective {
  none,
  all_reduce,
  all_gather,
  reduce_scatter,
  broadcast,
  all_to_all,
  sendrecv,
  reduce
};
enum class Algorithm { ring, tree, all_pairs, hierarchical, nvls, nvls_tree, pat };
enum class Protocol { bulk, low_latency, ll128 };
enum class LinkLayer { ethernet, infiniband };
enum class Pattern { pairs, incast, one_to_many, all_to_all, permutation };
enum class BurstPhase { together, staggered, random };
enum class Precision { bf16, fp8, nvfp4 };
enum class Parallelism { tensor, pipeline };

struct NamedDescriptions;
struct Topology;
struct TrafficFile;

inline constexpr auto kTransportNames =
    std::to_array<std::string_view>({"dpdk", "roce", "tcp", "udp"});

constexpr std::string_view name_of(Transport transport) {
  return kTransportNames.at(static_cast<std::size_t>(transport));
}

constexpr bool is_socket(Transport transport) {
  return transport == Transport::tcp || transport == Transport::udp;
}

/// `settings.cc` documents each member. `Catalog::resolve` fills in those that were not stated.
struct Cell {
  /// A read needs no answer but its data.
  Count directions() const {
    const bool is_read = transport == Transport::roce && roce_op == RoceOp::read;
    return direction == Direction::both || (is_ping_pong() && !is_read) ? 2 : 1;
  }
  bool is_ping_pong() const { return direction == Direction::ping_pong; }
  bool has_bursts() const { return burst_period > Duration{}; }
  bool has_stalls() const { return stall_period > Duration{}; }
  bool has_traffic_file() const { return !traffic.empty(); }
  bool is_paced() const { return target > Rate{}; }
  bool has_workload() const { return workload != Workload::none; }
  bool is_collective() const { return collective != Collective::none; }
  /// Once resolved, such a cell is also the collective that its step repeats.
  bool is_llm_step() const { return llm_layers > 0 || llm_hidden > 0 || llm_parameters > 0; }
  /// Whether it is more than two ends and one cable. Only a resolved cell tells.
  bool has_fabric() const { return hosts > 2 || (!topology.empty() && topology != "direct"); }

  std::string platform;
  std::string software;
  Transport transport{};
  Bytes payload;
  Count batch = 0;
  Count hosts = 0;
  Count pairs = 0;
  Count tx_queues = 0;
  Count rx_queues = 0;
  Count tx_depth = 0;
  Count rx_depth = 0;
  Rate target;
  Direction direction{};
  Duration duration{};
  Count repeats = 0;
  Count seed = 0;
  Rate link;
  Bytes mtu;
  Count rails = 0;
  Count pcie_gen = 0;
  Count pcie_lanes = 0;
  Placement placement{};
  RoceOp roce_op{};
  Duration rnr_timer{};
  Bytes socket_buffer;
  Workload workload{};
  WorkloadDevice workload_device{};
  bool overlap = false;
  Count gemm_n = 0;
  Count fft_length = 0;
  Count workload_batch = 0;
  Count workload_buffers = 0;
  Duration workload_time{};
  Collective collective{};
  Count ranks = 0;
  Algorithm algorithm{};
  Protocol protocol{};
  Count channels = 0;
  std::string topology;
  Count hosts_per_leaf = 0;
  Count spines = 0;
  Pattern pattern{};
  bool pfc = false;
  bool ecn = false;
  Count flow = 0;

  /// The file that `topology` names, once `Catalog::resolve` has read it.
  std::shared_ptr<const Topology> topology_file;

  /// Which settings have a value, by their place in the settings table.
  std::bitset<64> known;
  /// Values of the platform or the profile that this cell changes, by dotted name.
  std::map<std::string, Value> overrides;

  // Programs may rely on the order of the members above, so later settings follow here.
  std::string sender_platform;
  Rate sender_link;
  Duration burst_time{};
  Duration burst_period{};
  BurstPhase burst_phase{};
  Duration stall_time{};
  Duration stall_period{};
  Duration workload_timeout{};
  std::string traffic;
  /// What `traffic` names, and the further platforms and profiles that the cell's hosts and flows
  /// name, once `Catalog::resolve` has read them.
  std::shared_ptr<const TrafficFile> traffic_file;
  std::shared_ptr<const NamedDescriptions> descriptions;
  Count gpus_per_thread = 0;
  Count llm_layers = 0;
  Count llm_hidden = 0;
  Count llm_parameters = 0;
  Precision llm_precision{};
  Parallelism llm_parallel{};
  Count llm_tokens = 0;
};

}  // namespace wiretwin
