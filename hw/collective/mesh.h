// What a backend gives a collective: one rank's connections to its peers, all driven by one thread.
// Only `poll` and `connect` may wait. Errors are thrown as for a `Link`.
#pragma once

#include <chrono>
#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "hw/protocol/messages.h"

namespace wiretwin::hw {

/// One end of a connection that carries one channel's blocks one way, reliably and in order.
struct MeshRoute {
  std::string activity() const {
    return (sends ? "sending to rank " : "receiving from rank ") + std::to_string(peer);
  }

  Count peer = 0;
  Count channel = 0;
  bool sends = false;
  Count rail = 0;
  Bytes block;
};

/// The most blocks that a mesh keeps memory for at a route's receiving end.
inline constexpr Count kBlocksBuffered = 8;

/// Travels ahead of each block.
struct BlockHeader {
  std::int64_t part = 0;  ///< Counted on through all collectives.
  std::int32_t step = 0;
  std::int32_t block = 0;  ///< Counted within its transfer.
};

inline constexpr Bytes kLabelSize{sizeof(BlockHeader)};

struct Piece {
  BlockHeader label;
  std::span<const float> values;
};

inline Piece piece_in(std::span<const std::byte> frame) {
  BlockHeader label;
  std::memcpy(&label, frame.data(), sizeof label);
  const auto rest = frame.subspan(sizeof label);
  return {label, {reinterpret_cast<const float*>(rest.data()), rest.size() / sizeof(float)}};
}

/// Its constructor opens the devices. A route is named by its place among those that it was given.
class Mesh {
 public:
  virtual ~Mesh() = default;

  virtual Address address(std::size_t route) = 0;
  /// All ranks connect at the same time. All values that will be sent lie in `memory`.
  virtual void connect(std::span<const RouteAddress> peers, std::span<float> memory) = 0;

  /// Returns whether it has taken the whole piece; if not, the route's next must be the same.
  virtual bool send(std::size_t route, const Piece& piece) = 0;
  /// Whether it has done with the values of all pieces that it took.
  virtual bool is_flushed() = 0;

  /// The route's oldest piece, until that is released. Keeping one holds up no other route.
  virtual std::optional<Piece> peek(std::size_t route) = 0;
  virtual void release(std::size_t route) = 0;

  /// Takes note of arrivals and completions. If there is nothing new, sleeps until there is.
  virtual void poll(std::chrono::milliseconds patience) = 0;

  /// Throws if a link has gone down.
  virtual void check_health() = 0;
  virtual DeviceCounts counts() = 0;
  virtual Facts facts() = 0;
};

/// The job outlives the mesh.
using OpenMesh = std::unique_ptr<Mesh> (*)(const Job& job, std::span<const MeshRoute> routes);

}  // namespace wiretwin::hw
