// Every rank running its schedule, for a series of collectives.
#pragma once

#include <deque>
#include <map>
#include <tuple>
#include <vector>

#include "model/workload/collective.h"
#include "sim/app/compute_call.h"
#include "sim/app/traffic.h"
#include "sim/collective/rank_links.h"
#include "sim/collective/step_costs.h"

namespace wiretwin::sim {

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
  /// The mean over ranks of when each finished.
  Duration mean_finish() const { return mean_finish_; }
  /// When the last rank had finished the first collective.
  Duration first_finish() const { return first_finish_; }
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
    StepData received;
    bool is_working = false;
    bool has_steps = false;
    Instant work_end;
    Duration usable_after{};  ///< As in `StepWork`.
  };

  struct RankState {
    void launch() { owner->launch(*this); }
    void on_computed() { owner->on_computed(*this); }
    void on_done() { owner->on_done(*this); }

    Ranks* owner = nullptr;
    std::int32_t index = 0;
    Count computed = 0;
    Count launched = 0;
    bool is_busy = false;  ///< With a collective, or its launch.
    Count unfinished = 0;  ///< Parts of the present collective.
  };

  /// One group of a channel's threads.
  struct KernelGroup {
    Gauge& gauge;
    Server server;
    Duration lent{};  ///< Of its share of NVLink.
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
  StepData data_of(const Slot& slot, const std::vector<Transfer>& transfers) const;
  Span work(Slot& slot, const StepData& sent);

  void compute(RankState& rank);
  void on_computed(RankState& rank);
  void prepare(RankState& rank);
  void launch(RankState& rank);
  void on_done(RankState& rank);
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
  StepCosts costs_;
  bool overlaps_;
  RankLinks links_;
  std::deque<ComputeCall> calls_;
  std::vector<Schedule> schedules_;
  std::vector<RankState> ranks_;
  std::vector<Lane> lanes_;
  std::vector<Slot> slots_;
  std::vector<KernelGroup> kernels_;
  std::multimap<MessageKey, std::int32_t> early_;  ///< The senders of what came before its step.
  Step step_;
  Count running_;
  Count parts_done_ = 0;
  Instant started_at_;
  Duration mean_finish_{};
  Duration first_finish_{};
};

}  // namespace wiretwin::sim
