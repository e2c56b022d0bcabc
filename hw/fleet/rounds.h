// Who sends to whom, and when. The patterns and the plan file's format are SuperBench's.
#pragma once

#include <compare>
#include <cstddef>
#include <string>
#include <vector>

#include "model/base/files.h"

namespace wiretwin::hw {

/// Two hosts, by their places in the host file, from 0. The client sends to the server.
struct HostPair {
  auto operator<=>(const HostPair&) const = default;

  std::size_t server = 0;
  std::size_t client = 0;
};

/// Pairs that run at the same time.
using Round = std::vector<HostPair>;
using Rounds = std::vector<Round>;

/// A round-robin tournament, in which every two hosts meet once. In all three patterns, a lone host
/// is paired with itself.
Rounds pair_wise(std::size_t hosts);
Rounds many_to_one(std::size_t hosts);
Rounds one_to_many(std::size_t hosts);

/// The rounds, and then each again in the other direction.
Rounds there_and_back(const Rounds& rounds);

/// A round a line, such as `0,3;1,2`. Throws InputError.
Rounds read_rounds(const TextFile& file, std::size_t hosts);
std::string format_rounds(const Rounds& rounds);

}  // namespace wiretwin::hw
