// A fleet's hosts, as MPI, Slurm and SuperBench list them:
//
//   node1 slots=8
//   gpu[01-04],spare
//   node2 interface=eth2 workers=/opt/wiretwin   # A comment
#pragma once

#include <cstddef>
#include <vector>

#include "hw/control/hosts/endpoints.h"
#include "model/base/error.h"

namespace wiretwin::hw {

inline constexpr Bytes kHostFileSizeLimit = mebibytes(4);
inline constexpr std::size_t kMostHosts = 4096;

/// A line that is neither blank nor a comment, trimmed.
struct ListedLine {
  std::string text;
  Location where;
};

/// Without comments, which start at a `#` that begins a word.
std::vector<ListedLine> lines_of(const TextFile& file);

/// Throws InputError.
std::vector<Endpoint> read_host_file(const TextFile& file, const LaunchOptions& options);

}  // namespace wiretwin::hw
