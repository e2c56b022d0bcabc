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
  int client = 0;                                      ///< Among those that print at once.
  std::string warning;                                 ///< Printed just before it.
};

struct PerftestRun {
  int line = 0;
  int batch = 0;  ///< As in `Reading`.
  CommandLine command;
  std::string title;
  std::map<std::string, std::string, std::less<>> parameters;
  std::vector<PerftestResult> results;
  std::vector<std::string> errors;
  bool is_closed = false;     ///< Its table has its last rule.
  bool is_shortened = false;  ///< Its author left lines out.
  std::string gpu;            ///< That its data was in, as CUDA names it.

  /// Of each program that printed this run's title before any had printed a result.
  std::vector<std::string> devices;
  bool has_server = false;  ///< A server's own banner is among its lines.

  /// The first queue pair at each end.
  std::string local;
  std::string remote;
  /// Of both ends.
  std::set<std::string> ends;
  bool has_both_sides = false;  ///< One end came both as the local and as the remote one.
  std::set<std::string> lids;
  std::set<std::string> gids;
  int gid_lines = 0;
};

bool shows_perftest(std::string_view text);
/// A run whose two sides are both in the text comes once.
std::vector<PerftestRun> perftest_runs(std::string_view text, const Findings& findings);

}  // namespace wiretwin::importing
