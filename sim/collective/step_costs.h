// What each step of a collective costs the kernel, or the thread, that runs it.
#pragma once

#include "model/workload/schedule.h"
#include "sim/collective/series.h"
#include "sim/core/inputs.h"

namespace wiretwin::sim {

/// What one step sends, or receives.
struct StepData {
  Bytes all() const { return in_host + beyond; }
  bool is_empty() const { return all() == Bytes{}; }

  Bytes in_host;
  Bytes beyond;
  bool reduces = false;
};

struct StepWork {
  /// A kernel's threads work in groups, which run side by side. This one does the step.
  Count group = 0;
  Duration fixed{};
  Duration moving{};
  Duration stalled{};  ///< The part of `moving` in which its stores wait for NVLink.
  /// Into `moving`, when a peer in the host may begin on the data. With flags it need not wait for
  /// all.
  Duration usable_after{};
};

class StepCosts {
 public:
  StepCosts(Inputs& inputs, const Schedule& schedule, const CollectiveSeries& series);

  Count groups() const { return groups_; }
  /// Whether a rank in a tree adds up what all its children send in one pass, as it sends it on.
  bool joins_steps() const { return joins_steps_; }
  /// A kernel takes what came and writes what goes in one pass. A thread sends from where data is.
  StepWork work(const StepData& received, const StepData& sent) const;
  /// What a message of that step puts on its link.
  Bytes on_link(Bytes data, bool is_in_host, bool reduces) const;

  /// Before each collective.
  Duration launch() const { return launch_; }
  /// What the launching thread spends on each, for all its GPUs.
  Duration enqueue() const { return enqueue_; }

 private:
  Duration copying(Bytes size, const StepData& received, const StepData& sent) const;
  Duration storing(Bytes on_link) const;
  StepWork switched_work(const StepData& received, const StepData& sent) const;

  const CollectiveProfile& profile_;
  Collective collective_;
  Protocol protocol_;
  Count per_host_;
  bool uses_switch_;
  bool is_exchange_;
  bool joins_steps_ = false;
  Count groups_ = 1;
  Duration fixed_;
  Duration launch_;
  Duration enqueue_{};
  // One channel's share of each. A share of 0 is no limit.
  Rate multiprocessors_;
  Rate memory_;
  Rate host_memory_;
  Rate nvlink_;
};

}  // namespace wiretwin::sim
