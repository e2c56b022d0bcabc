#include "tests/import/imports.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

#include "tests/support/cells.h"

namespace wiretwin::testing {

std::string fixture(const std::string& name) {
  return read_text_file("tests/import/corpus/" + name, kResultsSizeLimit).text;
}

std::string edited(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

Plan imported(const std::string& text, const std::string& setting) {
  // A plan's set-ups point into the catalog.
  static Cells cells;
  const Sweep overrides = setting.empty() ? Sweep{} : read_overrides({setting});
  return plan_any_results({"paste", text}, overrides, cells.catalog());
}

std::string shown(const Plan& plan, std::string_view columns) {
  std::vector<std::string> rows;
  for (const Row& row : plan.rows) {
    std::vector<std::string> values;
    std::istringstream names{std::string(columns)};
    for (std::string name; names >> name;) {
      const Field<Outcome>* const column = find_named(outcome_columns(), name);
      const std::string text = to_text(column != nullptr ? column->get(row.outcome)
                                                         : variable_named(name).read(row.cell));
      values.push_back(text.empty() ? "?" : text);
    }
    rows.push_back(fmt::to_string(fmt::join(values, " ")));
  }
  return fmt::to_string(fmt::join(rows, " | "));
}

}  // namespace wiretwin::testing
