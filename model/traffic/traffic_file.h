// A file of flows as it was written. What its hosts and settings mean depends on the cell.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/base/error.h"
#include "model/scenario/variable.h"
#include "model/traffic/flow_sizes.h"

namespace wiretwin {

inline constexpr Count kMostFlows = 1'000'000;
inline constexpr Count kMostFlowKinds = 10'000;
inline constexpr Bytes kTrafficSizeLimit = mebibytes(256);

/// The settings that some entries share.
struct FlowKind {
  std::vector<Assignment> settings;
  bool has_size = false;
  /// For a collective, its hosts' place in `TrafficFile::host_lists`; otherwise -1.
  Count ranks = -1;
  Location where;  ///< Of the first such entry.
};

struct PoissonArrivals {
  FlowSizes sizes;
  double load = 0;
  Count count = 0;  ///< 0 goes on for the duration.
};

struct TrafficEntry {
  // Places in the file's tables. A collective's hosts are both `from` and `to`.
  Count kind = 0;
  Count from = 0;
  Count to = 0;
  Bytes size;  ///< 0 if its flows have none, or draw theirs.
  Duration start{};
  std::shared_ptr<const PoissonArrivals> arrivals;
  int line = 0;
};

/// Hosts as they were written: names, numbers, ranges or `all`.
struct HostList {
  std::vector<std::string> words;
  int line = 0;  ///< Where it first stands.
};

struct TrafficFile {
  std::string path;
  std::vector<TrafficEntry> entries;
  std::vector<FlowKind> kinds;
  std::vector<HostList> host_lists;
};

/// YAML, or CSV with the same keys as columns. Throws InputError.
TrafficFile read_traffic(const TextFile& file);

/// Reads the file that the cell's `traffic` names, unless the cell has it. Throws InputError.
void load_traffic(Cell& cell);

/// Whether all flows share that setting, so that only the cell can have it.
bool is_of_network(std::string_view setting);

}  // namespace wiretwin
