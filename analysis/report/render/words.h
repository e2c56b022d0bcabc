// How a report writes numbers, sizes, settings and statuses.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/rows/row.h"

namespace wiretwin::reporting {

/// To about three digits. Empty if it is unknown.
std::string number(const Figure& figure);
/// Such as `+2.5%`. Empty if it is unknown.
std::string signed_percent(const Figure& figure);
/// Exact: `64 KiB`, `8 MB` or `8000 B`.
std::string size_in_words(double bytes);
/// Such as `1 row` or `12,000 rows`.
std::string counted(std::size_t count, std::string_view noun);
/// Those that are not empty.
std::string listed(const std::vector<std::string>& parts, std::string_view separator = ", ");

/// For a column that is headed by the setting's name.
std::string value_in_words(std::string_view setting, const Value& value);
/// For a label, which must say what the value is of.
std::string setting_in_words(std::string_view setting, const Value& value);

std::string transport_name(Transport transport);
std::string status_name(Status status);
std::string verdict_name(Verdict verdict);

/// What stands beside a figure that is older or fresher than most.
struct Mark {
  std::string_view sign;
  std::string_view meaning;
  std::string_view section;  ///< The title of the one that lists such cells.
};

inline constexpr Mark kCarried{"†", "carried forward", "Cells without a fresh figure"};
inline constexpr Mark kWaiting{"‡", "pending or deferred", kCarried.section};
inline constexpr Mark kFresh{"★", "measured in the latest run", "The latest run"};
inline constexpr std::array kMarks{kCarried, kWaiting, kFresh};

}  // namespace wiretwin::reporting
