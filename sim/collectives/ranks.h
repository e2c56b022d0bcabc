// Every rank running its schedule: some collectives in a row, each cut into rounds that take a
// channel's slots in turn.
#pragma once

#include <deque>
#include <map>
#include <tuple>
#include <vector>

#include "model/workload/collective.h"
#include "sim/collectives/network.h"

namespace wiretwin::sim {

struct CollectiveSeries {
  Count collectives = 1;
  Count channels = 1;
  Count rounds = 1;  ///< Parts of one collective on each channel.
  Count window = 1;
  Bytes block;
  Bytes train_size;
  Duration compute{};  ///< Before each collective.
};

class Ranks : Pinned {
 public:
  Ranks(World& world, const Setup& setup, const CollectiveSeries& series);

  /// When the last rank finished. Throws std::logic_error if some never does.
  Duration run();

 private:
  /// One part at one rank. It holds its slot until its last message has been taken, as data holds
  /// its place in a receiver's buffer.
  struct Slot {
    void post() { owner->post(*this); }
    void finish() { owner->finish(*this); }

    Ranks* owner = nullptr;
    std::int32_t rank = 0;
    std::int32_t channel = 0;
    Count round = -1;
    Count step = 0;
    Count missing = 0;  ///< Of the step's receives.
    Count untaken = 0;  ///< Of all its sends.
    Bytes received;
    bool reduces = false;
    bool is_working = false;
    bool has_steps = false;
    Instant work_end;
  };

  struct RankState {
    void launch() { owner->launch(*this); }

    Ranks* owner = nullptr;
    std::int32_t index = 0;
    Count launched = 0;
    Count unfinished = 0;  ///< Parts of the present collective.
  };

  struct Lane {
    Count next_round = 0;
    /// Where most of a rank's steps are empty, those that are not.
    std::vector<Count> busy_steps;
  };

  /// The receiver, the channel, the round and the step.
  using MessageKey = std::tuple<std::int32_t, std::int32_t, Count, Count>;

  std::size_t lane_index(Count rank, Count channel) const;
  Slot& slot_of(Count rank, Count channel, Count round);
  Count next_step(const Slot& slot) const;
  void note_busy_steps();
  Duration moving_time(const Slot& slot, Bytes sent) const;
  Instant book(const Slot& slot, Duration work);

  void prepare(RankState& rank);
  void launch(RankState& rank);
  void fill_slots(Count rank, Count channel);
  void advance(Slot& slot);
  void post(Slot& slot);
  void finish(Slot& slot);
  void on_arrival(const RankMessage& message);
  void take(Slot& slot, Count from);

  World& world_;
  const Setup& setup_;
  const CollectiveProfile& profile_;
  CollectiveSeries series_;
  RankNetwork network_;
  std::vector<Schedule> schedules_;
  std::vector<RankState> ranks_;
  std::vector<Lane> lanes_;
  std::vector<Slot> slots_;
  std::deque<Stage> kernels_;
  std::multimap<MessageKey, std::int32_t> early_;  ///< The senders of what came before its step.
  Step step_;
  Train job_{Fidelity::fast};
  Count running_;
  Instant end_;
};

}  // namespace wiretwin::sim
