// Runs each cell between the pairs of a fleet, a round at a time.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "hw/control/hardware.h"
#include "hw/fleet/rounds.h"

namespace wiretwin::hw {

class FleetRun {
 public:
  /// A collective stays one row, and takes the hosts as its ranks. Throws InputError.
  FleetRun(const Plan& cells, const std::vector<Endpoint>& hosts, const Rounds& rounds);

  /// A row for each pair of each round of each cell.
  const Plan& plan() const { return plan_; }
  /// Differs between runs whose rows must not be taken for each other's.
  std::string identity() const;

  /// Throws SettingError or HostError if that one of the cells cannot run as asked.
  void check(std::size_t cell, const Hardware& hardware) const;

  /// Takes rows, and their places in `plan()`.
  using OnRound = std::function<void(std::span<const std::size_t>, std::span<const Row>)>;
  /// `hardware` has the hosts. Hands over a round's rows when it ends. Throws Interrupted.
  void run(const Hardware& hardware, const std::function<bool(std::size_t)>& is_done,
           const OnRound& on_round) const;

 private:
  using Indices = std::vector<std::size_t>;

  void add_round(const Row& cell, const Setup& setup, const Round& round, Count number);
  Endpoints ends_of(std::size_t index, const Hardware& hardware) const;
  bool share_a_host(const Indices& round) const;
  std::vector<Row> run_together(const Indices& round, const Hardware& hardware) const;

  std::vector<std::string> names_;
  std::vector<std::size_t> first_rounds_;  ///< Of each cell, and then their end.
  Plan plan_;
  std::vector<HostPair> pairs_;  ///< Of each row.
  std::vector<Indices> rounds_;  ///< The rows that run together.
};

/// Where measured rows of one round share a receiver or a sender, makes them the flows of an
/// `incast` or a `one-to-many`, so that the model predicts a share of the link.
void describe_sharing(std::span<Row> round);

}  // namespace wiretwin::hw
