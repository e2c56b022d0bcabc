// What each tool's reader makes of its output.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "model/base/error.h"
#include "model/rows/row.h"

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

  Row row;
  int line = 0;
  std::vector<std::string_view> guessed;
  std::vector<std::string> remarks;
  std::string why_no_nic;  ///< Empty if the traffic may have passed one.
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
};

/// Each takes `plain_terminal_text`, and ignores the lines that are not its tool's.
void read_perftest(std::string_view text, Findings& findings);
void read_iperf3(std::string_view text, Findings& findings);
void read_nccl_tests(std::string_view text, Findings& findings);

/// Whether the text holds something that only that tool prints.
bool shows_perftest(std::string_view text);
bool shows_iperf3(std::string_view text);
bool shows_nccl_tests(std::string_view text);

}  // namespace wiretwin::importing
