// Runs one rank's program over a mesh, without ever waiting.
//
// A channel's part `p` begins once all up to `p - window` have ended, and ends when its receives
// are in and the mesh has taken its sends. A piece for a later step of a part under way is put
// aside; one for a part that has not begun stays in the mesh, and holds up its route. That cannot
// deadlock: its sender had ended this rank's oldest part, so nothing of that part is behind it.
#pragma once

#include <deque>
#include <span>
#include <string>
#include <vector>

#include "hw/collective/plan.h"

namespace wiretwin::hw {

class Executor {
 public:
  /// `memory` holds the input and then the output. The input never changes, so every collective
  /// has the same result. The program, the mesh and the memory must outlive the executor.
  Executor(const RankProgram& program, Mesh& mesh, std::span<float> memory);

  std::span<float> input() const { return memory_.first(program_.values()); }
  std::span<float> output() const { return memory_.last(program_.values()); }

  /// Begins a collective, after the last one is done.
  void start();
  /// Does what can be done now, and returns whether there was anything. Throws
  /// std::runtime_error for a piece that the schedule does not have.
  bool advance();
  bool is_done() const;
  /// Such as `receiving from rank 3`.
  std::string activity() const;

 private:
  struct Early {
    std::size_t route = 0;
    BlockHeader label;
    std::vector<float> values;
  };

  struct Part {
    Count index = 0;
    std::size_t step = 0;
    Count awaited = 0;  ///< Blocks of this step.
    Count unsent = 0;
    std::vector<bool> is_written;  ///< For each block; if not, its values are still the input's.
    std::vector<Early> early;
  };

  /// `oldest` and `next` count the channel's own parts, which take the window's places in turn.
  struct ChannelState {
    Part& part(Count number) { return window[static_cast<std::size_t>(number) % window.size()]; }

    std::span<const Step> steps;
    std::vector<Part> window;
    Count first = 0;
    Count parts = 0;
    Count oldest = 0;
    Count next = 0;
  };

  struct Unsent {
    Piece piece;
    Part* part = nullptr;
  };

  bool send(std::size_t route);
  bool receive(std::size_t route);
  bool slide(ChannelState& channel);
  void enter_steps(const ChannelState& channel, Part& part);
  void take_early(const Step& step, Part& part);
  void apply(const Step& step, Part& part, std::size_t route, const Piece& piece);
  void keep_own_blocks(const Part& part);
  Count block_of(const Transfer& transfer, Count index) const;
  std::span<const float> current(const Part& part, Count block) const;
  [[noreturn]] void reject(std::size_t route) const;

  const RankProgram& program_;
  Mesh& mesh_;
  std::span<float> memory_;
  std::vector<ChannelState> channels_;
  std::vector<std::deque<Unsent>> unsent_;  ///< For each route.
  std::vector<std::vector<float>> spares_;
  Count parts_before_;  ///< Those of all earlier collectives.
};

}  // namespace wiretwin::hw
