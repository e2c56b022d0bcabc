#include "analysis/campaign/merge.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <sstream>

#include "analysis/campaign/dates.h"
#include "analysis/campaign/matching.h"
#include "analysis/compare.h"
#include "model/base/text.h"

namespace wiretwin {
namespace {

/// As given, or else the one in the older file's name.
std::string date_of(const MergeOptions& options) {
  if (!options.date.empty() && !starts_with_date(options.date)) {
    throw InputError(
        fmt::format("--date: {} is not a date such as 2026-06-03", in_quotes(options.date)));
  }
  return options.date.empty() ? date_in_name(options.older_name) : options.date;
}

/// An empty sweep selects every row.
std::optional<Sweep> selection_of(const std::string& words) {
  if (trimmed(words).empty()) {
    return std::nullopt;
  }
  std::istringstream stream(lower_case(trimmed(words)) == "all" ? "" : words);
  try {
    return read_overrides({std::istream_iterator<std::string>(stream), {}});
  } catch (const InputError& error) {
    const std::string_view problem = error.what();
    throw InputError(
        fmt::format("--changed{}", problem.substr(problem.starts_with("--set") ? 5 : 0)));
  }
}

Row as_stated(const Plan& plan, std::size_t index) {
  const Row& row = plan.rows[index];
  Row stated{.cell = row.cell, .outcome = row.outcome, .extras = row.extras};
  stated.cell.known = plan.setups[index].stated;
  return stated;
}

/// What a newer cell's rows hold, as far as it decides which older rows they replace.
struct Successor {
  Successor(const Plan& newer, const CellRows& cell, const std::string& file_date)
      : identity(loose_identity(newer.rows[cell.front()].cell)) {
    for (const std::size_t i : cell) {
      const Outcome& outcome = newer.rows[i].outcome;
      statuses.insert(outcome.status);
      if (is_current(outcome)) {
        hosts.insert(outcome.host);
        dates.insert(outcome.date.empty() ? file_date : outcome.date);
        has_rate |= outcome.gbps || outcome.time_us;
        has_latency |= outcome.latency_p50_us.has_value();
      }
    }
  }

  std::string identity;
  std::set<std::optional<Status>> statuses;
  std::set<std::string> hosts;  ///< Empty if it has no figure.
  std::set<std::string> dates;
  bool has_rate = false;
  bool has_latency = false;
};

class Merger {
 public:
  Merger(const Plan& older, const Plan& newer, const MergeOptions& options)
      : older_(older),
        newer_(newer),
        options_(options),
        matching_(older, newer),
        older_dates_(older),
        newer_dates_(newer),
        date_(date_of(options)),
        newer_date_(date_in_name(options.newer_name)),
        selection_(selection_of(options.changed)),
        is_placed_(matching_.newer_cells().size()) {}

  Merged run() {
    std::vector<std::optional<std::size_t>> successor_of(older_.rows.size());
    for (std::size_t cell = 0; cell < matching_.older_cells().size(); ++cell) {
      for (const std::size_t row : matching_.older_cells()[cell]) {
        successor_of[row] = matching_.successor(cell);
      }
    }
    std::vector<Successor> successors;
    for (const CellRows& cell : matching_.newer_cells()) {
      successors.emplace_back(newer_, cell, newer_date_);
    }
    for (std::size_t row = 0; row < older_.rows.size(); ++row) {
      const std::optional<std::size_t> cell = successor_of[row];
      if (cell && replaces(successors[*cell], row)) {
        ++replaced_;
        place(*cell);
      } else {
        keep(row);
      }
    }
    for (std::size_t cell = 0; cell < is_placed_.size(); ++cell) {
      place(cell);
    }
    std::string text = summary();
    return {std::move(rows_), std::move(text)};
  }

 private:
  std::map<std::string, std::string> changes(std::size_t row) const {
    return options_.same_set_up ? std::map<std::string, std::string>{} : matching_.changes(row);
  }

  bool replaces(const Successor& successor, std::size_t row) const {
    const Outcome& outcome = older_.rows[row].outcome;
    if (!is_current(outcome)) {
      return !successor.hosts.empty() || successor.statuses.contains(outcome.status);
    }
    const bool is_other_host = !outcome.host.empty() && !successor.hosts.contains(outcome.host) &&
                               !successor.hosts.contains("") && !changes(row).contains("host");
    const bool is_same_kind =
        outcome.gbps || outcome.time_us ? successor.has_rate : successor.has_latency;
    if (!is_same_kind || is_other_host ||
        (options_.same_set_up && successor.identity != loose_identity(older_.rows[row].cell))) {
      return false;
    }
    const bool is_files = outcome.date.empty() && outcome.status != Status::carried_forward;
    check_order(is_files ? date_ : outcome.date, successor.dates);
    return true;
  }

  void check_order(const std::string& older, const std::set<std::string>& newer) const {
    if (older.empty() || newer.empty() || newer.rbegin()->empty()) {
      return;
    }
    const std::string before = sortable(older, older_dates_, options_.older_name);
    std::string latest;
    for (const std::string& date : newer) {
      latest = std::max(latest, sortable(date, newer_dates_, options_.newer_name));
    }
    if (before.substr(0, latest.size()) > latest) {
      throw InputError({options_.older_name},
                       fmt::format("a figure of {} would give way to an older one, of {}; name the "
                                   "older file first",
                                   printable(before), printable(latest)));
    }
  }

  static std::string sortable(const std::string& date, const FileDates& dates,
                              const std::string& file) {
    std::string text = dates.sortable(date);
    if (text.empty() && !date.empty()) {
      throw InputError({file}, fmt::format("{} is no date, or could be two, so it is unknown which "
                                           "figure is newer; write it as YYYY-MM-DD",
                                           in_quotes(date)));
    }
    return text;
  }

  void place(std::size_t cell) {
    if (!is_placed_[cell]) {
      is_placed_[cell] = true;
      for (const std::size_t row : matching_.newer_cells()[cell]) {
        Outcome& outcome = rows_.emplace_back(as_stated(newer_, row)).outcome;
        if (outcome.date.empty() && is_current(outcome) &&
            outcome.status != Status::carried_forward) {
          outcome.date = newer_date_;
        }
      }
    }
  }

  bool is_selected(const Cell& cell) const {
    return selection_ && std::ranges::all_of(*selection_, [&](const Axis& axis) {
             return std::ranges::count(axis.values, axis.variable->read(cell)) > 0;
           });
  }

  void keep(std::size_t row) {
    Outcome& outcome = rows_.emplace_back(as_stated(older_, row)).outcome;
    if (!is_current(outcome)) {
      ++(is_waiting(outcome) ? waiting_ : without_figure_);
      return;
    }
    // A figure that was already carried forward is older than its file.
    if (outcome.date.empty() && outcome.status != Status::carried_forward) {
      outcome.date = date_;
      ++undated_;
    }
    std::string why = in_words(changes(row));
    if (why.empty() && is_selected(older_.rows[row].cell)) {
      why = "marked as changed";
    }
    outcome.status = why.empty() ? Status::carried_forward : Status::pending;
    if (why.empty()) {
      ++carried_;
    } else {
      outcome.note += (outcome.note.empty() ? "stale: " : "; stale: ") + why;
      ++pending_[why];
    }
  }

  std::string summary() const {
    std::string text = fmt::format(
        "New rows: {}, in place of {}\nCarried forward: {}\nStill pending or deferred: {}\n",
        newer_.rows.size(), replaced_, carried_, waiting_);
    for (const auto& [why, count] : pending_) {
      text += fmt::format("Now pending: {} ({})\n", count, printable(why));
    }
    if (without_figure_ > 0) {
      text += fmt::format("Kept without a figure: {}\n", without_figure_);
    }
    if (undated_ > 0 && options_.date.empty()) {
      text += date_.empty() ? fmt::format("Without a date: {}; --date gives them one\n", undated_)
                            : fmt::format("Dated {}, from the file's name: {}\n", date_, undated_);
    }
    return text;
  }

  const Plan& older_;
  const Plan& newer_;
  const MergeOptions& options_;
  Matching matching_;
  FileDates older_dates_;
  FileDates newer_dates_;
  std::string date_;
  std::string newer_date_;
  std::optional<Sweep> selection_;
  std::vector<bool> is_placed_;  ///< For each newer cell.
  std::vector<Row> rows_;
  Count replaced_ = 0;
  Count carried_ = 0;
  Count waiting_ = 0;
  Count without_figure_ = 0;
  Count undated_ = 0;
  std::map<std::string, Count> pending_;  ///< By the reason.
};

}  // namespace

Merged merge(const Plan& older, const Plan& newer, const MergeOptions& options) {
  for (const Plan* plan : {&older, &newer}) {
    if (std::ranges::any_of(plan->rows, is_prediction, &Row::outcome)) {
      throw InputError(
          fmt::format("the {} rows hold predictions, and a campaign is of measurements",
                      plan == &older ? "older" : "newer"));
    }
  }
  Merged merged = Merger(older, newer, options).run();
  if (std::ssize(merged.rows) > kCellLimit) {
    throw InputError(fmt::format("that makes {} rows, and a file may hold {}; split the campaign",
                                 merged.rows.size(), kCellLimit));
  }
  return merged;
}

Plan waiting_rows(const Plan& campaign) {
  if (std::ranges::none_of(campaign.rows,
                           [](const Row& row) { return row.outcome.status.has_value(); })) {
    throw InputError(
        "--pending: expected a campaign, which is a results file with a status column");
  }
  Plan waiting;
  for (std::size_t i = 0; i < campaign.rows.size(); ++i) {
    if (is_waiting(campaign.rows[i].outcome)) {
      waiting.rows.push_back(campaign.rows[i]);
      waiting.setups.push_back(campaign.setups[i]);
    }
  }
  return waiting;
}

}  // namespace wiretwin
