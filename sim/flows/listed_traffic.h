// A traffic file's flows, with the settings of each, ready for any number of testbeds.
#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "model/traffic/traffic_plan.h"
#include "sim/collective/ranks.h"
#include "sim/run/testbed.h"

namespace wiretwin::sim {

/// Flows are numbered from 0, in the file's order.
class ListedTraffic : Pinned {
 public:
  /// `inputs` are the cell's.
  explicit ListedTraffic(Inputs& inputs);

  Count size() const { return std::ssize(plan_.flows); }
  const PlannedFlow& operator[](Count flow) const {
    return plan_.flows[static_cast<std::size_t>(flow)];
  }
  const PlannedKind& kind_of(Count flow) const { return plan_.kinds[kind_number(flow)]; }
  /// Whether it goes on until its time is up, and not until some data has arrived.
  bool lasts(Count flow) const {
    return (*this)[flow].size == Bytes{} && kind_of(flow).ranks.empty();
  }
  bool are_all_paced() const;
  /// When the senders of a flow that lasts stop.
  Instant until(Count flow) const;
  FlowInfo info_of(Count flow);
  /// Why it is beyond the simulator; otherwise empty.
  const std::string& excess() const { return excess_; }

  /// The cell's hosts and network, with no traffic. An idle one has no cable events either.
  std::unique_ptr<Testbed> build(Fidelity fidelity, bool is_idle, Tracer tracer = {});
  /// For a flow that lasts.
  std::unique_ptr<Stream> make_lasting(Testbed& testbed, Count flow, Meter& meter);
  /// For one that does not.
  std::unique_ptr<Traffic> make_transfer(Testbed& testbed, Count flow, Meter& meter,
                                         Callback on_finished);

  /// After a run: the stated settings that had no effect, with the place of those that a flow has.
  std::vector<std::string> ignored() const;

 private:
  struct KindState {
    KindState(const Setup& setup, Inputs& whole) : inputs(setup, &whole) {}

    Inputs inputs;
    Count flows = 0;
    CollectiveSeries series;
  };

  std::size_t kind_number(Count flow) const { return static_cast<std::size_t>((*this)[flow].kind); }
  std::unique_ptr<Stream> make_listed(Testbed& testbed, Meter& meter, ListedFlow listed);

  Inputs& inputs_;
  TrafficPlan plan_;
  std::deque<KindState> kinds_;
  std::vector<Count> places_;  ///< Each flow's among those of its kind.
  std::string excess_;
};

}  // namespace wiretwin::sim
