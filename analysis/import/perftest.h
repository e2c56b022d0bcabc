// A run of perftest as it printed it, in text or JSON. Names are in lower case, with spaces for
// underscores, which makes the two forms agree.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "analysis/import/paste.h"
#include "analysis/import/reading.h"

namespace wiretwin::importing {

struct PerftestResult {
  Figure figure(std::string_view name) const {
    const auto found = figures.find(name);
    return found == figures.end() ? Figure{} : found->second;
  }

  int line = 0;
  Figure size;
  std::map<std::string, double, std::less<>> figures;  ///< Empty if the line was cut off.
  std::string unit;                                    ///< JSON states none.
  std::string warning;                                 ///< Printed just before it.
};

struct PerftestRun {
  int line = 0;
  CommandLine command;
  std::string title;
  std::map<std::string, std::string, std::less<>> parameters;
  std::vector<PerftestResult> results;
  std::vector<std::string> errors;
  bool is_closed = false;  ///< Its table has its last rule.

  /// The first queue pair at each end.
  std::string local;
  std::string remote;
  /// Of both ends.
  std::set<std::string> lids;
  std::set<std::string> gids;
  int gid_lines = 0;
};

/// A run whose two sides are both in the text comes once.
std::vector<PerftestRun> perftest_runs(std::string_view text, const Findings& findings);

}  // namespace wiretwin::importing
