#include "hw/worker/stamp.h"

#include <algorithm>

namespace wiretwin::hw {
namespace {

constexpr std::size_t kWord = sizeof(std::uint64_t);

std::uint64_t word_at(std::size_t offset, std::int64_t seed) {
  std::uint64_t word =
      (static_cast<std::uint64_t>(seed) * 0x100000001 + offset + 1) * 0x9e3779b97f4a7c15;
  word ^= word >> 29U;
  return (word & 0x8383838383838383) | 0x3c3c3c3c3c3c3c3c;
}

}  // namespace

void fill_pattern(std::span<std::byte> data, std::int64_t seed) {
  for (std::size_t offset = 0; offset < data.size(); offset += kWord) {
    const std::uint64_t word = word_at(offset, seed);
    std::memcpy(&data[offset], &word, std::min(kWord, data.size() - offset));
  }
}

bool has_pattern(std::span<const std::byte> data, std::int64_t seed) {
  for (std::size_t offset = 0; offset < data.size(); offset += kWord) {
    const std::uint64_t word = word_at(offset, seed);
    if (std::memcmp(&data[offset], &word, std::min(kWord, data.size() - offset)) != 0) {
      return false;
    }
  }
  return true;
}

bool is_intact(std::span<const std::byte> message) {
  return message.size() < kStampSize
             ? has_pattern(message, 0)
             : has_pattern(message.subspan(kStampSize), Stamp::read(message).sequence);
}

}  // namespace wiretwin::hw
