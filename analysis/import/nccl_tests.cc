// Turns the logs of nccl-tests into rows, from their out-of-place columns.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "analysis/import/paste.h"
#include "analysis/import/reading.h"
#include "model/base/text.h"
#include "model/scenario/variable.h"

namespace wiretwin::importing {
namespace {

constexpr auto kFailures = std::to_array<std::string_view>(
    {"Test NCCL failure", "Test CUDA failure", "Test failure", "Test timeout"});
constexpr auto kNcclMarks =
    std::to_array<std::string_view>({"busbw", "nThread", "Collective test starting"});
/// Bandwidths have two decimals, so below this many GB/s their ratio says too little.
constexpr double kTellingBandwidth = 0.2;

/// The GPUs on NVSwitch, as nccl-tests names them. Their PCIe and NVL cards have other names.
constexpr auto kBoards =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"A100-SXM", "ndv4"},
                                                                  {"H100 80GB HBM3", "hgx-h100"},
                                                                  {"H100-SXM", "hgx-h100"},
                                                                  {"NVIDIA H200", "hgx-h200"}});

struct Result {
  int line = 0;
  Figure size;
  bool reduces = false;
  bool has_root = false;
  bool checks_in_place = true;
  Figure time_us;  ///< Unknown if the line was cut off.
  double algbw = 0;
  double busbw = 0;
  double wrong = 0;
};

struct NcclRun {
  int line = 0;
  std::string program;
  std::string banner;  ///< The line of its parameters.
  std::string version;
  std::string gpu;
  std::set<std::string> ranks;
  std::set<std::string> hosts;
  std::string network;
  std::optional<bool> has_root_column;
  std::vector<Result> results;
  std::string warning;
  std::string error;
  bool has_ended = false;
};

struct NcclShape {
  std::string collective;
  Figure ranks;
};

/// Older logs name no collective, and a paste may lack the ranks, but the figures betray both.
NcclShape shape_of(const NcclRun& run) {
  NcclShape shape{run.program.substr(0, run.program.rfind("_perf"))};
  shape.collective = shape.collective == "alltoall" ? "all_to_all" : shape.collective;
  if (!run.ranks.empty()) {
    shape.ranks = static_cast<double>(run.ranks.size());
  }
  if (run.results.empty()) {
    return shape;
  }
  const Result& best = *std::ranges::max_element(run.results, {}, &Result::algbw);
  const double factor = best.algbw >= kTellingBandwidth ? best.busbw / best.algbw : 1;
  if (shape.collective.empty() && best.has_root) {
    shape.collective = best.reduces ? "reduce" : "broadcast";
  } else if (shape.collective.empty() && best.reduces) {
    const char* const whole = best.checks_in_place ? "all_reduce" : "sendrecv";
    shape.collective = factor < 1 ? "reduce_scatter" : whole;
  } else if (shape.collective.empty()) {
    shape.collective = best.checks_in_place ? "all_gather" : "all_to_all";
  }
  if (!shape.ranks) {
    const double most = shape.collective == "all_reduce" ? 2 : 1;
    shape.ranks = factor < most ? std::clamp(std::round(most / (most - factor)), 2.0, 65536.0) : 2;
  }
  return shape;
}

/// A collective's hosts follow from its ranks, and from how many of them a host holds.
void reveal_gpus(const NcclRun& run, Reading& reading) {
  constexpr std::size_t kGpusOnBoard = 8;
  const std::size_t hosts = std::max<std::size_t>(1, run.hosts.size());
  const std::size_t each = run.ranks.size() / hosts;
  if (each < 2 || run.ranks.size() % hosts != 0) {
    return;
  }
  const auto* const board = std::ranges::find_if(kBoards, [&](const auto& entry) {
    return contains(run.gpu, entry.first) && !contains(run.gpu, "NVL");
  });
  if (board != kBoards.end()) {
    reading.guess("platform", std::string(board->second));
  }
  if (board == kBoards.end() || each != kGpusOnBoard) {
    reading.override_value("node.gpus", static_cast<double>(each));
  }
  if (const Figure launched = leading_number(after(run.banner, "nGpus"));
      launched > 1 && launched <= each) {
    reading.reveal("gpus_per_thread", value_of(launched));
  }
}

Reading cell_of(const NcclRun& run, const NcclShape& shape, Figure size) {
  Reading reading("nccl-tests", "nccl");
  reading.reveal("payload_bytes", value_of(size));
  if (!run.program.empty()) {
    reading.reveal("collective", shape.collective);
  }
  reading.guess("collective", shape.collective.empty() ? "all_reduce" : shape.collective);
  if (!run.ranks.empty()) {
    reading.reveal("ranks", value_of(shape.ranks));
    reading.reveal("hosts", static_cast<double>(run.hosts.size()));
    reveal_gpus(run, reading);
  }
  reading.guess("ranks", value_of(shape.ranks));
  if (run.hosts.size() != 1 && !run.network.empty()) {
    reading.reveal("transport", run.network == "Socket" ? "tcp" : "roce");
  }
  reading.guess("transport", "roce");
  if (!run.gpu.empty() && !contains(run.gpu, "GB10") && reading.row.cell.platform.empty()) {
    reading.remarks.push_back(fmt::format("the GPU is {}, not a Spark's", in_quotes(run.gpu)));
  }
  reading.row.outcome.versions = run.version.empty() ? "" : "NCCL " + printable(run.version);
  return reading;
}

std::string cause_of_end(const NcclRun& run, std::string_view otherwise) {
  const std::string cause = run.error.empty() ? std::string(otherwise) : run.error;
  return run.warning.empty() ? cause : fmt::format("{}; NCCL warned: {}", cause, run.warning);
}

Reading reading_of(const NcclRun& run, const NcclShape& shape, const Result& result) {
  Reading reading = cell_of(run, shape, result.size);
  if (!result.time_us) {
    reading.fail(cause_of_end(run, "the log is cut off within this size"));
  } else if (!is_measured(result.time_us)) {
    reading.fail(fmt::format("nccl-tests printed {} for the time", *result.time_us));
  } else if (result.wrong > 0) {
    reading.fail(fmt::format("nccl-tests found {} wrong values", result.wrong));
  } else {
    // The bandwidths follow once the cell is known. The log rounds small sizes' to nothing.
    reading.report("time_us", result.time_us);
  }
  return reading;
}

/// The size that the sweep would have gone on to.
Figure next_size(const NcclRun& run) {
  if (run.results.empty()) {
    const Figure first = leading_number(after(run.banner, "minBytes"));
    return is_measured(first) ? first : std::nullopt;
  }
  const std::string_view step = first_word(after(run.banner, "step:"));
  const double by = leading_number(step).value_or(0);
  const double last = run.results.back().size.value_or(0);
  const double next = contains(step, "factor") ? last * by : last + by;
  const double most = leading_number(after(run.banner, "maxBytes")).value_or(0);
  return next > last && next <= most ? Figure(next) : std::nullopt;
}

void add_rows(const NcclRun& run, Findings& findings) {
  const NcclShape shape = shape_of(run);
  bool shows_failure = false;
  for (const Result& result : run.results) {
    if (result.size == 0) {
      findings.warn(result.line, "left out: a size of 0 bytes");
    } else {
      findings.try_add(result.line, [&] { return reading_of(run, shape, result); });
      shows_failure |= !result.time_us || result.wrong > 0;
    }
  }
  const Figure next = run.has_ended ? std::nullopt : next_size(run);
  if (!shows_failure && (run.results.empty() || next || !run.error.empty())) {
    findings.try_add(run.results.empty() ? run.line : run.results.back().line + 1, [&] {
      Reading reading = cell_of(run, shape, next);
      reading.fail(cause_of_end(run, "the log is cut off before this result"));
      return reading;
    });
  }
}

class NcclScanner {
 public:
  explicit NcclScanner(Findings& findings) : findings_(findings) {}

  void take(const Line& line) {
    line_ = line.number;
    const std::string_view text = line.text;
    const bool is_row = take_row(text);
    if (contains(text, "NCCL ") || contains(text, "Test ")) {
      take_message(text);
    } else if (!is_row) {
      take_heading(text);
    }
  }

  void finish() {
    has_output_ |= !run_.program.empty() && runs_.empty() && findings_.readings.empty();
    begin_run();
    for (const NcclRun& run : runs_) {
      add_rows(run, findings_);
    }
  }

 private:
  void begin_run() {
    if (has_output_) {
      rows_ += std::max<std::size_t>(1, run_.results.size());
      findings_.check_count(rows_, line_);
      runs_.push_back(std::move(run_));
    }
    run_ = {.line = line_};
    has_output_ = false;
  }

  /// Starts a run unless this one has yet to print that part.
  void begin_run_if(bool is_repeated) {
    if (is_repeated || !run_.results.empty() || !run_.error.empty()) {
      begin_run();
    }
  }

  void take_heading(std::string_view text) {
    const auto is_test = [](std::string_view name) {
      return name.ends_with("_perf") || name.ends_with("_perf_mpi");
    };
    if (contains(text, "nThread")) {
      begin_run_if(!run_.banner.empty());
      run_.banner = text;
      has_output_ = true;
    } else if (contains(text, "Rank ") && contains(text, " Pid ")) {
      run_.ranks.emplace(first_word(after(text, "Rank ")));
      run_.hosts.emplace(first_word(after(text, " on ")));
      run_.gpu = after(text, "] ").substr(0, 64);
    } else if (contains(text, "algbw") && contains(text, "size")) {
      begin_run_if(run_.has_root_column.has_value());
      run_.has_root_column = contains(text, "root");
      has_output_ = true;
    } else if (contains(text, "Out of bounds values") || contains(text, "Avg bus bandwidth")) {
      run_.has_ended = true;
      run_.error = contains(text, "FAILED") ? "nccl-tests found wrong values" : run_.error;
    } else if (const auto command = CommandLine::find(text, is_test);
               command && !contains(text, "concluded")) {
      begin_run_if(has_output_);
      run_.program = command->program();
      has_output_ = contains(text, "Collective test starting");
    }
  }

  void take_message(std::string_view text) {
    if (contains_any(text, kFailures)) {
      run_.error = run_.error.empty() ? "Test " + std::string(after(text, "Test ")) : run_.error;
      has_output_ = true;
    } else if (contains(text, "NCCL WARN") && run_.warning.empty()) {
      run_.warning = after(text, "NCCL WARN");
    } else if (contains(text, "Using network ")) {
      run_.network = first_word(after(text, "Using network "));
    } else if (contains(text, "NCCL version ")) {
      run_.version = first_word(after(text, "NCCL version ")).substr(0, 32);
    }
  }

  /// `size count type [redop] [root]`, printed before the size runs, and then its figures. NCCL's
  /// own messages may come between the two.
  bool take_row(std::string_view text) {
    if (!run_.has_root_column || run_.has_ended || !number_of(first_word(text))) {
      return false;
    }
    const Words words = words_of(text);
    const bool starts_row =
        words.size() > 2 && is_digits(words[0]) && is_digits(words[1]) && !number_of(words[2]);
    const bool is_stub = words.size() <= 2 && is_digits(words[0]);
    if (!starts_row && !is_stub) {
      return !run_.results.empty() && !run_.results.back().time_us && take_figures(words);
    }
    Result result{.line = line_, .size = words.size() > 1 ? number_of(words[0]) : std::nullopt};
    std::size_t at = 3;
    if (at < words.size() && !leading_number(words[at])) {
      result.reduces = words[at++] != "none";
    }
    if (run_.has_root_column == true && at < words.size()) {
      result.has_root = leading_number(words[at++]) >= 0;
    }
    run_.results.push_back(result);
    findings_.check_count(rows_ + run_.results.size(), line_);
    take_figures(std::span(words).subspan(std::min(at, words.size())));
    return true;
  }

  /// `time algbw busbw #wrong`, out of place and then in place.
  bool take_figures(std::span<const std::string_view> words) {
    if (words.size() < 4 || !number_of(words[1]) || !number_of(words[2])) {
      return false;
    }
    Result& result = run_.results.back();
    result.time_us = number_of(words[0]);
    result.algbw = number_of(words[1]).value_or(0);
    result.busbw = number_of(words[2]).value_or(0);
    // Older logs have the largest rounding error there, with an exponent.
    for (std::size_t at = 3; at < std::min<std::size_t>(words.size(), 8); at += 4) {
      result.wrong += is_digits(words[at]) ? number_of(words[at]).value_or(0) : 0;
    }
    result.checks_in_place = words.size() < 8 || words[7] != "N/A" || words[3] == "N/A";
    return true;
  }

  Findings& findings_;
  std::vector<NcclRun> runs_;
  std::size_t rows_ = 0;  ///< In `runs_`.
  NcclRun run_;
  bool has_output_ = false;
  int line_ = 0;
};

}  // namespace

bool shows_nccl_tests(std::string_view text) {
  return contains_any(text, kNcclMarks) || contains_any(text, std::span(kFailures).first(2));
}

void read_nccl_tests(std::string_view text, Findings& findings) {
  NcclScanner scanner(findings);
  for_each_line(text, [&](const Line& line) { scanner.take(line); });
  scanner.finish();
}

}  // namespace wiretwin::importing
