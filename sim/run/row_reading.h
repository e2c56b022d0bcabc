// Turns a finished run into rows.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/rows/row.h"
#include "sim/run/loads.h"

namespace wiretwin::sim {

/// The `method` column.
std::string method_of(const Detail& detail, bool is_extrapolated, bool is_unsettled = false);

/// What to say if PFC has stopped links for good; otherwise empty.
std::string deadlock_note(const Network& network);

/// Adds up flows' counts into a row's figures.
class CountSum {
 public:
  void add(const FlowInfo& info, const Counts& counts);
  /// Rates are over that time.
  void fill(Outcome& outcome, Duration time, bool is_fabric) const;

 private:
  Counts each_way_;
  double bits_ = 0;
  double bits_in_vain_ = 0;
  double sent_ = 0;
  double lost_ = 0;
  bool may_resend_ = false;
};

/// The latencies, and the ring's peak unless it is 0.
void set_receiver_figures(Outcome& outcome, const Latencies& latencies, Count peak_ring);

/// The rows have no cell. The testbed and the totals must outlive it.
class RunReader {
 public:
  RunReader(const Testbed& testbed, const RunTotals& run);

  const LoadReader& loads() const { return loads_; }
  /// All flows together. Unless all are paced, no pacer is their limit.
  Row whole_row(bool are_all_paced = true) const;
  Row flow_row(std::size_t flow) const;
  /// Says in the whole row how evenly the flows share.
  void add_shares(Row& whole, std::span<const Row> flows) const;

 private:
  /// A link that some flow takes.
  struct UsedLink {
    Count number = 0;
    const EgressPort* port = nullptr;
  };

  Row row_of(std::span<const std::size_t> flows, Loads loads, Duration time) const;
  void add_switch_figures(Outcome& outcome, std::span<const UsedLink> links,
                          Count directions) const;
  void add_notes(Row& row, std::span<const UsedLink> links) const;
  std::vector<UsedLink> links_of(std::span<const std::size_t> flows) const;
  double load_on(const Gauge& gauge) const { return run_.loads[gauge.track()]; }

  const Testbed& testbed_;
  const RunTotals& run_;
  LoadReader loads_;
  std::vector<UsedLink> links_by_track_;  ///< At the track of each link's busy gauge.
  std::vector<Count> deadlocked_;
  std::string deadlock_note_;
  bool may_deadlock_;
};

}  // namespace wiretwin::sim
