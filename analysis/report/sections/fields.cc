#include "analysis/report/sections/fields.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "analysis/report/render/words.h"

namespace wiretwin::reporting {
namespace {

constexpr std::size_t kMostLines = 40;

std::string meaning_of(const Outcome& outcome) {
  switch (outcome.status.value_or(Status::pending)) {
    case Status::carried_forward:
      return "Carried forward from an earlier run, and not measured again";
    case Status::pending:
      return "Pending: it awaits a new run, and any figure is stale";
    case Status::deferred:
      return outcome.source == "sim" ? "Deferred: the simulator gave no figure"
                                     : "Deferred: it has not been run";
    case Status::failed:
      return "Failed: the run gave no valid figure";
    case Status::timeout:
      return "Timed out: the run did not end";
    default:
      return {};
  }
}

Text with_interval(const Entry& entry, const Metric& figure, const Metric& low,
                   const Metric& high) {
  const Figure from = entry.predicted(low);
  const Figure to = entry.predicted(high);
  return {.text = number(entry.predicted(figure)),
          .detail = from && to ? number(from) + " to " + number(to) : "",
          .is_predicted = true};
}

}  // namespace

std::size_t status_footnote(const Entry& entry, const Row& row, Footnotes& footnotes) {
  const Outcome& outcome = row.outcome;
  const std::string meaning = meaning_of(outcome);
  if (meaning.empty() || (entry.status == Status::carried_forward && entry.sign.empty())) {
    return 0;
  }
  return footnotes.add(listed({meaning, outcome.date.empty() ? "" : "Dated " + outcome.date,
                               outcome.note.empty() ? "" : "Note: " + outcome.note},
                              ". "));
}

Text status_field(const Entry& entry, Footnotes& footnotes) {
  return {.text = status_name(entry.status),
          .footnote = status_footnote(entry, *entry.rows.front(), footnotes),
          .sign = entry.sign};
}

Text figure_field(const Entry& entry, const Metric& metric) {
  if (const Figure measured = entry.measured(metric)) {
    return {.text = number(measured), .sign = entry.sign};
  }
  return {.text = number(entry.predicted(metric)), .is_predicted = true};
}

Text prediction_field(const Entry& entry) {
  return with_interval(entry, rate, rate_low, rate_high);
}

Figure judged_time(const Row& row) {
  if (row.cell.is_collective()) {
    const double gbps = rate_of(row).value_or(0);
    return row.outcome.time_us || gbps == 0 ? row.outcome.time_us
                                            : row.cell.payload.bits() / 1e3 / gbps;
  }
  return basis_of(row) == Basis::latency ? row.outcome.latency_p50_us : std::nullopt;
}

Text time_prediction_field(const Entry& entry) {
  return entry.cell().is_collective()
             ? with_interval(entry, metric_of(&Outcome::time_us), metric_of(&Outcome::time_us_low),
                             metric_of(&Outcome::time_us_high))
             : with_interval(entry, metric_of(&Outcome::latency_p50_us),
                             metric_of(&Outcome::latency_p50_us_low),
                             metric_of(&Outcome::latency_p50_us_high));
}

RateColumn::RateColumn(const EntryGroup& entries) {
  std::set<std::string_view> units;
  for (const Entry* entry : entries) {
    if (entry->own(rate)) {
      units.insert(rate_unit(entry->cell()));
    }
  }
  unit_ = units.size() == 1 ? *units.begin() : "";
}

std::string RateColumn::heading(std::string_view name) const {
  return unit_.empty() ? std::string(name) : fmt::format("{} ({})", name, unit_);
}

Text RateColumn::field(Text text, const Entry& entry) const {
  if (unit_.empty() && !text.text.empty()) {
    text.text.append(" ").append(rate_unit(entry.cell()));
  }
  return text;
}

Text verdict_field(const std::vector<const Row*>& rows) {
  std::map<Verdict, std::size_t> counts;
  for (const Row* row : rows) {
    if (row->judgement.verdict.value_or(Verdict::unchecked) != Verdict::unchecked) {
      ++counts[row->judgement.verdict.value_or(Verdict::unchecked)];
    }
  }
  std::vector<std::string> parts;
  Grade worst = Grade::none;
  for (const auto& [verdict, count] : counts) {
    parts.push_back((counts.size() > 1 ? std::to_string(count) + " " : "") + verdict_name(verdict));
    worst = std::max(worst, verdict == Verdict::ok ? Grade::agrees : Grade::disagrees);
  }
  return {.text = listed(parts), .grade = worst};
}

Text error_field(const Row& row) {
  const Figure& error = row.judgement.error_pct;
  const std::string_view of_what = row.cell.is_collective() ? "in time" : "in latency";
  const bool is_of_rate = !row.cell.is_collective() && basis_of(row) == Basis::rate;
  return {.text = signed_percent(error),
          .detail = std::string(error && !is_of_rate ? of_what : "")};
}

Text name_field(const Entry& entry) { return {.text = entry.kind, .detail = entry.label}; }

ReportTable table_of(std::string caption, const EntryGroup& entries,
                     const std::vector<std::pair<std::string, Figure Outcome::*>>& figures,
                     Footnotes& footnotes) {
  const RateColumn rates(entries);
  ReportTable table{.caption = std::move(caption),
                    .columns = {{"Cell", Column::Holds::prose},
                                {"Status", Column::Holds::words},
                                {rates.heading("Rate")}}};
  for (const auto& [heading, column] : figures) {
    table.columns.push_back({heading});
  }
  EntryGroup shown = entries;
  table.remark = left_out(thin_out(shown, kMostLines), "cell");
  for (const Entry* entry : shown) {
    std::vector<Text> row{
        name_field(*entry), status_field(*entry, footnotes),
        entry->own(rate) ? rates.field(figure_field(*entry, rate), *entry) : Text{}};
    for (const auto& [heading, column] : figures) {
      // The model's tail has no jitter, and would lie below a measured median.
      const bool is_tail =
          column == &Outcome::latency_p99_us || column == &Outcome::latency_p999_us;
      const bool would_mix = is_tail && entry->measured(metric_of(&Outcome::latency_p50_us)) &&
                             !entry->measured(metric_of(column));
      row.push_back(would_mix ? Text{} : figure_field(*entry, metric_of(column)));
    }
    table.rows.push_back(std::move(row));
  }
  table.drop_empty_columns();
  return table;
}

const Entry& preferred(const EntryGroup& entries) {
  constexpr std::array kOrder{Status::measured, Status::carried_forward, Status::pending,
                              Status::predicted};
  return *std::ranges::min(entries, {}, [&](const Entry* entry) {
    return std::pair(!entry->own(rate), std::ranges::find(kOrder, entry->status) - kOrder.begin());
  });
}

std::string keep_largest(std::vector<EntryGroup>& groups, std::size_t limit,
                         std::string_view noun) {
  if (groups.size() <= limit) {
    return {};
  }
  std::vector<std::size_t> order(groups.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return groups[i].size(); });
  std::map<std::string, std::size_t> seen;
  std::vector<std::size_t> rank_in_kind(groups.size());
  for (const std::size_t i : order) {
    rank_in_kind[i] = seen[groups[i].front()->kind]++;
  }
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return rank_in_kind[i]; });
  order.resize(limit);
  std::ranges::sort(order);
  std::vector<EntryGroup> kept(limit);
  std::ranges::transform(order, kept.begin(), [&](std::size_t i) { return groups[i]; });
  groups.swap(kept);
  return left_out(kept.size() - limit, noun);
}

std::string left_out(std::size_t count, std::string_view noun) {
  return count == 0 ? ""
                    : fmt::format("Left out here for space: {}. The last section has every row.",
                                  counted(count, noun));
}

}  // namespace wiretwin::reporting
