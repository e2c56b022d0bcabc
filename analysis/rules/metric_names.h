// Names the figures of rows in SuperBench's shape, such as `roce/gbps:65536`.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/rows/row.h"

namespace wiretwin::rules {

/// The hosts that a row tells of. They are the same unless it is a pair's.
struct HostNames {
  bool is_pair() const { return source != target; }
  bool operator<(const HostNames& other) const {
    return source != other.source ? source < other.source : target < other.target;
  }

  std::string source;
  std::string target;
};

/// For rows that name no host.
inline constexpr std::string_view kUnnamedNode = "unnamed";

HostNames ends_of(const Row& row);

/// What the metrics of one row share.
struct Stem {
  std::string metric(std::string_view figure) const {
    return benchmark + "/" + std::string(figure) + ":" + cell;
  }

  std::string benchmark;  ///< The collective, or else the transport.
  std::string cell;       ///< The payload, and then each setting that tells its cells apart.
};

/// One for each row. A setting that a host decides, such as its link's rate, gives no name of its
/// own where it differs only between hosts: a host that came up slow must meet the others' mark.
std::vector<Stem> stems_of(std::span<const Row> rows, std::vector<std::string>& warnings);

}  // namespace wiretwin::rules
