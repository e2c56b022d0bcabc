#include "model/rows/text_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/base/wrap.h"

namespace wiretwin {
namespace {

constexpr std::string_view kGutter = "  ";
constexpr std::size_t kNarrowestProse = 28;
constexpr std::size_t kShortenedCell = 18;
constexpr std::size_t kMarkdownCodeWidth = 100;

std::size_t widest_of(std::span<const std::string> texts) {
  std::size_t widest = 0;
  for (const std::string& text : texts) {
    widest = std::max(widest, shown_width(text));
  }
  return widest;
}

struct PlacedColumn {
  explicit PlacedColumn(TextColumn own)
      : column(std::move(own)), heading{column.name}, cell_width(widest_of(column.cells)) {}

  std::size_t width() const { return std::max(cell_width, widest_of(heading)); }

  /// Its name in lines that end at underscores, and are as narrow as its cells allow.
  std::vector<std::string> folded_heading() const {
    std::vector<std::string> parts{""};
    for (const char letter : column.name) {
      parts.back() += letter;
      parts.resize(parts.size() + (letter == '_' || letter == '.' ? 1 : 0));
    }
    const std::size_t room = std::max(cell_width, widest_of(parts));
    std::vector<std::string> lines{""};
    for (const std::string& part : parts) {
      lines.resize(lines.size() + (lines.back().size() + part.size() > room ? 1 : 0));
      lines.back() += part;
    }
    return lines;
  }
  std::size_t gain_of_folding() const {
    return width() - std::max(cell_width, widest_of(folded_heading()));
  }

  TextColumn column;
  std::vector<std::string> heading;
  std::size_t cell_width;
};

using PlacedColumns = std::vector<PlacedColumn>;

std::size_t width_of(std::span<const PlacedColumn> columns) {
  std::size_t width = 0;
  for (const PlacedColumn& placed : columns) {
    const bool wraps =
        &placed == &columns.back() && placed.column.holds == TextColumn::Holds::prose;
    width += kGutter.size() + (wraps ? std::min(placed.width(), kNarrowestProse) : placed.width());
  }
  return width - kGutter.size();
}

/// Narrows a table by the mildest means that suffice.
class TableFitter {
 public:
  TableFitter(PlacedColumns& columns, std::size_t width) : columns_(columns), width_(width) {}

  /// The names of the columns that went.
  std::vector<std::string> run() {
    drop([](const TextColumn& column) { return column.need == Need::detail; });
    fold_headings();
    drop([&](const TextColumn& column) { return follows_from_others(column); });
    drop([](const TextColumn& column) { return column.need == Need::useful; });
    shorten_settings();
    drop([](const TextColumn& column) { return column.need == Need::setting; });
    unfold_headings();
    return std::move(dropped_);
  }

 private:
  bool fits() const { return width_of(columns_) <= width_; }

  bool is_half_an_interval(std::size_t i) const {
    const std::string& name = columns_[i].column.name;
    return name.ends_with("_low") &&
           std::ranges::count(dropped_, name.substr(0, name.rfind('_')) + "_high") > 0;
  }

  template <class Test>
  void drop(Test may_go) {
    for (std::size_t i = columns_.size(); i-- > 0;) {
      if ((!fits() || is_half_an_interval(i)) && may_go(columns_[i].column)) {
        dropped_.insert(dropped_.begin(), columns_[i].column.name);
        columns_.erase(columns_.begin() + static_cast<std::ptrdiff_t>(i));
      }
    }
  }

  /// Whether the settings to its left already tell apart all the rows that it does.
  bool follows_from_others(const TextColumn& setting) const {
    if (setting.need != Need::setting) {
      return false;
    }
    std::set<std::string> without;
    std::set<std::string> with;
    for (std::size_t row = 0; row < setting.cells.size(); ++row) {
      std::string key;
      for (auto other = columns_.begin(); &other->column != &setting; ++other) {
        key += other->column.cells[row] + '\n';
      }
      with.insert(key + setting.cells[row]);
      without.insert(std::move(key));
    }
    return with.size() == without.size();
  }

  void fold_headings() {
    while (!fits()) {
      PlacedColumn& best = *std::ranges::max_element(columns_, {}, &PlacedColumn::gain_of_folding);
      if (best.gain_of_folding() == 0) {
        return;
      }
      best.heading = best.folded_heading();
    }
  }

  /// Columns that went may have left the room.
  void unfold_headings() {
    for (PlacedColumn& placed : columns_) {
      std::vector<std::string> folded = std::exchange(placed.heading, {placed.column.name});
      if (!fits()) {
        placed.heading = std::move(folded);
      }
    }
  }

  /// Long values are mostly paths, which differ at their ends.
  void shorten_settings() {
    for (PlacedColumn& placed : columns_) {
      if (fits() || placed.column.need != Need::setting) {
        continue;
      }
      for (std::string& cell : placed.column.cells) {
        if (cell.size() > kShortenedCell && shown_width(cell) == cell.size()) {
          cell = "..." + cell.substr(cell.size() - kShortenedCell + 3);
        }
      }
      placed.cell_width = widest_of(placed.column.cells);
    }
  }

  PlacedColumns& columns_;
  std::size_t width_;
  std::vector<std::string> dropped_;
};

std::string aligned(std::span<const PlacedColumn> columns, const TableStyle& style) {
  std::size_t headings = 0;
  for (const PlacedColumn& placed : columns) {
    headings = std::max(headings, placed.heading.size());
  }
  std::string text;
  for (std::size_t line = 0; line < headings + columns.front().column.cells.size(); ++line) {
    std::string start;
    std::string last;
    for (const PlacedColumn& placed : columns) {
      const TextColumn& column = placed.column;
      std::string cell;
      if (line >= headings) {
        cell =
            style.palette.paint(column.cells[line - headings],
                                column.tones.empty() ? Tone::plain : column.tones[line - headings]);
      } else if (line + placed.heading.size() >= headings) {
        cell = placed.heading[line + placed.heading.size() - headings];
      }
      if (&placed == &columns.back() && column.holds == TextColumn::Holds::prose) {
        last = cell;
        break;
      }
      const std::string gap(placed.width() - shown_width(cell), ' ');
      start.append(column.holds == TextColumn::Holds::numbers ? gap + cell : cell + gap)
          .append(kGutter);
    }
    if (last.empty()) {
      start.erase(start.find_last_not_of(' ') + 1);
    }
    text += hanging(start, last, last.empty() ? 0 : style.width);
  }
  return text;
}

/// Each further table repeats the first column.
std::string in_parts(const PlacedColumns& columns, const TableStyle& style) {
  std::string text;
  PlacedColumns part;
  for (const PlacedColumn& placed : columns) {
    part.push_back(placed);
    if (part.size() > 2 && width_of(part) > style.width) {
      text += aligned(std::span(part).first(part.size() - 1), style) + "\n";
      part.erase(part.begin() + 1, part.end() - 1);
    }
  }
  return fit_lines(text + aligned(part, style), style.width);
}

std::string markdown_table(std::span<const TextColumn> columns, const TableStyle& style) {
  std::string heading = "|";
  std::string rule = "|";
  std::vector<std::string> lines(columns.front().cells.size(), "|");
  for (const TextColumn& column : columns) {
    heading += fmt::format(" {} |", style.escape_markdown(column.name));
    rule += column.holds == TextColumn::Holds::numbers ? "---:|" : "---|";
    for (std::size_t i = 0; i < lines.size(); ++i) {
      lines[i] += fmt::format(" {} |", style.escape_markdown(column.cells[i]));
    }
  }
  lines.insert(lines.begin(), {heading, rule});
  return fmt::format("{}\n", fmt::join(lines, "\n"));
}

}  // namespace

void TextColumn::add(std::string_view text) {
  cells.push_back(text.empty() ? std::string(kUnknown) : printable(text));
}

bool TextColumn::is_constant() const {
  return std::ranges::adjacent_find(cells, std::not_equal_to()) == cells.end();
}

std::size_t column_named(std::string_view name, const std::vector<std::string_view>& names) {
  const auto found = std::ranges::find(names, canonical_name(name), canonical_name);
  if (found == names.end()) {
    const std::optional<std::string_view> near = nearest_name(name, names);
    throw InputError(fmt::format(
        "--columns: {} is not known; {}", in_quotes(name),
        near || names.size() < 10 ? suggestion(name, names) : "`wiretwin list columns` has them"));
  }
  return static_cast<std::size_t>(found - names.begin());
}

std::vector<TextColumn> chosen_from(std::vector<TextColumn> columns, const TableStyle& style) {
  if (style.columns.empty()) {
    return columns;
  }
  std::vector<std::string_view> names(columns.size());
  std::ranges::transform(columns, names.begin(),
                         [](const TextColumn& column) { return std::string_view(column.name); });
  std::vector<TextColumn> chosen;
  for (const std::string& name : style.columns) {
    chosen.emplace_back(columns[column_named(name, names)]).need = Need::answer;
  }
  return chosen;
}

std::string lay_out(std::vector<TextColumn> columns, const TableStyle& style) {
  if (columns.empty()) {
    return {};
  }
  if (style.is_markdown()) {
    return markdown_table(columns, style);
  }
  PlacedColumns placed;
  placed.reserve(columns.size());
  for (TextColumn& column : columns) {
    placed.emplace_back(std::move(column));
  }
  if (style.width == 0) {
    return aligned(placed, style);
  }
  const std::vector<std::string> dropped = TableFitter(placed, style.width).run();
  return in_parts(placed, style) +
         (dropped.empty()
              ? ""
              : hanging("", fmt::format("Not shown (see --columns): {}", fmt::join(dropped, ", ")),
                        style.width));
}

std::string paragraphs(std::string_view text, const TableStyle& style) {
  if (!style.is_markdown()) {
    return fit_lines(text, style.width);
  }
  std::string escaped;
  for (const std::string_view line : words_of(text, "\n")) {
    escaped.append("\n").append(style.escape_markdown(line)).append("\n");
  }
  return escaped;
}

std::string preformatted(std::string_view text, const TableStyle& style) {
  if (!style.is_markdown() || text.empty()) {
    return fit_lines(text, style.width);
  }
  // No run of backticks in the text is as long as the fence.
  std::string fence = "```";
  while (text.find(fence) != std::string_view::npos) {
    fence += '`';
  }
  return fmt::format("\n{0}text\n{1}{0}\n", fence, fit_lines(text, kMarkdownCodeWidth));
}

}  // namespace wiretwin
