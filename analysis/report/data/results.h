// A report's rows, gathered into cells, and the cells into groups that differ in known ways.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/report/data/judge.h"

namespace wiretwin::reporting {

/// One of a row's figures.
using Metric = std::function<Figure(const Row&)>;

/// `gbps`, or a collective's bus bandwidth; then the ends of its interval.
Figure rate(const Row& row);
Figure rate_low(const Row& row);
Figure rate_high(const Row& row);
Metric metric_of(Figure Outcome::* column);

/// The repeats of one cell that ran on the same hosts and have the same status.
struct Entry {
  const Cell& cell() const { return rows.front()->cell; }
  const Outcome& outcome() const { return rows.front()->outcome; }
  bool is_predicted() const { return status == Status::predicted; }
  bool is_pair() const { return !outcome().src_host.empty() && !outcome().dst_host.empty(); }
  bool is_impossible() const;
  bool is_on_unknown_hardware() const { return !is_predicted() && cell().platform == "generic"; }

  /// The mean of the usual repeats. A prediction and a run that failed have none.
  Figure measured(const Metric& metric) const;
  Figure predicted(const Metric& metric) const;
  /// The one of those two that its status stands for.
  Figure own(const Metric& metric) const {
    return is_predicted() ? predicted(metric) : measured(metric);
  }

  Status status{};
  const Setup* setup = nullptr;
  std::vector<const Row*> rows;
  std::vector<const Row*> usual_rows;  ///< Those that are no outliers among them.
  std::vector<const Row*> predictions;
  std::string kind;   ///< Such as `DPDK`, `RoCE fabric` or `all_reduce`.
  std::string label;  ///< What sets it apart from the others of its kind.
  /// One for each dimension.
  std::vector<Value> values;
  /// Whether that value is a default that follows from the others, as a depth does from the size.
  std::vector<bool> follows;
};

using EntryGroup = std::vector<const Entry*>;
using Names = std::vector<std::string_view>;

class ReportData {
 public:
  explicit ReportData(Judged judged);
  ReportData(const ReportData&) = delete;
  ReportData& operator=(const ReportData&) = delete;

  const Judged& judged() const { return judged_; }
  /// Whatever tells one cell from another: the settings, overridden values, and the hosts.
  const std::vector<std::string>& dimensions() const { return dimensions_; }
  const Entry& entry_of(std::size_t row) const { return entries_[entry_of_row_[row]]; }

  /// In the order of their first rows, less predictions that stand beside a measured entry.
  const EntryGroup& all() const { return all_; }
  EntryGroup select(const std::function<bool(const Entry&)>& wanted) const;

  /// Groups whose entries differ in nothing but those dimensions.
  std::vector<EntryGroup> sweeps_of(const EntryGroup& entries, const Names& swept) const;
  /// Groups whose entries are of one kind, and agree in those dimensions and every override.
  std::vector<EntryGroup> split_by(const EntryGroup& entries, const Names& shared) const;
  /// Groups of pairs that differ only in their hosts.
  std::vector<EntryGroup> fleets() const;

  /// The dimensions in which the entries differ.
  std::vector<std::size_t> varying_in(const EntryGroup& entries) const;
  /// The values of those dimensions that the whole group shares, in words.
  std::string label(const EntryGroup& group, std::span<const std::size_t> dimensions) const;
  /// The same for those that vary within its kind.
  std::string label(const EntryGroup& group) const;
  /// The group's kind, and what sets the group apart within it.
  std::string heading(const EntryGroup& group) const;

 private:
  void gather_entries();
  void attach_predictions();
  void find_following_defaults();

  Judged judged_;
  std::vector<std::string> dimensions_;
  std::vector<Entry> entries_;
  std::vector<std::size_t> entry_of_row_;
  EntryGroup all_;
  std::vector<std::size_t> varying_;
  std::map<std::string, std::vector<std::size_t>> varying_in_kind_;
};

/// The entries that have equal keys, in the order of each group's first.
template <class KeyOf>
std::vector<EntryGroup> group_by(const EntryGroup& entries, KeyOf key_of) {
  std::map<std::decay_t<decltype(key_of(*entries.front()))>, std::size_t> places;
  std::vector<EntryGroup> groups;
  for (const Entry* entry : entries) {
    const auto [place, is_new] = places.try_emplace(key_of(*entry), groups.size());
    if (is_new) {
      groups.emplace_back();
    }
    groups[place->second].push_back(entry);
  }
  return groups;
}

std::vector<EntryGroup> by_kind(const EntryGroup& entries);

}  // namespace wiretwin::reporting
