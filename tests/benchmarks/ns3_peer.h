// The benchmarks' peer: ns-3 simulating one saturated 100 Gb/s UDP flow.
#pragma once

#include <cstdint>

namespace wiretwin::benchmark {

/// Runs until about `packets` of 1024 B have arrived. Returns how many did.
std::int64_t run_ns3(std::int64_t packets);

}  // namespace wiretwin::benchmark
