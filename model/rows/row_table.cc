// Chooses the columns that a table of rows shows, and how much each is needed.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <vector>

#include "model/base/text.h"
#include "model/base/wrap.h"
#include "model/rows/row_writer.h"
#include "model/rows/table_columns.h"
#include "model/scenario/settings.h"

namespace wiretwin {
namespace {

constexpr std::size_t kHeadingWidth = 100;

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
  /// Markdown has another use for square brackets.
  explicit TableNotes(const TableStyle& style) : brackets_(style.is_markdown() ? "()" : "[]") {}

  std::string mark(const std::string& text) {
    if (text.empty()) {
      return {};
    }
    const auto [entry, fresh] = numbers_.emplace(text, numbers_.size() + 1);
    std::string mark = fmt::format("{}{}{}", brackets_[0], entry->second, brackets_[1]);
    if (fresh) {
      text_ += fmt::format("{} {}\n", mark, printable(text));
    }
    return mark;
  }

  const std::string& text() const { return text_; }

 private:
  std::string_view brackets_;
  std::map<std::string, std::size_t> numbers_;
  std::string text_;
};

/// A figure's column is there if any row passes `is_telling` and has that figure.
struct UsualColumn {
  std::string_view name;
  Need need = Need::answer;
  bool (*is_telling)(const Row&) = [](const Row&) { return true; };
};

bool is_lossy_row(const Row& row) { return row.outcome.loss_pct > 0; }
bool is_ping_pong_row(const Row& row) { return row.cell.is_ping_pong(); }
bool is_stream_row(const Row& row) { return !row.cell.is_collective(); }
bool is_by_latency(const Row& row) {
  return basis_of(row) == Basis::latency || is_ping_pong_row(row);
}
/// Where traffic is even, how full the queues became is seldom the question.
bool is_uneven_row(const Row& row) { return row.cell.has_bursts() || row.cell.has_stalls(); }

// Of two lines with one name, the first that any row passes counts.
constexpr auto kJudgedColumns = std::to_array<UsualColumn>({
    {"gbps"},
    {"loss_pct", Need::answer, is_lossy_row},
    {"time_us"},
    {"busbw_GB/s"},
    {"latency_p50_us", Need::answer, is_by_latency},
    {"predicted_gbps"},
    {"predicted_time_us"},
    {"predicted_latency_p50_us", Need::answer, is_by_latency},
    {"interval", Need::detail},
    {"error_pct"},
    {"baseline_gbps", Need::answer, is_stream_row},
    {"baseline_time_us", Need::useful},
    {"baseline_GB/s"},
    {"change_pct"},
    {"outlier", Need::useful, [](const Row& row) { return row.judgement.outlier == true; }},
    {"verdict"},
    {"predicted_bottleneck", Need::useful},
});

constexpr auto kOutcomeColumns = std::to_array<UsualColumn>({
    {"flow_kind", Need::useful},
    {"flow_bytes", Need::useful},
    {"flow_start_s", Need::detail},
    {"gbps"},
    {"gbps_low", Need::detail},
    {"gbps_high", Need::detail},
    {"pps", Need::detail},
    {"loss_pct", Need::answer, is_lossy_row},
    {"loss_pct", Need::useful, is_stream_row},
    {"lost_at"},
    {"latency_p50_us", Need::answer, is_ping_pong_row},
    {"latency_p50_us", Need::detail},
    {"latency_p50_us_low", Need::detail, is_ping_pong_row},
    {"latency_p50_us_high", Need::detail, is_ping_pong_row},
    {"latency_p99_us", Need::detail},
    {"result_latency_p50_us", Need::detail},
    {"result_latency_p99_us", Need::useful},
    {"peak_ring", Need::detail, is_uneven_row},
    {"peak_switch_bytes", Need::detail, is_uneven_row},
    {"flow_gbps_min", Need::detail},
    {"flow_gbps_max", Need::detail},
    {"paused_pct", Need::detail},
    {"time_us"},
    {"time_us_low", Need::detail},
    {"time_us_high", Need::detail},
    {"tokens_per_s"},
    {"network_pct", Need::useful},
    {"slowdown_p50", Need::useful},
    {"slowdown_p99", Need::useful},
    {"busbw_GB/s"},
    {"gpu_pct", Need::detail},
    {"compute_hidden_pct", Need::detail},
    {"bottleneck"},
});

std::string slowdown_table(std::span<const Row> rows, const TableStyle& style) {
  std::vector<TextColumn> columns;
  for (const char* const name : {"row", "bytes_up_to", "flows", "p50", "p95", "p99"}) {
    columns.push_back({name, TextColumn::Holds::numbers});
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (const Slowdowns& each : rows[i].slowdowns) {
      auto column = columns.begin();
      for (const Count whole : {static_cast<Count>(i) + 1, each.up_to.count(), each.flows}) {
        column++->add(std::to_string(whole));
      }
      for (const double factor : {each.p50, each.p95, each.p99}) {
        column++->add(fmt::format("{:.2f}", factor));
      }
    }
  }
  if (columns.front().cells.empty()) {
    return {};
  }
  if (rows.size() == 1) {
    columns.erase(columns.begin());
  }
  return paragraphs("\nThe slowdown by size: a flow's time over its time alone.\n", style) +
         (style.is_markdown() ? "\n" : "") + lay_out(columns, style);
}

/// The settings that vary become columns, and the others its heading.
class RowTable {
 public:
  RowTable(std::span<const Row> rows, const TableStyle& style)
      : rows_(rows), style_(style), notes_(style) {}

  std::string usual() {
    add_settings();
    const bool is_judged = rows_.front().judgement.verdict.has_value();
    add_figures(is_judged ? std::span<const UsualColumn>(kJudgedColumns) : kOutcomeColumns);
    TextColumn& marks = columns_.emplace_back(TextColumn{is_judged ? "reason" : "note"});
    for (const Row& row : rows_) {
      const Judgement& judgement = row.judgement;
      const bool differs = judgement.verdict == Verdict::slow || judgement.verdict == Verdict::fast;
      const std::string& reason = differs && judgement.error_pct && judgement.reason.empty()
                                      ? judgement.predicted_note
                                      : judgement.reason;
      marks.add(notes_.mark(is_judged ? reason : row.outcome.note));
    }
    std::erase_if(columns_, [](const TextColumn& column) { return column.is_empty(); });
    return heading() + lay_out(std::move(columns_), style_) + slowdown_table(rows_, style_) +
           (notes_.text().empty() ? "" : paragraphs("\n" + notes_.text(), style_));
  }

  std::string chosen() {
    for (const std::string& name : style_.columns) {
      columns_.push_back(column_of(rows_, name));
    }
    if (columns_.back().holds == TextColumn::Holds::words) {
      columns_.back().holds = TextColumn::Holds::prose;
    }
    return lay_out(std::move(columns_), style_);
  }

 private:
  void place(TextColumn column, Need need, bool in_heading) {
    if (!column.is_constant()) {
      columns_.emplace_back(std::move(column)).need = need;
    } else if (in_heading && !column.is_empty()) {
      heading_.push_back(column.name + "=" + column.cells.front());
    }
  }

  void add_settings() {
    place(column_of(rows_, "status"), Need::answer, true);
    for (const Setting& setting : settings()) {
      TextColumn column = column_of(rows_, setting.name);
      const bool is_plain =
          column.cells.front() == setting.default_text && setting.domain.kind != Domain::Kind::text;
      if (column.is_constant() || is_worth_a_column(rows_, setting)) {
        place(std::move(column), need_of(setting), !is_plain);
      }
    }
    for (const Variable* variable : overridden_in(rows_)) {
      place(column_of(rows_, variable->name), Need::setting, true);
    }
    for (const std::string_view name : {"round", "src_host", "dst_host"}) {
      place(column_of(rows_, name), name == "round" ? Need::detail : Need::answer, true);
    }
    place(column_of(rows_, "rep"), Need::useful, false);
    if (std::ranges::any_of(rows_, [](const Row& row) {
          return row.outcome.status == Status::carried_forward ||
                 row.outcome.status == Status::pending;
        })) {
      place(column_of(rows_, "date"), Need::useful, true);
    }
  }

  /// What a reader most likely chose stays longest. An LLM's step has no size of its own.
  Need need_of(const Setting& setting) const {
    if (std::ranges::all_of(rows_, &Cell::is_llm_step, &Row::cell)) {
      const bool follows = setting.name == "payload_bytes" || setting.name == "collective" ||
                           setting.name == "hosts" || setting.name == "algorithm" ||
                           setting.name == "protocol" || setting.name == "channels";
      return follows ? Need::detail : Need::setting;
    }
    if (setting.name == "hosts" && std::ranges::none_of(rows_, is_stream_row)) {
      return Need::detail;
    }
    return setting.name == "transport" || setting.name == "payload_bytes" ? Need::answer
                                                                          : Need::setting;
  }

  void add_figures(std::span<const UsualColumn> figures) {
    for (const UsualColumn& figure : figures) {
      if (find_named(columns_, figure.name) == nullptr &&
          std::ranges::any_of(rows_, figure.is_telling)) {
        columns_.emplace_back(column_of(rows_, figure.name)).need = figure.need;
      }
    }
  }

  std::string heading() const {
    if (style_.is_markdown()) {
      return style_.escape_markdown(fmt::to_string(fmt::join(heading_, " "))) + "\n\n";
    }
    const std::size_t width =
        style_.width > 0 ? std::min(style_.width, kHeadingWidth) : kHeadingWidth;
    return fit_lines(fmt::format("{}\n\n", fmt::join(wrap_words(heading_, width), "\n")),
                     style_.width);
  }

  std::span<const Row> rows_;
  const TableStyle& style_;
  TableNotes notes_;
  std::vector<std::string> heading_;
  std::vector<TextColumn> columns_;
};

}  // namespace

std::string format_table(std::span<const Row> rows) { return format_styled_table(rows, {}); }

std::string format_styled_table(std::span<const Row> rows, const TableStyle& style) {
  if (rows.empty()) {
    return {};
  }
  RowTable table(rows, style);
  return style.columns.empty() ? table.usual() : table.chosen();
}

}  // namespace wiretwin
