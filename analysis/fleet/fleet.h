// From the judged rows of a fleet's pairs, names the host or the link that is at fault.
//
//   const std::vector<Fleet> fleets = examine_fleets(judged);
//   fmt::print("{}", format_fleets(fleets));
//   add_fleet_causes(fleets, judged);
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "model/rows/row.h"
#include "model/run/backend.h"

namespace wiretwin {

/// One direction between two hosts, over its repeats.
struct FleetPath {
  enum class State { fine, slow, failed, unjudged };

  State state = State::unjudged;
  Figure gbps;
  Figure share;      ///< Of what the model gives.
  std::string note;  ///< Why it failed.
  std::string unreachable_host;
  std::vector<std::size_t> rows;
};

struct FleetFinding {
  enum class Kind { host, link, ambiguous, whole_fleet };
  enum class Side { both, sending, receiving };

  /// Such as `host=node3`, `link=node1-node2`, `host=node1 or link=node1-node2`, or `fleet`.
  std::string cause() const;

  Kind kind{};
  bool has_failed = false;         ///< Its pairs failed, as against ran slowly.
  std::vector<std::string> hosts;  ///< A host, or a link's two ends.
  /// Where it is ambiguous: the ends that no other pair clears.
  std::vector<std::string> suspects;
  Side side = Side::both;  ///< Of `hosts.front()`.
  std::string evidence;
  std::vector<std::size_t> rows;  ///< Those that it explains, by their place in the input.
};

/// The pairs of one cell.
struct Fleet {
  std::string cell;                ///< The settings that tell it from the others.
  std::vector<std::string> hosts;  ///< With numbers in names in their order.
  /// By the places in `hosts` of the sender and the receiver.
  std::map<std::pair<std::size_t, std::size_t>, FleetPath> paths;
  std::vector<FleetFinding> findings;
};

/// Takes `compare`'s rows, and passes over those that do not name both hosts.
std::vector<Fleet> examine_fleets(std::span<const Row> judged);

/// The same for rows just measured, which are first compared with the model's predictions.
std::vector<Fleet> judge_fleets(std::vector<Row> measured, Catalog& catalog, const Backend& model,
                                const RunOptions& options);

/// Each fleet's matrix and findings.
std::string format_fleets(std::span<const Fleet> fleets, std::size_t width = 0);

/// Replaces the diagnosis of each row that a finding explains, unless the whole fleet is at fault
/// and the row has a cause already.
void add_fleet_causes(std::span<const Fleet> fleets, std::span<Row> judged);

}  // namespace wiretwin
