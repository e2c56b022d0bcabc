// Some collectives in a row, each cut into rounds that take a channel's slots in turn.
#pragma once

#include "model/base/units.h"

namespace wiretwin::sim {

struct CollectiveSeries {
  Count collectives = 1;
  Count channels = 1;
  Count bundle = 1;    ///< How many channels, which would go in step, each of those stands for.
  double kernels = 1;  ///< As in `Cut`.
  Count rounds = 1;    ///< Parts of one collective on each channel.
  Count window = 1;
  Bytes block;
  Bytes bucket;  ///< What each rank's workload computes on before each collective; 0 if nothing.
  Duration kernel{};  ///< Or a kernel of an LLM's, which each rank runs then.
};

}  // namespace wiretwin::sim
