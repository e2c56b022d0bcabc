// Pairs hosts by how far apart an InfiniBand fabric puts them.
#pragma once

#include <string>
#include <vector>

#include "hw/fleet/rounds.h"

namespace wiretwin::hw {

struct FabricFiles {
  TextFile ibnetdiscover;
  /// For each host a line `VM_hostname NAME`, then its GUIDs, bare or as `ibstat` prints them.
  TextFile ibstat;
};

/// In cables: two hosts on one switch are 2 apart.
struct Distances {
  Count least = 2;
  Count most = 6;
};

struct RoundsByDistance {
  Rounds rounds;
  std::vector<std::string> warnings;  ///< Of hosts that the files do not place.
};

/// A round for each distance that has pairs. Each host takes the first free one after it that is so
/// far away, so the rounds are a sample of all pairs. Throws InputError.
RoundsByDistance rounds_by_distance(const std::vector<std::string>& hosts, const FabricFiles& files,
                                    Distances distances);

}  // namespace wiretwin::hw
