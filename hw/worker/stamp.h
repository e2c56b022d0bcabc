// What the measuring loop writes into a message: a stamp at its start, and a pattern after that.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>

namespace wiretwin::hw {

/// Messages shorter than this go without a stamp, and so without a latency.
inline constexpr std::size_t kStampSize = 22;

/// In the host's byte order: x86-64 and aarch64 agree.
struct Stamp {
  static Stamp read(std::span<const std::byte> message) {
    Stamp stamp{};
    std::memcpy(&stamp.sequence, message.data(), 8);
    std::memcpy(&stamp.sent_ns, &message[8], 8);
    std::memcpy(&stamp.run_id, &message[16], 4);
    std::memcpy(&stamp.sender, &message[20], 2);
    return stamp;
  }

  void write(std::span<std::byte> message) const {
    std::memcpy(message.data(), &sequence, 8);
    std::memcpy(&message[8], &sent_ns, 8);
    std::memcpy(&message[16], &run_id, 4);
    std::memcpy(&message[20], &sender, 2);
  }

  std::int64_t sequence;
  std::int64_t sent_ns;
  std::uint32_t run_id;
  std::uint16_t sender;
};

/// Bytes that depend on `seed` and on their place. Any two or four make a float of modest size, so
/// a workload can compute on them however they are aligned.
void fill_pattern(std::span<std::byte> data, std::int64_t seed);
bool has_pattern(std::span<const std::byte> data, std::int64_t seed);

/// A whole message as the loop writes it under `--check-payload`: a stamp if it fits, then the
/// pattern for that stamp's sequence number, or for 0.
bool is_intact(std::span<const std::byte> message);

}  // namespace wiretwin::hw
