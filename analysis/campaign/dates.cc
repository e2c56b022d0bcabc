#include "analysis/campaign/dates.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <filesystem>

#include "model/base/text.h"

namespace wiretwin {
namespace {

constexpr std::string_view kDateForm = "0000-00-00";
constexpr auto kMonths = std::to_array<std::string_view>(
    {"jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"});

/// 0 unless it is a number of up to four digits.
int number_of_date(std::string_view word) {
  int number = 0;
  const char* const last = std::to_address(word.end());
  const auto read = std::from_chars(std::to_address(word.begin()), last, number);
  return read.ptr == last && word.size() <= 4 ? number : 0;
}

int month_named(std::string_view word) {
  const auto* const found = std::ranges::find(kMonths, lower_case(word.substr(0, 3)));
  return found == kMonths.end() ? 0 : static_cast<int>(found - kMonths.begin()) + 1;
}

/// Empty if there is no such day.
std::string iso_date(std::string_view year, std::string_view month, std::string_view day) {
  const int years = number_of_date(year) + (year.size() == 2 ? 2000 : 0);
  const int months = std::max(number_of_date(month), month_named(month));
  const int days = number_of_date(day);
  const bool exists =
      years > 1970 && months <= 12 && days <= 31 && (std::chrono::year(years) / months / days).ok();
  return exists ? fmt::format("{:04}-{:02}-{:02}", years, months, days) : "";
}

/// What a date is in either order of day and month. Where its form leaves no doubt, both are the
/// same.
struct DateReadings {
  std::string day_first;
  std::string month_first;
};

DateReadings readings_of(std::string_view date) {
  const std::vector<std::string_view> words = words_of(date, " /.-,");
  if (words.size() < 3) {
    return {};
  }
  if (words[0].size() == 4 && month_named(words[0]) == 0) {
    return {iso_date(words[0], words[1], words[2]), iso_date(words[0], words[1], words[2])};
  }
  DateReadings readings{iso_date(words[2], words[1], words[0]),
                        iso_date(words[2], words[0], words[1])};
  if (month_named(words[0]) + month_named(words[1]) > 0) {
    readings.day_first = readings.month_first = std::max(readings.day_first, readings.month_first);
  }
  return readings;
}

}  // namespace

bool starts_with_date(std::string_view text) {
  const auto fits = [](char letter, char form) {
    return form == '0' ? letter >= '0' && letter <= '9' : letter == form;
  };
  return std::ranges::equal(text.substr(0, kDateForm.size()), kDateForm, fits) &&
         !iso_date(text.substr(0, 4), text.substr(5, 2), text.substr(8, 2)).empty();
}

std::string date_in_name(const std::string& path) {
  const std::string name = std::filesystem::path(path).filename();
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (starts_with_date(std::string_view(name).substr(at))) {
      return name.substr(at, kDateForm.size());
    }
  }
  return {};
}

FileDates::FileDates(const Plan& file) {
  for (const Row& row : file.rows) {
    if (!starts_with_date(row.outcome.date)) {
      const auto [day_first, month_first] = readings_of(row.outcome.date);
      may_lead_with_day_ &= !day_first.empty() || month_first.empty();
      may_lead_with_month_ &= !month_first.empty() || day_first.empty();
    }
  }
}

std::string FileDates::sortable(std::string_view date) const {
  if (starts_with_date(date)) {
    std::string text(date);
    std::ranges::replace(text, ' ', 'T');
    return text;
  }
  const auto [day_first, month_first] = readings_of(date);
  if (day_first.empty() || month_first.empty() || day_first == month_first) {
    return std::max(day_first, month_first);
  }
  if (may_lead_with_day_ == may_lead_with_month_) {
    return {};
  }
  return may_lead_with_day_ ? day_first : month_first;
}

}  // namespace wiretwin
