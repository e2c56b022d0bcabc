// The commands, and what the command line gives them.
#pragma once

#include <string>
#include <vector>

namespace wiretwin::cli {

enum class ExitCode { fine = 0, disagreed = 1, bad_input = 2, host_lacks = 3, timed_out = 124 };

/// For every command that writes rows. Empty text is a flag left out.
struct RowOptions {
  std::vector<std::string> assignments;
  std::string format;
  std::string output;
  bool exact = false;
  unsigned threads = 0;  ///< 0 is one for each core.
};

struct PredictOptions : RowOptions {
  std::string file;
  std::string loss_free;  ///< The loss allowed, in percent.
};

struct MeasureOptions : PredictOptions {
  std::string endpoints;
  std::string warm_up;
  std::string timeout;
  bool check_payload = false;
  bool resume = false;
};

struct CompareOptions : RowOptions {
  std::string measured;
  std::string predicted;
  std::string tolerance;
  bool exit_zero = false;
};

ExitCode predict(const PredictOptions& options);
ExitCode measure(const MeasureOptions& options);
ExitCode compare(const CompareOptions& options);

}  // namespace wiretwin::cli
