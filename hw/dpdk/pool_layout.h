// Where the buffers of a pool lie in memory that is not DPDK's.
#pragma once

#include "model/base/units.h"

namespace wiretwin::hw::dpdk {

/// mlx5 registers only the pages in which some buffer starts, so none may cross into the next. It
/// also sorts all the pages so far for each new one, so they are large.
struct PoolLayout {
  static constexpr Bytes kPageSize = mebibytes(2);

  Count per_page() const { return kPageSize / stride; }
  Count pages() const { return ceil_div(buffers, per_page()); }
  Bytes size() const { return kPageSize * pages(); }

  /// Each page is one area to DPDK, which fills an area with buffers end to end.
  static Bytes area_offset(Count page) { return kPageSize * page; }
  Bytes area_size() const { return stride * per_page(); }

  Count buffers = 0;
  Bytes stride;  ///< A buffer with its headroom.
};

}  // namespace wiretwin::hw::dpdk
