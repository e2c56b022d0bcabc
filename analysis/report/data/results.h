// A report's rows, gathered into cells, and the cells into groups that differ in known ways.
#pragma once

#include <deque>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/report/data/judge.h"

namespace wiretwin::reporting {

/// One of a row's figures.
using Metric = std::function<Figure(const Row&)>;

/// In the unit that its users speak: `gbps`, or a collective's bus bandwidth in GB/s. Then the ends
/// of its interval.
Figure rate(const Row& row);
Figure rate_low(const Row& row);
Figure rate_high(const Row& row);
std::string_view rate_unit(const Cell& cell);
/// In percent, if the row is what a search for the highest rate found; else empty.
std::string_view allowed_loss(const Row& row);
Metric metric_of(Figure Outcome::* column);

/// Whatever tells one cell from another: a setting, an overridden value, or the hosts.
struct Dimension {
  std::string name;
  std::function<Value(const Row&)> read;
};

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
  std::string kind;       ///< Such as `DPDK`, `RoCE fabric` or `all_reduce`.
  std::string label;      ///< What sets it apart from the others of its kind.
  std::string_view sign;  ///< Marks a figure that is older, or fresher, than most.
  /// For each dimension, whether its value is a default that follows from the others, as a depth
  /// does from the size.
  const std::vector<bool>* follows = nullptr;
};

using EntryGroup = std::vector<const Entry*>;
using Names = std::vector<std::string_view>;

class ReportData {
 public:
  explicit ReportData(Judged judged);
  ReportData(const ReportData&) = delete;
  ReportData& operator=(const ReportData&) = delete;

  const Judged& judged() const { return judged_; }
  const std::vector<Row>& rows() const { return judged_.plan.rows; }
  const std::vector<Dimension>& dimensions() const { return dimensions_; }
  Value value_of(const Entry& entry, std::size_t dimension) const {
    return dimensions_[dimension].read(*entry.rows.front());
  }
  /// Whether most figures are carried forward, so that the few fresh ones bear a mark instead.
  bool marks_fresh() const { return marks_fresh_; }
  /// Makes room for a large page. No entry has a set-up afterwards.
  void release_setups();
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
  void give_signs();
  /// Unknown where the value follows from the others.
  Value key_in(const Entry& entry, std::size_t dimension) const;
  std::string key_of(const Entry& entry, std::span<const std::size_t> dimensions) const;
  bool agree_in(const EntryGroup& group, std::size_t dimension) const;

  Judged judged_;
  std::vector<Dimension> dimensions_;
  std::deque<Entry> entries_;
  /// By kind, platform and software.
  std::map<std::array<std::string, 3>, std::vector<bool>> follows_;
  bool marks_fresh_ = false;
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
