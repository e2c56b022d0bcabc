// What happened when, over a stretch of one run. Both backends record it for `--trace`.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "model/base/units.h"

namespace wiretwin {

enum class TrackGroup { cores, nic, wire, gpu };
inline constexpr auto kTrackGroupNames =
    std::to_array<std::string_view>({"cores", "nic", "wire", "gpu"});

/// Times count from the start of the stretch.
struct Slice {
  Duration begin{};
  Duration end{};
};

/// When one thread, link or stream was busy. Its slices are in order and do not overlap.
struct Track {
  TrackGroup group{};
  std::string name;  ///< The stage, as `bottleneck` names it.
  std::vector<Slice> slices;
  std::string port;  ///< For a cable or its pauses in a fabric, such as `host1 to switch0`.
};

/// The state of the whole path at one time. The rates are those since the level before.
struct Level {
  Duration time{};
  Rate sent;          ///< Handed over by the sending threads.
  Rate arrived;       ///< Taken by the receiving threads.
  double queued = 0;  ///< Messages between the two.
  double calls = 0;   ///< Compute calls in flight.
  double ring = 0;    ///< Predicted: the most descriptors of one receive ring in use.
};

/// The queue of one switch port.
struct QueueTrace {
  std::string port;
  std::vector<Bytes> peaks;  ///< For each level, the longest that it was since the one before.
};

struct Timeline {
  std::vector<Track> tracks;
  std::vector<Level> levels;
  std::vector<QueueTrace> queues;
};

/// The most levels that a timeline of that many slices may have.
constexpr Count levels_for(Count slices) { return slices / 20; }

}  // namespace wiretwin
