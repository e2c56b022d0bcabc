// The benchmarks' peer: ns-3 simulating saturated links.
#pragma once

#include <cstdint>
#include <vector>

namespace wiretwin::benchmark {

/// One UDP flow at 100 Gb/s, until about `packets` of 1024 B have arrived. Returns how many did.
std::int64_t run_ns3(std::int64_t packets);

/// The same for packets of 4096 B from `senders` hosts, through one node, to one host at 200 Gb/s.
std::int64_t run_ns3_incast(std::int64_t packets, std::uint32_t senders);

/// Some hosts that send to one more through a drop-tail switch, on cables of one rate.
struct SharedPort {
  std::uint32_t senders = 0;
  double gbps = 0;
  std::int64_t buffer_bytes = 0;
};

/// All send `burst` datagrams at once in every `period`, which is in seconds.
double ns3_udp_loss_pct(const SharedPort& port, std::uint32_t payload, int burst, double period);
/// The goodput of one CUBIC flow from each, at MTU 1500.
double ns3_tcp_gbps(const SharedPort& port, double seconds);

/// A TCP flow of some size, between hosts that count from 0.
struct PeerFlow {
  std::uint32_t from = 0;
  std::uint32_t to = 0;
  std::int64_t bytes = 0;
  double start_s = 0;
};

/// Leaves of 16 hosts, each cabled to 16 spines, at 100 Gb/s and MTU 9000. Returns the bytes that
/// arrive.
double run_ns3_flows(std::uint32_t hosts, const std::vector<PeerFlow>& flows);

}  // namespace wiretwin::benchmark
