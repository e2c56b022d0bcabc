// What a collective's settings come to: its ranks' places, its algorithm, and how it is cut up.
#pragma once

#include <string>

#include "model/rows/row.h"
#include "model/scenario/setup.h"
#include "model/workload/schedule.h"

namespace wiretwin {

/// The data are FP32 values, and the reduction is their sum.
inline constexpr Bytes kElement{4};

/// A collective is cut into parts, each a small collective with blocks of its own. Part `p` runs on
/// channel `p % channels`. The last elements may be padding, which travels too.
struct Cut {
  Count parts = 0;
  Bytes block;
  Count window = 0;    ///< How many of a channel's parts a rank has under way at once.
  Count channels = 0;  ///< Those of the cell's that have any data.
  /// Of each channel. NCCL gives each peer of an all-to-all kernels of its own.
  double kernels = 1;
};

/// The cell must be resolved.
Schedule schedule_of(const Cell& cell, Count channel);
/// For one collective of `size`, which is the cell's payload unless a step splits that.
Cut cut_of(const Setup& setup, Bytes size);

/// Bus bandwidth over algorithm bandwidth, as nccl-tests defines them.
double bus_factor(Collective collective, Count ranks);
/// The bytes that travel, flags included, for one of data.
double wire_factor(Protocol protocol);
/// Whether the NIC reads and writes a collective's data in the GPU's own memory.
bool has_gpudirect(const Cell& cell, const Platform& platform);
/// Why the cables cannot carry the resolved cell's schedule; empty if they can.
std::string missing_cables(const Cell& cell);
/// Fills in `time_us`, and both bandwidths or an LLM's `tokens_per_s`.
void set_collective_time(Outcome& outcome, const Cell& cell, double time_us);

/// Whether the cell is a step that computes before each of `workload_buffers` collectives.
inline bool computes_first(const Cell& cell) {
  return !cell.is_llm_step() && (cell.has_workload() || cell.workload_time > Duration{});
}

/// The size of each of them, or of the only one.
inline Bytes bucket_of(const Cell& cell) {
  return Bytes{ceil_div(cell.payload.count(), computes_first(cell) ? cell.workload_buffers : 1)};
}

/// For `make_setup`, before and after the other defaults. Both throw SettingError.
void place_ranks(Cell& cell, const Platform& platform, const Software& software);
void add_collective_defaults(Cell& cell, const Platform& platform, const Software& software);

}  // namespace wiretwin
