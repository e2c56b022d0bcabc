#include "hw/collective/values.h"

#include <cstdint>

namespace wiretwin::hw {
namespace {

constexpr std::uint32_t kBases = 1U << 14U;
constexpr std::uint32_t kFactors = 1U << 7U;
static_assert(kMostRanks * (kBases + kFactors * kMostRanks) <= 1U << 24U, "FP32 has 24 bits");

/// The ranks that a value comes from: one, or for a sum all.
struct Contributors {
  std::uint32_t ranks = 0;
  std::uint32_t weight = 0;
};

/// Triangular numbers take each remainder of a power of two once, and no even steps.
Contributors origin_of(Count rank) {
  return {1, static_cast<std::uint32_t>(1 + rank * (rank + 1) / 2 % kMostRanks)};
}

Count sender_of(const RankProgram& program, Count block) {
  if (program.collective == Collective::sendrecv) {
    return (program.rank + program.ranks - 1) % program.ranks;
  }
  return program.collective == Collective::broadcast ? 0 : block;
}

float value_at(std::size_t place, Contributors origin) {
  const auto mixed = static_cast<std::uint32_t>((place + 1) * 0x9e3779b97f4a7c15 >> 40U);
  return static_cast<float>(origin.ranks * (mixed % kBases) +
                            origin.weight * (1 + mixed / kBases % kFactors));
}

}  // namespace

void fill_input(const RankProgram& program, std::span<float> input) {
  const Contributors own = origin_of(program.rank);
  for (std::size_t place = 0; place < input.size(); ++place) {
    input[place] = value_at(place, own);
  }
}

Count count_wrong(const RankProgram& program, std::span<const float> output) {
  Contributors all;
  for (Count rank = 0; rank < program.ranks; ++rank) {
    all = {all.ranks + 1, all.weight + origin_of(rank).weight};
  }
  const Collective collective = program.collective;
  if (collective == Collective::reduce && program.rank != 0) {
    return 0;  // Only the root has a result.
  }
  Count wrong = 0;
  for (Count part = 0; part < program.parts; ++part) {
    for (Count block = 0; block < program.blocks; ++block) {
      if (collective == Collective::reduce_scatter && block != program.rank) {
        continue;
      }
      const Contributors origin = adds_up(collective) ? all : origin_of(sender_of(program, block));
      const std::size_t from =
          program.offset(part, collective == Collective::all_to_all ? program.rank : block);
      const auto values = output.subspan(program.offset(part, block), program.block_values);
      for (std::size_t i = 0; i < values.size(); ++i) {
        wrong += values[i] == value_at(from + i, origin) ? 0 : 1;
      }
    }
  }
  return wrong;
}

}  // namespace wiretwin::hw
