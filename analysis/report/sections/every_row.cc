// Each row of each file, whatever the other sections left out.
#include <fmt/format.h>

#include <algorithm>

#include "analysis/report/render/words.h"
#include "analysis/report/sections/fields.h"
#include "analysis/report/sections/sections.h"

namespace wiretwin::reporting {
namespace {

constexpr std::size_t kMostUnfolded = 200;
constexpr std::size_t kRowsInATable = 500;
constexpr std::size_t kMostExtras = 16;
constexpr std::size_t kMostSettingColumns = 6;
constexpr std::size_t kLongNote = 60;

constexpr auto kFigures = std::to_array<std::pair<std::string_view, Figure Outcome::*>>({
    {"Std. dev. (Gb/s)", &Outcome::gbps_std},
    {"Sent (Gb/s)", &Outcome::tx_gbps},
    {"Loss (%)", &Outcome::loss_pct},
    {"Median latency (µs)", &Outcome::latency_p50_us},
    {"99th (µs)", &Outcome::latency_p99_us},
    {"99.9th (µs)", &Outcome::latency_p999_us},
    {"Sending CPU (%)", &Outcome::cpu_tx_pct},
    {"Receiving CPU (%)", &Outcome::cpu_rx_pct},
    {"GPU (%)", &Outcome::gpu_pct},
    {"Fairness", &Outcome::fairness},
});

/// Shown only where they are not zero.
constexpr auto kCounters = std::to_array<std::pair<std::string_view, Figure Outcome::*>>({
    {"Sender drops", &Outcome::drops_sender},
    {"Switch drops", &Outcome::drops_switch},
    {"NIC drops", &Outcome::drops_nic},
    {"Ring drops", &Outcome::drops_ring},
    {"Socket drops", &Outcome::drops_socket},
    {"Other drops", &Outcome::drops_elsewhere},
    {"Pause frames", &Outcome::pause_frames},
    {"RNR retries", &Outcome::rnr_retries},
    {"Retries", &Outcome::retries},
    {"Corrupt packets", &Outcome::corrupt_packets},
    {"Wrong values", &Outcome::wrong_values},
});

/// Some rows of one kind.
class RowListing {
 public:
  RowListing(const ReportData& results, std::span<const std::size_t> rows, Footnotes& footnotes)
      : results_(results), rows_(rows), footnotes_(footnotes) {}

  ReportTable table() {
    EntryGroup entries;
    for (const std::size_t row : rows_) {
      entries.push_back(&results_.entry_of(row));
    }
    table_.caption = results_.heading(entries);
    table_.rows.resize(rows_.size());
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      table_.rows[i].push_back({std::to_string(rows_[i] + 1)});
    }
    add_settings(results_.varying_in(entries));
    add_verdicts(RateColumn(entries));
    add_figures();
    add_words();
    add_extras();
    return std::move(table_);
  }

 private:
  /// Unless no row has anything for it.
  void add(std::string_view heading, Column::Holds holds,
           const std::function<Text(const Row&, const Entry&)>& field_of) {
    std::vector<Text> fields(rows_.size());
    std::ranges::transform(rows_, fields.begin(), [&](std::size_t row) {
      return field_of(results_.rows()[row], results_.entry_of(row));
    });
    if (std::ranges::any_of(
            fields, [](const Text& field) { return !field.text.empty() || field.footnote; })) {
      table_.columns.push_back({std::string(heading), holds});
      for (std::size_t i = 0; i < fields.size(); ++i) {
        table_.rows[i].push_back(std::move(fields[i]));
      }
    }
  }

  /// Many would push the figures off the screen, so they then share a column.
  void add_settings(const std::vector<std::size_t>& varying) {
    if (varying.size() > kMostSettingColumns) {
      add("Settings", Column::Holds::prose,
          [&](const Row&, const Entry& entry) { return Text{results_.label({&entry}, varying)}; });
      return;
    }
    for (const std::size_t dimension : varying) {
      const std::string& name = results_.dimensions()[dimension].name;
      add(name, Column::Holds::words, [&](const Row&, const Entry& entry) {
        return Text{value_in_words(name, results_.value_of(entry, dimension))};
      });
    }
  }

  void add_verdicts(const RateColumn& rates) {
    add("Status", Column::Holds::words, [&](const Row& row, const Entry& entry) {
      return Text{.text = status_name(entry.status),
                  .detail = row.judgement.outlier.value_or(false) ? "outlier" : "",
                  .footnote = status_footnote(entry, row, footnotes_),
                  .sign = entry.sign};
    });
    add(rates.heading("Measured"), Column::Holds::numbers, [](const Row& row, const Entry& entry) {
      return Text{entry.is_predicted() ? "" : number(rate(row))};
    });
    add(rates.heading("Predicted"), Column::Holds::numbers,
        [&](const Row& row, const Entry& entry) {
          if (entry.is_predicted()) {
            return prediction_field({.predictions = {&row}});
          }
          Text field = basis_of(row) == Basis::rate ? prediction_field(entry) : Text{};
          if (!field.text.empty() && !row.judgement.predicted_note.empty()) {
            field.footnote = footnotes_.add("The prediction: " + row.judgement.predicted_note);
          }
          return field;
        });
    add("Time (µs)", Column::Holds::numbers, [](const Row& row, const Entry& entry) {
      return Text{.text = number(row.outcome.time_us), .is_predicted = entry.is_predicted()};
    });
    add("Predicted (µs)", Column::Holds::numbers, [](const Row& row, const Entry& entry) {
      return judged_time(row) && !entry.is_predicted() ? time_prediction_field(entry) : Text{};
    });
    add("Error", Column::Holds::numbers,
        [](const Row& row, const Entry&) { return error_field(row); });
    add("Verdict", Column::Holds::words,
        [](const Row& row, const Entry&) { return verdict_field({&row}); });
    add("Against the baseline", Column::Holds::numbers, [](const Row& row, const Entry&) {
      return Text{signed_percent(row.judgement.change_pct)};
    });
  }

  void add_figures() {
    for (const auto& figure : kFigures) {
      add(figure.first, Column::Holds::numbers, [&](const Row& row, const Entry& entry) {
        return Text{.text = number(row.outcome.*figure.second),
                    .is_predicted = entry.is_predicted()};
      });
    }
    for (const auto& counter : kCounters) {
      add(counter.first, Column::Holds::numbers, [&](const Row& row, const Entry& entry) {
        const double count = (row.outcome.*counter.second).value_or(0);
        return Text{.text = count == 0 ? "" : fmt::format("{:.0f}", count),
                    .is_predicted = entry.is_predicted()};
      });
    }
  }

  void add_words() {
    add("Limit", Column::Holds::words, [](const Row& row, const Entry& entry) {
      const bool is_own = !row.outcome.bottleneck.empty();
      return Text{.text = is_own ? row.outcome.bottleneck : row.judgement.predicted_bottleneck,
                  .is_predicted = !is_own || entry.is_predicted()};
    });
    add("Round", Column::Holds::numbers, [](const Row& row, const Entry&) {
      return Text{row.outcome.round ? std::to_string(*row.outcome.round) : ""};
    });
    add("Date", Column::Holds::words,
        [](const Row& row, const Entry&) { return Text{row.outcome.date}; });
    add("Likely cause", Column::Holds::prose, [](const Row& row, const Entry&) {
      return Text{row.diagnosis ? row.diagnosis->cause : ""};
    });
    add("Note", Column::Holds::prose, [&](const Row& row, const Entry& entry) {
      const std::string& note = row.outcome.note;
      std::size_t footnote = 0;
      if (note.size() > kLongNote) {
        footnote = status_footnote(entry, row, footnotes_);
        footnote = footnote > 0 ? footnote : footnotes_.add(note);
      }
      return Text{.text = footnote > 0 ? "see" : note, .footnote = footnote};
    });
  }

  void add_extras() {
    std::vector<std::string_view> names;
    for (const std::size_t row : rows_) {
      for (const ExtraColumn& extra : results_.rows()[row].extras) {
        if (!extra.text.empty() && names.size() <= kMostExtras &&
            std::ranges::count(names, extra.name) == 0) {
          names.emplace_back(extra.name);
        }
      }
    }
    if (names.size() > kMostExtras) {
      names.pop_back();
      table_.remark =
          fmt::format("Only the first {} of the files' own columns are here.", kMostExtras);
    }
    for (const std::string_view name : names) {
      add(name, Column::Holds::words, [&](const Row& row, const Entry&) {
        const ExtraColumn* const extra = find_named(row.extras, name);
        return Text{extra == nullptr ? "" : extra->text};
      });
    }
  }

  const ReportData& results_;
  std::span<const std::size_t> rows_;
  Footnotes& footnotes_;
  ReportTable table_{.columns = {{"Row"}}};
};

}  // namespace

Section every_row(const ReportData& results, Footnotes& footnotes) {
  std::vector<std::string> files;
  for (const auto& [path, first, count] : results.judged().files) {
    files.push_back(fmt::format("{} to {} are from {}", first + 1, first + count, path));
  }
  const std::size_t total = results.rows().size();
  Section section{
      .title = "Every row",
      .introduction = fmt::format("Rows {}. Small print under a prediction is its 90% interval.",
                                  listed(files, "; "))};
  std::map<std::string, std::vector<std::size_t>> rows_of;
  for (std::size_t row = 0; row < total; ++row) {
    rows_of[results.entry_of(row).kind].push_back(row);
  }
  for (const auto& [kind, all] : rows_of) {
    for (std::size_t first = 0; first < all.size(); first += kRowsInATable) {
      const auto rows = std::span(all).subspan(first, std::min(kRowsInATable, all.size() - first));
      section.long_tables.emplace_back([&results, &footnotes, total,
                                        own = std::vector(rows.begin(), rows.end())] {
        ReportTable table = RowListing(results, own, footnotes).table();
        table.caption += fmt::format(": {}, from row {}", counted(own.size(), "row"), own[0] + 1);
        table.is_folded = total > kMostUnfolded;
        return table;
      });
    }
  }
  return section;
}

}  // namespace wiretwin::reporting
