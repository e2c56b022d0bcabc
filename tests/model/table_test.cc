#include <algorithm>
#include <random>

#include "model/base/text.h"
#include "model/base/wrap.h"
#include "model/quoting/escape.h"
#include "model/rows/text_table.h"
#include "tests/support/checks.h"

namespace wiretwin {
namespace {

using namespace testing;

std::size_t widest_line_of(const std::string& text) {
  return shown_width(std::ranges::max(words_of(text, "\n"), {}, shown_width));
}

std::vector<TextColumn> three_columns() {
  constexpr auto kNumbers = TextColumn::Holds::numbers;
  return {{"payload_bytes", kNumbers, Need::answer, {"64", "8000"}},
          {"pps", kNumbers, Need::detail, {"19590000", "1540000"}},
          {"verdict", TextColumn::Holds::words, Need::answer, {"slow", "ok"}}};
}

TEST_CASE("a narrow table loses its details first, then folds its headings, and says what went") {
  CHECK(lay_out(three_columns(), {.width = 32}) ==
        "payload_bytes       pps  verdict\n"
        "           64  19590000  slow\n"
        "         8000   1540000  ok\n");
  const std::string narrower = lay_out(three_columns(), {.width = 31});
  CHECK(narrower.starts_with("payload_bytes  verdict\n"));
  CHECK(narrower.ends_with(": pps\n"));
  CHECK(lay_out(three_columns(), {.width = 20}).starts_with("payload_\n   bytes  verdict\n"));
}

TEST_CASE("an interval's two ends go together") {
  constexpr auto kNumbers = TextColumn::Holds::numbers;
  const std::string table = lay_out({{"gbps", kNumbers, Need::answer, {"2"}},
                                     {"gbps_low", kNumbers, Need::detail, {"1"}},
                                     {"gbps_high", kNumbers, Need::detail, {"3"}}},
                                    {.width = 24});
  CHECK(table.starts_with("gbps\n"));
}

TEST_CASE("columns that a user chose all stay, in that order") {
  const TableStyle style{.width = 12, .columns = {"Verdict", "pps"}};
  const std::vector<TextColumn> chosen = chosen_from(three_columns(), style);
  CHECK(chosen.front().name == "verdict");
  CHECK_HOLDS(lay_out(chosen, style), "19590000");
  CHECK_HOLDS(refusal([] { chosen_from(three_columns(), {.columns = {"verdcit"}}); }),
              "did you mean 'verdict'");
}

TEST_CASE("any table fits any terminal, and keeps every answer") {
  std::mt19937 random(1);
  const auto up_to = [&](std::size_t most) { return 1 + (random() % most); };
  for (int trial = 0; trial < trials(300); ++trial) {
    std::vector<TextColumn> columns(up_to(20));
    std::vector<std::string> answers;
    for (TextColumn& column : columns) {
      column.name = std::string(up_to(9), 'a') + "_" + std::string(up_to(9), 'b');
      column.need = answers.empty() ? Need::answer : static_cast<Need>(up_to(4) - 1);
      for (int row = 0; row < 3; ++row) {
        column.add(std::string(up_to(20), 'x') + "µ" + std::to_string(random()));
        if (column.need == Need::answer) {
          answers.push_back(column.cells.back());
        }
      }
    }
    const std::size_t width = 79 + up_to(60);
    const std::string table = lay_out(columns, {.width = width});
    CHECK(widest_line_of(table) <= width);
    for (const std::string& answer : answers) {
      CHECK_HOLDS(table, answer);
    }
  }
}

TEST_CASE("Markdown keeps every column, and no text can end its fence") {
  const TableStyle style{.width = 10, .escape_markdown = escape_markdown};
  CHECK(lay_out(three_columns(), style)
            .ends_with("|---:|---:|---|\n| 64 | 19590000 | slow |\n| 8000 | 1540000 | ok |\n"));
  CHECK(preformatted("a ``` b\n", style) == "\n````text\na ``` b\n````\n");
}

TEST_CASE("a broken line goes on below its text, and a command can still be pasted") {
  CHECK(hanging("Fix  ", "one two three", 12) == "Fix  one two\n     three\n");
  CHECK(hanging("$ ", "grep 'a b' file", 14, Wording::command) == "$ grep 'a b' \\\n  file\n");
  CHECK(fit_lines("short\nname  one two three\n", 14) == "short\nname  one two\n      three\n");
  CHECK(shown_width("\x1b[31mµs\x1b[0m") == 2);
  CHECK(widest_line_of(hanging("  ", std::string(50, 'x'), 20)) == 20);
}

}  // namespace
}  // namespace wiretwin
