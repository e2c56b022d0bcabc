// Columns of text, laid out for a terminal of some width or as Markdown.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/base/palette.h"

namespace wiretwin {

struct TableStyle {
  bool is_markdown() const { return escape_markdown != nullptr; }

  Palette palette;
  std::size_t width = 0;             ///< Of the terminal; 0 is no limit.
  std::vector<std::string> columns;  ///< The user's choice, in order; empty for the usual ones.
  /// If set, the table is Markdown, and this keeps its text as text.
  std::string (*escape_markdown)(std::string_view) = nullptr;
};

/// How much a reader needs a column. The last go first where there is no room.
enum class Need {
  answer,
  setting,  ///< It tells rows apart.
  useful,
  detail,
};

struct TextColumn {
  enum class Holds { words, numbers, prose };
  static constexpr std::string_view kUnknown = "-";

  /// Empty text is unknown.
  void add(std::string_view text);
  bool is_constant() const;
  bool is_empty() const { return cells.empty() || (is_constant() && cells.front() == kUnknown); }

  std::string name;
  Holds holds = Holds::words;  ///< A last column of prose goes on over more lines.
  Need need = Need::answer;
  std::vector<std::string> cells;
  std::vector<Tone> tones;  ///< Empty if all are plain.
};

/// The place of that name among `names`. Throws InputError with the nearest one.
std::size_t column_named(std::string_view name, const std::vector<std::string_view>& names);

/// Those that the style names, or all if it names none. Throws InputError.
std::vector<TextColumn> chosen_from(std::vector<TextColumn> columns, const TableStyle& style);

/// A table that is too wide folds its headings and leaves out columns, and then says which. If
/// those that must stay are still too wide, the rest follow in a second table.
std::string lay_out(std::vector<TextColumn> columns, const TableStyle& style);

/// Lines of text to stand beside a table: broken to its width, or as Markdown's paragraphs.
std::string paragraphs(std::string_view text, const TableStyle& style);
/// The same for lines that are aligned with spaces, which Markdown must show as they are.
std::string preformatted(std::string_view text, const TableStyle& style);

}  // namespace wiretwin
