// Buffers of packets as a network might deliver them, for checking any engine.
#pragma once

#include <string>
#include <vector>

#include "hw/compute/engine.h"

namespace wiretwin::testing {

enum class Delivery { in_order, shuffled, missing, duplicated };

struct Traffic {
  Transport transport = Transport::dpdk;
  Bytes header;
  Bytes payload;
  Count batch = 0;
  Delivery delivery{};
};

struct Trial {
  Trial(const Traffic& traffic_to_make, Workload workload, Count length);

  /// For a copy of `frames` at `base`.
  std::vector<hw::Arrival> arrivals_at(const std::byte* base) const;
  std::vector<hw::Arrival> arrivals() const { return arrivals_at(frames.data()); }
  std::string name() const;

  Traffic traffic;
  hw::ComputeTask task;
  std::vector<std::byte> frames;  ///< Headers are NaNs, so that any that is left shows.
  std::vector<std::uint64_t> sequences;
};

/// Every workload and delivery, at odd sizes and alignments.
std::vector<Trial> small_trials();

/// Runs the trial's call between two on other data, with all three in flight. `frames` is a copy of
/// the trial's, where the path wants it.
std::vector<float> result_of(const Trial& trial, hw::Engine& engine, ComputePath path,
                             const std::byte* frames);

}  // namespace wiretwin::testing
