// What each tool's reader makes of its output.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "model/base/error.h"
#include "model/rows/row.h"
#include "model/scenario/scenario.h"

namespace wiretwin::importing {

/// One row, and how sure we are of it. A value outside its domain throws SettingError.
struct Reading {
  Reading(std::string_view tool, std::string_view software);

  /// A setting that the output states. An unknown value changes nothing.
  void reveal(std::string_view setting, const Value& value);
  /// A setting that it only suggests, which the user will be told.
  void guess(std::string_view setting, const Value& value);
  /// A value of the platform or the profile that the output shows to be another.
  void override_value(std::string_view name, const Value& value);
  void report(std::string_view column, Figure figure);
  void fail(std::string_view cause);
  /// The row cannot be judged until the user gives that setting, for which `value` stands in.
  void lack(std::string_view setting, const Value& value, std::string why);

  Row row;
  int line = 0;
  std::vector<std::string_view> guessed;
  std::vector<std::string> remarks;
  std::string why_no_nic;  ///< Empty if the traffic may have passed one.
  std::string_view lacking;
  std::string why_lacking;
  /// Settings that the output shows to be sound, though it gives no value for them.
  std::vector<std::string_view> vouched_for;
  /// A failure that prose could have caused. It counts only if the file has nothing else.
  bool is_doubtful = false;

  /// Clients that ran at once over one link have the same `batch`, from 1, and each its own number.
  int batch = 0;
  int client = 0;
  std::string device;
  bool may_share_link = false;
};

Value value_of(Figure figure);
/// Whether a tool really measured something: it prints 0, `inf` or `nan` when it did not.
bool is_measured(Figure figure);
/// A run's length without the timer's overshoot, so that repeats stay one cell.
double nominal_seconds(double seconds);

struct Findings {
  /// Throws InputError once `rows` passes the limit. Readers call it as they go, to stop early.
  void check_count(std::size_t rows, int line) const;
  void add(Reading reading, int line);
  /// The same, but a run that no cell can describe costs only its own row.
  void try_add(int line, const std::function<Reading()>& read);
  /// Only the first few are kept.
  void warn(int line, std::string_view text);

  std::string file;
  std::vector<Reading> readings;
  std::vector<std::string> warnings;
  Sweep cells;
};

}  // namespace wiretwin::importing
