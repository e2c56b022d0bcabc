// Which cells of an older and a newer run are the same cell, and how the set-up changed between.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/run/plan.h"

namespace wiretwin {

/// It has a figure that nobody has called stale.
bool is_current(const Outcome& outcome);
/// `pending` or `deferred`.
bool is_waiting(const Outcome& outcome);
bool is_prediction(const Outcome& outcome);

/// The indices of the rows that are repeats of one cell.
using CellRows = std::vector<std::size_t>;

class Matching {
 public:
  /// Both plans must outlive it.
  Matching(const Plan& older, const Plan& newer);

  /// In the order of their first rows.
  const std::vector<CellRows>& older_cells() const { return older_cells_; }
  const std::vector<CellRows>& newer_cells() const { return newer_cells_; }

  /// The newer cell with the same settings. Failing that, the only one that is no other cell's
  /// and differs just in a set-up that changed.
  std::optional<std::size_t> successor(std::size_t older_cell) const {
    return successors_[older_cell];
  }

  /// What the newer run shows to have changed since that older row: for each name, such as
  /// `link_gbps` or `Linux`, the words `link_gbps was 200, now 100`. A value has changed if the
  /// newer run lacks it and has one that the older never had, so a sweep is no change.
  std::map<std::string, std::string> changes(std::size_t older_row) const;

 private:
  /// The values of each part of the set-up in a run's current rows. The key's first half is a
  /// transport, or empty for what all transports share.
  using FacetValues = std::map<std::pair<std::string_view, std::string>, std::set<std::string>>;

  static FacetValues seen_in(const Plan& plan);
  void match_the_rest();
  bool may_succeed(const CellRows& older, const CellRows& newer) const;

  const Plan& older_;
  const Plan& newer_;
  std::vector<CellRows> older_cells_;
  std::vector<CellRows> newer_cells_;
  FacetValues seen_before_;
  FacetValues seen_now_;
  std::vector<std::optional<std::size_t>> successors_;
};

/// The values of `changes`, on one line.
std::string in_words(const std::map<std::string, std::string>& changes);

}  // namespace wiretwin
