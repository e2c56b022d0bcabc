// Runs the flows that end: streams of some size, and collectives. Each has threads and connections
// only while it runs, so a million of them take little more memory than a few.
#pragma once

#include <functional>
#include <list>
#include <map>

#include "sim/flows/listed_traffic.h"

namespace wiretwin::sim {

/// A flow at its end.
struct EndedFlow {
  /// Whether all its data arrived.
  bool is_whole() const { return has_finished && counts.dropped() == 0; }

  Count number = 0;
  Span life;
  bool has_finished = false;  ///< If not, the run ended first.
  Counts counts;
  const Meter& meter;  ///< Its totals include those of earlier flows.
};

class Transfers : Pinned {
 public:
  Transfers(Testbed& testbed, ListedTraffic& traffic, std::function<void(const EndedFlow&)> on_end);

  void begin(Count flow);
  Count running() const { return std::ssize(running_); }
  /// As `Traffic::queued`.
  Count queued() const;
  /// Reports those that still run as unfinished, if they are of that origin. They run on unseen.
  void give_up(bool drawn_too);

 private:
  /// Flows whose counts mean the same can take turns at a meter.
  using MeterKind = std::pair<bool, Count>;

  struct Running {
    void on_finished() { owner->end(*this, true); }

    Transfers* owner = nullptr;
    Count number = 0;
    Instant began;
    MeterKind kind;
    Meter* meter = nullptr;
    Counts before;
    std::unique_ptr<Traffic> traffic;
    std::list<Running>::iterator place;
    bool is_reported = false;
  };

  void end(Running& flow, bool has_finished);
  void clear_away();

  Testbed& testbed_;
  ListedTraffic& traffic_;
  std::function<void(const EndedFlow&)> on_end_;
  std::list<Running> running_;
  std::list<Running> ended_;  ///< Their last acknowledgements or timers may still be under way.
  std::size_t clear_at_ = 0;
  std::map<MeterKind, std::vector<Meter*>> spare_meters_;
};

}  // namespace wiretwin::sim
