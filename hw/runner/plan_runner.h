// Measures all the rows of a plan, and keeps each one safe as it comes.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "hw/control/hardware.h"
#include "hw/fleet/fleet_run.h"
#include "model/run/row_log.h"

namespace wiretwin::hw {

/// What to measure, and with what.
struct PlanWork {
  const Plan& cells;
  const std::optional<FleetRun>& fleet;  ///< Without one, the cells run between two ends.
  const Hardware& hardware;
  const Backend& backend;  ///< `hardware` itself, or a search over it.
  std::string search;  ///< Differs between searches whose rows must not be taken for each other's.
  std::string file;    ///< Where the cells came from, for errors.
  /// Whether a cell that this host cannot run is passed over. If not, it stops the run before any
  /// traffic is sent.
  bool skips_what_cannot_run = false;
};

struct PlanOutput {
  const Output& output;
  Format format{};
  /// A file whose measured rows need not run again. It need not exist.
  std::optional<std::string> resume_from;
  /// Each takes the row's index, and how many rows there are.
  std::function<void(std::size_t, std::size_t, const Row&)> on_row;
  std::function<void(std::size_t, std::size_t, const std::exception&)> on_skipped;
  /// A file that other shards may have written, whose rows stay. It need not exist.
  std::optional<std::string> shared_with_shards;
  TableStyle table_style;
};

/// From the mildest to the worst.
enum class Shortfall { none, failed, skipped, timed_out };

struct MeasuredPlan {
  std::vector<Row> rows;
  Shortfall shortfall = Shortfall::none;  ///< The worst among the rows that this run tried.
  std::optional<int> signal;              ///< The one that ended the run early.
};

/// Throws InputError and HostError; the rows that were finished by then are written.
MeasuredPlan measure_plan(const PlanWork& work, const PlanOutput& output);

/// Adds to `--set`'s assignments so that a row says what really ran, whatever its scenario was
/// written for. Only the user can say what other machines are, so there the user's `platform` wins.
/// `with_nic` is the platform where the traffic takes a NIC.
std::vector<std::string> as_run_here(std::vector<std::string> assignments, const Machine& machine,
                                     const std::string& with_nic, const Endpoints& endpoints);

}  // namespace wiretwin::hw
