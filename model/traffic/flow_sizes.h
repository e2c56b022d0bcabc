// A cumulative distribution of flows' sizes.
#pragma once

#include <vector>

#include "model/base/domain.h"
#include "model/base/files.h"

namespace wiretwin {

inline constexpr Domain kFlowSize = Domain::whole(1, 1e15, Unit::bytes);

class FlowSizes {
 public:
  /// Each line has a size and the share of flows that are no larger, which ends at 1 or at 100.
  /// Throws InputError.
  explicit FlowSizes(const TextFile& file);

  double mean_bytes() const;
  /// For a share from 0 up to 1. Sizes are evenly spread between two lines.
  Bytes at(double share) const;

 private:
  struct Point {
    double bytes = 0;
    double share = 0;
  };

  std::vector<Point> points_;
};

}  // namespace wiretwin
