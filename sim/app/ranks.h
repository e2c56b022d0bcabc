// Every rank running its schedule: some collectives in a row, each cut into rounds that take a
// channel's slots in turn.
#pragma once

#include <deque>
#include <map>
#include <tuple>
#include <vector>

#include "model/workload/collective.h"
#include "sim/app/compute_call.h"
#include "sim/app/rank_links.h"
#include "sim/app/traffic.h"

namespace wiretwin::sim {

struct CollectiveSeries {
  Count collectives = 1;
  Count channels = 1;
  Count bundle = 1;  ///< How many channels, which would go in step, each of those stands for.
  Count rounds = 1;  ///< Parts of one collective on each channel.
  Count window = 1;
  Bytes block;
  Bytes bucket;  ///< What each rank computes on before each collective; 0 if nothing.
};

class Ranks final : public Traffic {
 public:
  /// `schedule` is that of the first channel. `on_finished` is called when the last rank has.
  Ranks(Inputs& inputs, Meter& meter, const std::vector<RankSite>& sites, const Schedule& schedule,
        const CollectiveSeries& series, Callback on_finished);

  /// About how much memory that many slots take.
  static double bytes_for(double slots) { return slots * sizeof(Slot); }

  void start() override;
  Count queued() const override { return links_.queued(); }
  bool pushes_back() const override { return true; }
  bool is_idle() const override { return has_finished() && links_.is_idle(); }

  bool has_finished() const { return running_ == 0; }
  /// The share of all parts that is done.
  double progress() const;
  /// Of one compute call; 0 if there are none.
  Duration compute_time() const { return calls_.empty() ? Duration{} : calls_.front().time(); }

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
    void on_computed() { owner->on_computed(*this); }

    Ranks* owner = nullptr;
    std::int32_t index = 0;
    Count computed = 0;
    Count launched = 0;
    bool is_busy = false;  ///< With a collective, or its launch.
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
  Duration moving_cost(const Slot& slot, Bytes sent) const;
  Span work(const Slot& slot, Duration fixed, Duration moving);

  void compute(RankState& rank);
  void on_computed(RankState& rank);
  void prepare(RankState& rank);
  void launch(RankState& rank);
  void fill_slots(Count rank, Count channel);
  void advance(Slot& slot);
  void post(Slot& slot);
  void finish(Slot& slot);
  void on_arrival(const RankMessage& message);
  void take(Slot& slot, Count from);

  World& world_;
  Meter& meter_;
  const CollectiveProfile& profile_;
  CollectiveSeries series_;
  Callback on_finished_;
  bool is_bulk_;
  bool overlaps_;
  RankLinks links_;
  std::deque<ComputeCall> calls_;
  std::vector<Schedule> schedules_;
  std::vector<RankState> ranks_;
  std::vector<Lane> lanes_;
  std::vector<Slot> slots_;
  std::deque<Resource> kernels_;
  std::multimap<MessageKey, std::int32_t> early_;  ///< The senders of what came before its step.
  Step step_;
  Count running_;
  Count parts_done_ = 0;
};

}  // namespace wiretwin::sim
