#include <csv.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <set>

#include "model/base/text.h"
#include "model/rows/record.h"

namespace wiretwin {
namespace {

constexpr int kLatestHeaderLine = 50;
constexpr std::size_t kMostColumns = 1024;
constexpr char kTextMark = '\'';

using Fields = std::vector<std::string>;

bool is_number(std::string_view text) {
  double number = 0;
  const char* const last = std::to_address(text.end());
  return !text.empty() &&
         std::from_chars(std::to_address(text.begin()), last, number).ptr == last &&
         std::isfinite(number);
}

/// Text that already starts with marks before such a sign gets one more, so that all reads back.
bool needs_text_mark(std::string_view text) {
  const std::size_t start = text.find_first_not_of("' \t\r\n");
  return start != std::string_view::npos &&
         std::string_view("=+-@").find(text[start]) != std::string_view::npos && !is_number(text);
}

/// Splits text into rows with libcsv, a line at a time so that errors can name theirs.
class RowSplitter {
 public:
  RowSplitter(std::string_view text, char separator) : rest_(text) {
    csv_init(&parser_, 0);
    csv_set_delim(&parser_, static_cast<unsigned char>(separator));
    csv_set_blk_size(&parser_, 65536);
  }
  RowSplitter(const RowSplitter&) = delete;
  RowSplitter& operator=(const RowSplitter&) = delete;
  ~RowSplitter() { csv_free(&parser_); }

  /// The next row that is neither blank nor a comment.
  std::optional<Fields> next() {
    while (!rest_.empty()) {
      fields_.clear();
      row_line_ = line_ + 1;
      read_row();
      if (has_open_quote_ ||
          std::ranges::any_of(fields_, [](auto& f) { return !trimmed(f).empty(); })) {
        return std::move(fields_);
      }
    }
    return std::nullopt;
  }

  int row_line() const { return row_line_; }
  bool has_open_quote() const { return has_open_quote_; }
  bool ended_without_newline() const { return ended_without_newline_; }

 private:
  std::string_view take_line() {
    std::size_t end = std::min(rest_.find_first_of("\r\n"), rest_.size() - 1);
    end += rest_.substr(end).starts_with("\r\n") ? 2U : 1U;
    const std::string_view line = rest_.substr(0, end);
    rest_.remove_prefix(end);
    ++line_;
    return line;
  }

  void read_row() {
    std::string_view line = take_line();
    if (starts_comment(line) || trimmed(line).empty()) {
      return;
    }
    for (row_ended_ = false;; line = take_line()) {
      csv_parse(&parser_, std::to_address(line.begin()), line.size(), on_field, on_row, this);
      if (row_ended_ || rest_.empty()) {
        break;
      }
    }
    if (!row_ended_) {
      ended_without_newline_ = true;
      csv_set_opts(&parser_, CSV_STRICT | CSV_STRICT_FINI);
      has_open_quote_ = csv_fini(&parser_, on_field, on_row, this) != 0;
    }
  }

  static void on_field(void* text, std::size_t size, void* self) {
    Fields& fields = static_cast<RowSplitter*>(self)->fields_;
    if (fields.size() <= kMostColumns) {
      fields.emplace_back(size == 0 ? "" : std::string(static_cast<const char*>(text), size));
    }
  }
  static void on_row(int /*terminator*/, void* self) {
    static_cast<RowSplitter*>(self)->row_ended_ = true;
  }

  csv_parser parser_{};
  std::string_view rest_;
  Fields fields_;
  int line_ = 0;
  int row_line_ = 0;
  bool row_ended_ = false;
  bool has_open_quote_ = false;
  bool ended_without_newline_ = false;
};

struct Header {
  char separator = ',';
  int line = 0;
  std::ptrdiff_t known_columns = 0;
};

/// The line and separator that give the most known names.
Header find_header(const TextFile& file, ColumnTest is_column) {
  Header best;
  for (const char separator : {',', ';', '\t'}) {
    RowSplitter rows(std::string_view(file.text).substr(0, 1 << 18), separator);
    for (auto row = rows.next(); row && rows.row_line() <= kLatestHeaderLine; row = rows.next()) {
      const std::ptrdiff_t known = std::ranges::count_if(*row, is_column);
      if (known > best.known_columns) {
        best = {separator, rows.row_line(), known};
      }
    }
  }
  return best;
}

std::string without_text_mark(const std::string& text) {
  return text.starts_with(kTextMark) && needs_text_mark(text.substr(1)) ? text.substr(1) : text;
}

Record record_for(const Fields& header, const Location& where) {
  if (header.size() > kMostColumns) {
    throw InputError(where, fmt::format("more than the limit of {} columns", kMostColumns));
  }
  Record record{.where = where};
  std::set<std::string> seen;
  for (const std::string& name : header) {
    if (!trimmed(name).empty() && !seen.insert(canonical_name(name)).second) {
      throw InputError(where, fmt::format("duplicate column {}; keep one", in_quotes(name)));
    }
    record.fields.push_back({.name = without_text_mark(std::string(trimmed(name)))});
  }
  return record;
}

void fill(Record& record, Fields row, const RowSplitter& rows) {
  record.where.line = rows.row_line();
  if (rows.has_open_quote()) {
    throw InputError(record.where, "a quote opens here and never closes");
  }
  const std::size_t columns = record.fields.size();
  const bool cut_off = row.size() < columns && rows.ended_without_newline();
  const bool overfull =
      row.size() > columns &&
      !trimmed(fmt::to_string(
                   fmt::join(row.begin() + static_cast<std::ptrdiff_t>(columns), row.end(), "")))
           .empty();
  if (cut_off || overfull) {
    throw InputError(record.where,
                     fmt::format("{} fields, but the header has {}; {}", row.size(), columns,
                                 cut_off ? "the file seems to be cut off"
                                         : "quote text that holds the separator"));
  }
  row.resize(columns);
  for (std::size_t i = 0; i < columns; ++i) {
    record.fields[i].text = without_text_mark(row[i]);
  }
}

}  // namespace

bool has_csv_header(const TextFile& file, ColumnTest is_column) {
  return find_header(file, is_column).known_columns > 0;
}

void read_csv(const TextFile& file, ColumnTest is_column, const RecordSink& sink) {
  const Header header = find_header(file, is_column);
  if (header.known_columns == 0) {
    throw InputError({file.name},
                     "no CSV header; expected a line of column names, such as "
                     "transport,payload_bytes,gbps");
  }
  RowSplitter rows(file.text, header.separator);
  Record record;
  while (auto row = rows.next()) {
    if (rows.row_line() == header.line) {
      record = record_for(*row, {file.name, header.line});
    } else if (rows.row_line() > header.line) {
      // Files joined with `cat` repeat their header.
      if (!std::ranges::equal(*row, record.fields, {}, {}, &ExtraColumn::name)) {
        fill(record, std::move(*row), rows);
        sink(record);
      }
    }
  }
}

std::string csv_field(std::string_view text) {
  std::string field = (needs_text_mark(text) ? "'" : "") + std::string(text);
  if (field.find_first_of(",;\"\t\r\n") == std::string::npos && trimmed(field) == field) {
    return field;
  }
  std::string quoted(csv_write(nullptr, 0, field.data(), field.size()), '\0');
  csv_write(quoted.data(), quoted.size(), field.data(), field.size());
  return quoted;
}

}  // namespace wiretwin
