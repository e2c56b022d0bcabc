#include "analysis/import/reading.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/base/text.h"
#include "model/rows/row_reader.h"
#include "model/scenario/variable.h"

namespace wiretwin::importing {
namespace {

constexpr std::size_t kMostWarnings = 20;
constexpr std::size_t kLongestCause = 300;

}  // namespace

Reading::Reading(std::string_view tool, std::string_view software) {
  row.outcome.source = tool;
  row.outcome.status = Status::measured;
  reveal("software", std::string(software));
}

void Reading::reveal(std::string_view setting, const Value& value) {
  if (is_known(value)) {
    const Setting& named = setting_named(setting);
    named.write(row.cell, named.parse(to_text(value)));
    std::erase(guessed, named.name);
  }
}

void Reading::guess(std::string_view setting, const Value& value) {
  const Setting& named = setting_named(setting);
  if (is_known(value) && !is_known(named.read(row.cell))) {
    reveal(setting, value);
    guessed.push_back(named.name);
  }
}

void Reading::override_value(std::string_view name, const Value& value) {
  const Variable& variable = variable_named(name);
  variable.write(row.cell, variable.parse(to_text(value)));
}

void Reading::report(std::string_view column, Figure figure) {
  if (figure && std::isfinite(*figure)) {
    const Field<Outcome>& field = *find_named(outcome_columns(), column);
    field.put(row.outcome, field.domain.parse(column, to_text(*figure)));
  }
}

void Reading::fail(std::string_view cause) {
  row.outcome.status = Status::failed;
  row.outcome.note = printable(cause.substr(0, kLongestCause));
}

void Reading::lack(std::string_view setting, const Value& value, std::string why) {
  guess(setting, value);
  lacking = setting;
  why_lacking = std::move(why);
  std::ranges::replace(why_lacking, ';', ',');  // It parts a row's notes.
}

Value value_of(Figure figure) { return figure ? Value{*figure} : Value{}; }

bool is_measured(Figure figure) { return figure && std::isfinite(*figure) && *figure > 0; }

double nominal_seconds(double seconds) { return seconds < 0.95 ? seconds : std::round(seconds); }

void Findings::check_count(std::size_t rows, int line) const {
  if (readings.size() + rows > static_cast<std::size_t>(kCellLimit)) {
    throw InputError({file, line},
                     fmt::format("more than the limit of {} rows; split the file", kCellLimit));
  }
}

void Findings::add(Reading reading, int line) {
  check_count(1, line);
  reading.line = line;
  readings.push_back(std::move(reading));
}

void Findings::try_add(int line, const std::function<Reading()>& read) {
  try {
    add(read(), line);
  } catch (const SettingError& error) {
    warn(line, fmt::format("left out: {}", error.what()));
  }
}

void Findings::warn(int line, std::string_view text) {
  if (warnings.size() < kMostWarnings) {
    warnings.push_back(fmt::format("{}: {}", Location{file, line}.text(), text));
  } else if (warnings.size() == kMostWarnings) {
    warnings.push_back(file + ": further warnings are not shown");
  }
}

}  // namespace wiretwin::importing
