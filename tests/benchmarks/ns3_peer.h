// The benchmarks' peer: ns-3 simulating saturated links.
#pragma once

#include <cstdint>

namespace wiretwin::benchmark {

/// One UDP flow at 100 Gb/s, until about `packets` of 1024 B have arrived. Returns how many did.
std::int64_t run_ns3(std::int64_t packets);

/// The same for packets of 4096 B from `senders` hosts, through one node, to one host at 200 Gb/s.
std::int64_t run_ns3_incast(std::int64_t packets, std::uint32_t senders);

}  // namespace wiretwin::benchmark
