// A run of nccl-tests as it printed it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/import/reading.h"

namespace wiretwin::importing {

struct NcclResult {
  int line = 0;
  Figure size;
  bool reduces = false;
  bool has_root = false;
  bool checks_in_place = true;
  Figure time_us;  ///< Unknown if the line was cut off.
  Figure in_place_us;
  double algbw = 0;
  double in_place_algbw = 0;
  double busbw = 0;
  double wrong = 0;
};

struct ListedRank {
  std::string host;
  std::string place;  ///< Its GPU's number and bus address.
  double device = 0;
};

struct NcclRun {
  int line = 0;
  std::string program;
  std::string banner;  ///< The line of its parameters.
  std::string version;
  std::string gpu;
  std::map<double, ListedRank> ranks;
  /// NCCL's variables, without their `NCCL_`, as they were typed or as its INFO lines tell them.
  std::map<std::string, std::string, std::less<>> environment;

  // From NCCL's INFO lines.
  std::string network;
  std::vector<std::string> devices;
  Figure reported_ranks;
  Figure channels;

  bool times_cpu = false;  ///< With `-C 1`, its times are the launching thread's.
  std::vector<NcclResult> results;
  std::string warning;
  std::string error;
  bool has_ended = false;
  bool is_shortened = false;  ///< Its author left out lines after the last result.
  bool has_output = false;
};

bool shows_nccl_tests(std::string_view text);
std::vector<NcclRun> nccl_runs(std::string_view text, const Findings& findings);

}  // namespace wiretwin::importing
