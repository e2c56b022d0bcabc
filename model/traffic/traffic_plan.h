// A traffic file's flows as one cell has them: each with its hosts, its start and its settings.
#pragma once

#include <deque>
#include <vector>

#include "model/scenario/setup.h"
#include "model/traffic/traffic_file.h"

namespace wiretwin {

/// Flows with no size stay for the whole run, and each takes threads of its own.
inline constexpr Count kMostLastingFlows = 4096;

struct PlannedFlow {
  Count kind = 0;
  Count from = 0;  ///< Hosts, from 0.
  Count to = 0;
  Bytes size;  ///< 0 for a collective, and for a stream that lasts.
  Duration start{};
  /// Whether it came by chance. Such a flow may finish after the duration.
  bool is_drawn = false;
};

struct PlannedKind {
  /// As a cell of its own between two hosts, or a collective's. It refers to the cell's set-up.
  Setup setup;
  std::vector<Count> ranks;  ///< A collective's hosts.
};

struct TrafficPlan {
  std::deque<PlannedKind> kinds;
  std::vector<PlannedFlow> flows;  ///< In the file's order, and an entry's arrivals in theirs.
};

/// Throws InputError for whatever `plan_traffic` would.
void check_traffic(const Setup& setup);

TrafficPlan plan_traffic(const Setup& setup);

}  // namespace wiretwin
