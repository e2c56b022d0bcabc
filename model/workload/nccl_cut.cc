// How NCCL shares a call among channels and cuts it into slices, after its enqueue.cc.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "model/workload/nccl.h"

namespace wiretwin {
namespace {

/// A connection's buffer has this many steps, and a ring's bulk slice is two of them.
constexpr Count kStepsInSlice = 2;
constexpr Count kFlaggedSteps = 8;
constexpr Bytes kLl128Step{576'000};
/// Below this a ring's chunk is one slice, and a tree's with `ll128` shrinks no further.
constexpr Bytes kLeastSlice = kibibytes(32);
constexpr Bytes kLeastPatSlice = kibibytes(64);
/// What a channel's threads take in one pass, by `Protocol`. With less, a call has fewer channels.
constexpr auto kThreadsWorth = std::to_array<Count>({512L * 64, 512L * 8, 640L * 8});

/// The largest chunk of NVLS where a call has fewer than so many for each channel and rank.
constexpr auto kNvlsChunks = std::to_array<std::pair<Count, Bytes>>(
    {{64, kibibytes(64)}, {8, kibibytes(32)}, {2, kibibytes(16)}});

Count power_of_two_from(Count least) {
  return static_cast<Count>(std::bit_ceil(static_cast<std::uint64_t>(least)));
}

Bytes bulk_step(const CollectiveProfile& profile) { return profile.slice / kStepsInSlice; }

Bytes step_of(Protocol protocol, const CollectiveProfile& profile) {
  if (protocol == Protocol::ll128) {
    return kLl128Step;
  }
  return protocol == Protocol::bulk ? bulk_step(profile) : profile.low_latency_slice;
}

/// Each channel gets at least some traffic, however many there are.
Count channels_with_traffic(const Cell& cell, const CollectiveProfile& profile, Bytes size) {
  const Count passes = cell.collective == Collective::all_reduce ? 2 : 1;
  return pieces(size * (passes * (cell.protocol == Protocol::low_latency ? 4 : 1)),
                profile.channel_size);
}

/// Sends and receives have channels of their own, which the peers share out.
class Exchange {
 public:
  Exchange(const Cell& cell, const Platform& platform, const CollectiveProfile& profile, Bytes size)
      : cell_(cell),
        all_(power_of_two_from(nccl_rings(cell, platform, profile).channels)),
        chunk_(cell.hosts > 1 ? profile.exchange_slice : bulk_step(profile)),
        message_(size / schedule_of(cell, 0).blocks()) {}

  Count channels() const {
    const bool is_local = cell_.hosts == 1;
    // One channel is taken to carry 14 GB/s.
    const auto for_nic = static_cast<Count>(std::ceil(cell_.link.in_gbps() / 8 / 14));
    const Count most =
        is_local ? all_ : std::min(all_, power_of_two_from(std::max(cell_.rails, for_nic)));
    Count fair = most;
    while (fair > 1 && fair * cell_.ranks > all_) {
      fair /= 2;
    }
    Count channels = std::clamp<Count>(pieces(message_, chunk_ / (is_local ? 8 : 2)), 1, fair);
    while (message_ > chunk_ * (channels * (is_local ? 32 : 1)) && 2 * channels <= most) {
      channels *= 2;
    }
    return channels;
  }

  double kernels(Count channels) const {
    const auto peers =
        static_cast<double>(cell_.collective == Collective::all_to_all ? cell_.ranks - 1 : 1);
    return std::clamp(static_cast<double>(all_) / static_cast<double>(channels), 1.0, peers);
  }

  Bytes slice(Count channels) const {
    const Bytes part = message_ / channels;
    if (cell_.hosts == 1 || part >= chunk_ * 8) {
      return chunk_;
    }
    return chunk_ / (part < chunk_ ? 4 : 2);
  }

 private:
  const Cell& cell_;
  Count all_;
  Bytes chunk_;
  Bytes message_;
};

/// Smaller chunks keep every level of the tree at work.
Bytes ll128_tree_slice(const Cell& cell, Bytes on_channel) {
  const auto per_host = static_cast<double>(cell.ranks) / static_cast<double>(cell.hosts);
  const double hops = 1 + std::floor(std::log2(static_cast<double>(cell.hosts))) + 0.1 * per_host;
  Bytes slice = kLl128Step;
  for (const auto& [slices_a_hop, least] : {std::pair{64, kLeastSlice * 4}, {16, kLeastSlice}}) {
    while (static_cast<double>(on_channel / slice) < hops * slices_a_hop / per_host &&
           slice > least) {
      slice = slice / 2;
    }
  }
  return slice;
}

Bytes slice_of(const Cell& cell, const CollectiveProfile& profile, Bytes size, Count channels) {
  Bytes slice = step_of(cell.protocol, profile);
  if (uses_nvswitch(cell.algorithm)) {
    slice = kibibytes(128);
    for (const auto& [chunks, smaller] : kNvlsChunks) {
      slice = size < slice * (chunks * channels * (cell.ranks / cell.hosts)) ? smaller : slice;
    }
  } else if (cell.algorithm == Algorithm::pat) {
    const Count chunks = cell.collective == Collective::all_gather ? 32 : 16;
    while (size < slice * (chunks * channels) && slice > kLeastPatSlice) {
      slice = slice / 2;
    }
  } else if (cell.algorithm == Algorithm::tree && cell.protocol == Protocol::ll128) {
    slice = ll128_tree_slice(cell, size / channels);
  }
  return slice;
}

}  // namespace

bool is_run_by_nccl(const Cell& cell, const CollectiveProfile& profile) {
  const bool is_another =
      cell.algorithm == Algorithm::all_pairs || cell.algorithm == Algorithm::hierarchical;
  return profile.nccl_tuner && !profile.prefers_all_pairs &&
         (is_exchange(cell.collective) || !is_another);
}

Count nccl_channels(const Cell& cell, const Platform& platform, const CollectiveProfile& profile) {
  const Bytes size = bucket_of(cell);
  if (is_exchange(cell.collective)) {
    return Exchange(cell, platform, profile, size).channels();
  }
  Count channels = nccl_rings(cell, platform, profile).channels;
  if (uses_nvswitch(cell.algorithm)) {
    channels = std::min<Count>(profile.channels,
                               platform.gpu.generation == GpuGeneration::blackwell ? 32 : 16);
  } else {
    const bool is_by_rank =
        cell.algorithm == Algorithm::ring && cell.protocol == Protocol::low_latency;
    const Bytes worth = Bytes{kThreadsWorth.at(static_cast<std::size_t>(cell.protocol))} *
                        (is_by_rank ? cell.ranks : 1);
    channels = std::clamp<Count>(size / worth, 1, channels);
  }
  return std::min(channels, channels_with_traffic(cell, profile, size));
}

Cut nccl_cut(const Setup& setup, Bytes size) {
  const Cell& cell = setup.cell;
  const CollectiveProfile& profile = setup.software.collective;
  const Schedule schedule = schedule_of(cell, 0);
  const Count elements = ceil_div(pieces(size, kElement), schedule.blocks());
  const bool is_bulk = cell.protocol == Protocol::bulk;
  Cut cut{.window = is_bulk ? kStepsInSlice * profile.window : kFlaggedSteps,
          .channels = std::min(cell.channels, elements)};
  Bytes slice;
  if (is_exchange(cell.collective)) {
    const Exchange exchange(cell, setup.platform, profile, size);
    cut.kernels = exchange.kernels(cut.channels);
    slice = cell.protocol == Protocol::low_latency ? profile.low_latency_slice
                                                   : exchange.slice(cut.channels);
  } else {
    cut.channels = std::min(cut.channels, channels_with_traffic(cell, profile, size));
    slice = slice_of(cell, profile, size, cut.channels);
  }
  const Bytes on_channel = kElement * ceil_div(elements, cut.channels);
  Count rounds = pieces(on_channel, slice);
  if (cell.algorithm == Algorithm::ring && schedule.blocks() > 1) {
    // The kernel takes one chunk all round the ring before the next. A bulk chunk is two slices.
    cut.window = is_bulk && on_channel > kLeastSlice ? std::min<Count>(2, profile.window) : 1;
    rounds = is_bulk ? cut.window * pieces(on_channel, profile.slice * cut.window) : rounds;
  } else if (cell.algorithm == Algorithm::tree || cell.algorithm == Algorithm::nvls_tree) {
    // A slice comes back down only after those behind it have gone up.
    cut.window = std::max(cut.window, 2 * schedule.steps());
  }
  cut.parts = cut.channels * rounds;
  cut.block = kElement * ceil_div(elements, cut.parts);
  return cut;
}

}  // namespace wiretwin
