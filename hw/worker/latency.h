// Latencies from the times in messages' stamps.
#pragma once

#include <algorithm>

#include "hw/worker/run_times.h"
#include "model/base/histogram.h"

namespace wiretwin::hw {

inline constexpr std::chrono::seconds kLongestLatency(1000);

/// With all its buckets, so that none is allocated later.
inline Histogram new_latencies() {
  Histogram latencies;
  latencies.add(kLongestLatency, 0);
  return latencies;
}

inline Duration time_since(std::int64_t sent_ns, Clock::time_point now) {
  // Unsigned, because a corrupt stamp may hold anything.
  const std::chrono::nanoseconds latency(static_cast<std::uint64_t>(in_ns(now)) -
                                         static_cast<std::uint64_t>(sent_ns));
  return std::clamp<std::chrono::nanoseconds>(latency, {}, kLongestLatency);
}

}  // namespace wiretwin::hw
