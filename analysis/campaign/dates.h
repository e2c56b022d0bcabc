// The dates of rows, as wiretwin writes them and as spreadsheets rewrite them.
#pragma once

#include <string>
#include <string_view>

#include "model/run/plan.h"

namespace wiretwin {

/// Whether it starts as `2026-06-03` does, with a day that exists.
bool starts_with_date(std::string_view text);

/// Empty if the file's name holds none.
std::string date_in_name(const std::string& path);

/// Reads one file's dates. A date such as `7/15/2026` shows which way round its others are.
class FileDates {
 public:
  explicit FileDates(const Plan& file);

  /// In ISO 8601's form, which sorts as text. Empty if it is no date, or could be two.
  std::string sortable(std::string_view date) const;

 private:
  bool may_lead_with_day_ = true;
  bool may_lead_with_month_ = true;
};

}  // namespace wiretwin
