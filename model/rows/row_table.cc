#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <vector>

#include "model/base/text.h"
#include "model/base/wrap.h"
#include "model/rows/row_writer.h"
#include "model/scenario/settings.h"

namespace wiretwin {
namespace {

constexpr std::size_t kHeadingWidth = 100;
constexpr std::string_view kUnknown = "-";

struct TextColumn {
  bool is_constant() const { return std::ranges::count(cells, cells.front()) == std::ssize(cells); }
  bool is_empty() const { return is_constant() && cells.front() == kUnknown; }

  std::string name;
  bool is_numeric = false;
  std::vector<std::string> cells;
  std::vector<Tone> tones;  ///< Empty if all are plain.
};

std::string for_reading(std::string_view name, const Value& value) {
  const auto* const number = std::get_if<double>(&value);
  if (number == nullptr) {
    return to_text(value);
  }
  if (name.ends_with("_pct")) {
    return name == "error_pct" || name == "change_pct" ? fmt::format("{:+.1f}", *number)
                                                       : fmt::format("{:.1f}", *number);
  }
  if (name == "pps" || name == "rep" || name == "round" || name == "drops_switch" ||
      name.starts_with("peak_") || name == "flow_bytes") {
    return fmt::format("{:.0f}", *number);
  }
  if (*number > 0 && *number < 1) {
    return fmt::format("{:.3g}", *number);
  }
  return fmt::format("{:.{}f}", *number, name.ends_with("_us") && *number >= 10 ? 1 : 2);
}

template <class Read>
TextColumn column_of(std::span<const Row> rows, std::string_view name, bool is_numeric, Read read) {
  TextColumn column{std::string(name), is_numeric};
  for (const Row& row : rows) {
    const std::string text = read(row);
    column.cells.push_back(text.empty() ? std::string(kUnknown) : printable(text));
  }
  return column;
}

template <class Part>
TextColumn figure_column(std::span<const Row> rows, std::span<const Field<Part>> table,
                         Part Row::* part, std::string_view name) {
  const Field<Part>& field = *find_named(table, name);
  return column_of(rows, name, field.domain.is_numeric(),
                   [&](const Row& row) { return for_reading(name, field.get(row.*part)); });
}

Tone tone_of_status(const Row& row) { return row.outcome.has_failed() ? Tone::bad : Tone::plain; }

Tone tone_of_verdict(const Row& row) {
  constexpr std::array kByVerdict{Tone::good, Tone::bad, Tone::doubtful, Tone::bad, Tone::plain};
  return kByVerdict.at(
      static_cast<std::size_t>(row.judgement.verdict.value_or(Verdict::unchecked)));
}

TextColumn toned(TextColumn column, std::span<const Row> rows, Tone (*tone_of)(const Row&)) {
  std::ranges::transform(rows, std::back_inserter(column.tones), tone_of);
  return column;
}

/// A default that follows from the other settings would only widen the table.
bool is_worth_a_column(std::span<const Row> rows, const Setting& setting) {
  std::vector<std::pair<Transport, Value>> seen;
  if (setting.default_from != DefaultFrom::software || setting.name == "transport" ||
      setting.name == "payload_bytes" || setting.name == "algorithm" ||
      setting.name == "protocol") {
    return true;
  }
  return std::ranges::any_of(rows, [&](const Row& row) {
    const auto first =
        std::ranges::find(seen, row.cell.transport, &decltype(seen)::value_type::first);
    if (first == seen.end()) {
      seen.emplace_back(row.cell.transport, setting.read(row.cell));
      return false;
    }
    return first->second != setting.read(row.cell);
  });
}

/// Long texts go below the table, each once, and the rows point to them.
class TableNotes {
 public:
  std::string mark(const std::string& text) {
    if (text.empty()) {
      return {};
    }
    const auto [entry, fresh] = numbers_.emplace(text, numbers_.size() + 1);
    if (fresh) {
      text_ += fmt::format("[{}] {}\n", entry->second, printable(text));
    }
    return fmt::format("[{}]", entry->second);
  }

  const std::string& text() const { return text_; }

 private:
  std::map<std::string, std::size_t> numbers_;
  std::string text_;
};

std::string lay_out(const std::vector<TextColumn>& columns, std::size_t rows, Palette palette) {
  std::vector<std::string> lines(rows + 1);
  for (const TextColumn& column : columns) {
    const std::size_t width =
        std::max(column.name.size(), std::ranges::max(column.cells, {}, &std::string::size).size());
    for (std::size_t i = 0; i <= rows; ++i) {
      const std::string& cell = i == 0 ? column.name : column.cells[i - 1];
      const std::string gap(fmt::format("{:{}}", cell, width).size() - cell.size(), ' ');
      const std::string text =
          palette.paint(cell, i == 0 || column.tones.empty() ? Tone::plain : column.tones[i - 1]);
      lines[i] += (column.is_numeric ? gap + text : text + gap) + "  ";
    }
  }
  std::string text;
  for (const std::string& line : lines) {
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

/// One column, where two with their full names would be wider than their figures.
TextColumn predicted_interval(std::span<const Row> rows) {
  return column_of(rows, "interval", true, [](const Row& row) -> std::string {
    const Judgement& judged = row.judgement;
    const auto text = [](std::string_view unit, const Figure& low, const Figure& high) {
      return low && high ? for_reading(unit, *low) + "-" + for_reading(unit, *high) : "";
    };
    if (basis_of(row) == Basis::latency) {
      return text("_us", judged.predicted_latency_p50_us_low, judged.predicted_latency_p50_us_high);
    }
    return row.cell.is_collective()
               ? text("_us", judged.predicted_time_us_low, judged.predicted_time_us_high)
               : text("", judged.predicted_gbps_low, judged.predicted_gbps_high);
  });
}

std::vector<TextColumn> figure_columns(std::span<const Row> rows, bool judged) {
  const auto outcome = [&](std::string_view name) {
    return figure_column(rows, outcome_columns(), &Row::outcome, name);
  };
  const auto judgement = [&](std::string_view name) {
    return figure_column(rows, judgement_columns(), &Row::judgement, name);
  };
  const auto only_if = [&](bool (*is_telling)(const Row&), TextColumn column) {
    if (std::ranges::none_of(rows, is_telling)) {
      column.cells.assign(rows.size(), std::string(kUnknown));
    }
    return column;
  };
  if (judged) {
    const auto is_by_latency = [](const Row& row) {
      return basis_of(row) == Basis::latency || row.cell.is_ping_pong();
    };
    return {
        outcome("gbps"),
        outcome("time_us"),
        outcome("busbw_gbps"),
        only_if(is_by_latency, outcome("latency_p50_us")),
        judgement("predicted_gbps"),
        judgement("predicted_time_us"),
        only_if(is_by_latency, judgement("predicted_latency_p50_us")),
        predicted_interval(rows),
        judgement("error_pct"),
        judgement("baseline_gbps"),
        judgement("change_pct"),
        column_of(rows, "outlier", false,
                  [](const Row& row) { return row.judgement.outlier == true ? "outlier" : ""; }),
        toned(judgement("verdict"), rows, tone_of_verdict),
        judgement("predicted_bottleneck")};
  }
  // Where traffic is even, how full the queues became is seldom the question.
  const auto is_uneven = [](const Row& row) {
    return row.cell.has_bursts() || row.cell.has_stalls();
  };
  const auto is_ping_pong = [](const Row& row) { return row.cell.is_ping_pong(); };
  return {outcome("flow_kind"),
          outcome("flow_bytes"),
          outcome("flow_start_s"),
          outcome("gbps"),
          outcome("gbps_low"),
          outcome("gbps_high"),
          outcome("pps"),
          outcome("loss_pct"),
          outcome("latency_p50_us"),
          only_if(is_ping_pong, outcome("latency_p50_us_low")),
          only_if(is_ping_pong, outcome("latency_p50_us_high")),
          outcome("latency_p99_us"),
          outcome("result_latency_p50_us"),
          outcome("result_latency_p99_us"),
          only_if(is_uneven, outcome("peak_ring")),
          only_if(is_uneven, outcome("peak_switch_bytes")),
          outcome("flow_gbps_min"),
          outcome("flow_gbps_max"),
          outcome("paused_pct"),
          outcome("drops_switch"),
          outcome("time_us"),
          outcome("time_us_low"),
          outcome("time_us_high"),
          outcome("tokens_per_s"),
          outcome("network_pct"),
          outcome("slowdown_p50"),
          outcome("slowdown_p99"),
          outcome("busbw_gbps"),
          outcome("gpu_pct"),
          outcome("compute_hidden_pct"),
          outcome("bottleneck")};
}

std::string slowdown_table(std::span<const Row> rows) {
  std::vector<TextColumn> columns;
  for (const char* const name : {"row", "bytes_up_to", "flows", "p50", "p95", "p99"}) {
    columns.push_back({name, true});
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (const Slowdowns& each : rows[i].slowdowns) {
      auto column = columns.begin();
      for (const Count whole : {static_cast<Count>(i) + 1, each.up_to.count(), each.flows}) {
        column++->cells.push_back(std::to_string(whole));
      }
      for (const double factor : {each.p50, each.p95, each.p99}) {
        column++->cells.push_back(fmt::format("{:.2f}", factor));
      }
    }
  }
  const std::size_t lines = columns.front().cells.size();
  if (rows.size() == 1) {
    columns.erase(columns.begin());
  }
  return lines == 0 ? ""
                    : "\nThe slowdown by size: a flow's time over its time alone.\n" +
                          lay_out(columns, lines, {});
}

}  // namespace

std::string format_table(std::span<const Row> rows) { return format_painted_table(rows, {}); }

std::string format_painted_table(std::span<const Row> rows, Palette palette) {
  if (rows.empty()) {
    return {};
  }
  std::vector<std::string> heading;
  std::vector<TextColumn> columns;
  const auto place = [&](TextColumn column, bool in_heading) {
    if (!column.is_constant()) {
      columns.push_back(std::move(column));
    } else if (in_heading && !column.is_empty()) {
      heading.push_back(column.name + "=" + column.cells.front());
    }
  };
  place(
      toned(figure_column(rows, outcome_columns(), &Row::outcome, "status"), rows, tone_of_status),
      true);
  for (const Setting& setting : settings()) {
    TextColumn column = column_of(rows, setting.name, setting.domain.is_numeric(),
                                  [&](const Row& row) { return to_text(setting.read(row.cell)); });
    const bool is_plain =
        column.cells.front() == setting.default_text && setting.domain.kind != Domain::Kind::text;
    if (column.is_constant() || is_worth_a_column(rows, setting)) {
      place(std::move(column), !is_plain);
    }
  }
  for (const Variable* variable : overridden_in(rows)) {
    place(column_of(rows, variable->name, variable->domain.is_numeric(),
                    [&](const Row& row) { return to_text(variable->read(row.cell)); }),
          true);
  }
  for (const std::string_view name : {"round", "src_host", "dst_host"}) {
    place(figure_column(rows, outcome_columns(), &Row::outcome, name), true);
  }
  place(figure_column(rows, outcome_columns(), &Row::outcome, "rep"), false);
  if (std::ranges::any_of(rows, [](const Row& row) {
        return row.outcome.status == Status::carried_forward ||
               row.outcome.status == Status::pending;
      })) {
    place(figure_column(rows, outcome_columns(), &Row::outcome, "date"), true);
  }

  const bool judged = rows.front().judgement.verdict.has_value();
  std::ranges::move(figure_columns(rows, judged), std::back_inserter(columns));
  TableNotes footnotes;
  columns.push_back(column_of(rows, judged ? "reason" : "note", false, [&](const Row& row) {
    const Judgement& judgement = row.judgement;
    const bool differs = judgement.verdict == Verdict::slow || judgement.verdict == Verdict::fast;
    const std::string& reason =
        differs && judgement.error_pct ? judgement.predicted_note : judgement.reason;
    return footnotes.mark(judged ? reason : row.outcome.note);
  }));
  std::erase_if(columns, [](const TextColumn& column) { return column.is_empty(); });
  return fmt::format("{}\n\n", fmt::join(wrap_words(heading, kHeadingWidth), "\n")) +
         lay_out(columns, rows.size(), palette) + slowdown_table(rows) +
         (footnotes.text().empty() ? "" : "\n" + footnotes.text());
}

}  // namespace wiretwin
