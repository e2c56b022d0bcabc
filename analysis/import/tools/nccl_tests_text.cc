// Finds the runs of nccl-tests in a paste.
#include <algorithm>
#include <array>

#include "analysis/import/paste.h"
#include "analysis/import/tools/nccl_tests.h"
#include "model/base/text.h"

namespace wiretwin::importing {
namespace {

constexpr auto kNcclMarks = std::to_array<std::string_view>(
    {"busbw", "nThread", "Collective test starting", "Test NCCL failure", "Test CUDA failure",
     "  float  ", " float sum ", " float none ", "  half  ", " bfloat16  "});
constexpr auto kDataTypes = std::to_array<std::string_view>(
    {"float", "half", "bfloat16", "double", "int8", "uint8", "int32", "uint32", "int64", "uint64",
     "f8e4m3", "f8e5m2", "char", "int"});
constexpr auto kUsualColumns = std::to_array<std::string_view>(
    {"time", "algbw", "busbw", "#wrong", "time", "algbw", "busbw", "#wrong"});
constexpr auto kShellMarks = std::to_array<std::string_view>(
    {"export ", "-x ", "-e ", "-genv ", "--export", "--env", "_perf"});
constexpr auto kReadVariables =
    std::to_array<std::string_view>({"IB_HCA", "IB_DISABLE", "NET", "ALGO", "PROTO"});
constexpr std::size_t kLongestValue = 512;
constexpr std::size_t kMostColumns = 32;

using Environment = decltype(NcclRun::environment);

bool is_nccl_test(std::string_view name) {
  return (name.ends_with("_perf") || name.ends_with("_perf_mpi")) && name != "mlnx_perf";
}

/// Each names the place in the source that it came from, which prose does not.
bool is_nccl_failure(std::string_view text) {
  return (contains(text, "Test NCCL failure") || contains(text, "Test CUDA failure") ||
          contains(text, "Test failure") || contains(text, "Test timeout")) &&
         (contains(text, ".cu") || contains(text, ".cpp"));
}

bool is_row_start(const Words& words) {
  return words.size() > 2 && is_digits(words[0]) && is_digits(words[1]) &&
         std::ranges::count(kDataTypes, words[2]) > 0;
}

/// Fills in one half of a row, from its `time` column on.
void take_half(std::span<const std::string> columns, std::span<const std::string_view> words,
               bool is_in_place, NcclResult& result) {
  for (std::size_t i = 0; i < std::min(columns.size(), words.size()); ++i) {
    const Figure figure = number_of(words[i]);
    if (i == 0) {
      (is_in_place ? result.in_place_us : result.time_us) = figure;
    } else if (columns[i] == "algbw") {
      (is_in_place ? result.in_place_algbw : result.algbw) = figure.value_or(0);
    } else if (columns[i] == "busbw" && !is_in_place) {
      result.busbw = figure.value_or(0);
    } else if (columns[i] == "#wrong" || columns[i] == "error") {
      // Older logs have the largest rounding error there, with an exponent.
      result.wrong += is_digits(words[i]) ? figure.value_or(0) : 0;
      // Some collectives cannot be checked in place, which tells them from others.
      result.checks_in_place =
          is_in_place ? words[i] != "N/A" || !result.checks_in_place : words[i] != "N/A";
    }
  }
}

class NcclScanner {
 public:
  explicit NcclScanner(const Findings& findings) : findings_(findings) {}

  void take(const Line& line) {
    line_ = line.number;
    const std::string_view text = line.text;
    const bool is_row = take_row(line);
    if (is_nccl_failure(text)) {
      run_.error = run_.error.empty() ? "Test " + std::string(after(text, "Test ")) : run_.error;
      mark_output();
    } else if (contains(text, "NCCL INFO") || contains(text, "NCCL WARN") ||
               text.starts_with("NCCL version ")) {
      take_message(text);
    } else if (!is_row) {
      take_variables(text);
      take_heading(text);
    }
  }

  std::vector<NcclRun> finish() {
    if (!run_.has_output && was_typed_ && runs_.empty()) {
      return {run_};
    }
    begin_run();
    return std::move(runs_);
  }

 private:
  void begin_run() {
    if (run_.has_output) {
      rows_ += std::max<std::size_t>(1, run_.results.size());
      findings_.check_count(rows_, line_);
      runs_.push_back(std::move(run_));
    }
    run_ = {.line = line_};
    columns_.clear();
  }

  /// Starts a run unless this one has yet to print that part.
  void begin_run_if(bool is_repeated) {
    if (is_repeated || !run_.results.empty() || !run_.error.empty()) {
      begin_run();
    }
  }

  /// The variables that were typed since the last run are this one's.
  void mark_output() {
    if (!run_.has_output) {
      run_.has_output = true;
      run_.environment.merge(typed_);
      run_.environment.insert(exported_.begin(), exported_.end());
      typed_.clear();
    }
  }

  void take_variables(std::string_view text) {
    if (!contains(text, "NCCL_") || text.starts_with("#export") || text.starts_with("# export")) {
      return;
    }
    const bool is_shell =
        contains_any(text, kShellMarks) || text.starts_with("NCCL_") || contains(text, "$ NCCL_");
    for (const std::string_view name : kReadVariables) {
      const std::string variable = "NCCL_" + std::string(name);
      if (contains(text, "unset ") && contains(text, variable)) {
        exported_.erase(std::string(name));
      } else if (const std::string_view value = first_word(after(text, variable + "="));
                 is_shell && !value.empty()) {
        (contains(text, "export " + variable) ? exported_ : typed_)[std::string(name)] =
            value.substr(0, kLongestValue);
      }
    }
  }

  void take_heading(std::string_view text) {
    const std::string_view words = trimmed(text.substr(text.starts_with('#') ? 1 : 0));
    if (words.starts_with("nThread ") && contains(words, " nGpus ")) {
      begin_run_if(!run_.banner.empty());
      run_.banner = text;
      mark_output();
    } else if (words.starts_with("Rank ") && contains(words, " Pid ")) {
      take_rank(words);
    } else if (words.starts_with("size ") && contains(words, " count ") &&
               contains(words, " algbw ")) {
      take_header(words_of(words));
    } else if (words.starts_with("Out of bounds values") ||
               words.starts_with("Avg bus bandwidth")) {
      run_.has_ended = true;
      run_.error = contains(text, "FAILED") ? "nccl-tests found wrong values" : run_.error;
    } else if (is_ellipsis(text)) {
      run_.is_shortened = true;
    } else if (const auto command = CommandLine::find(text, is_nccl_test)) {
      const bool is_starting = words.starts_with("Collective test starting");
      if (is_starting || command->was_typed()) {
        begin_run_if(run_.has_output);
        run_.program = command->program();
        was_typed_ = true;
      }
      if (is_starting) {
        mark_output();
      }
    }
  }

  /// `Rank 1 Group 0 Pid 77 on HOST device 0 [000f:01:00] NVIDIA GB10`
  void take_rank(std::string_view text) {
    const std::string_view rank = first_word(after(text, "Rank "));
    const std::string_view place = after(text, " device ");
    if (!is_digits(rank) || rank.size() > 6) {
      return;
    }
    begin_run_if(false);
    const std::string_view device = first_word(place);
    run_.ranks[number_of(rank).value_or(0)] = {
        std::string(first_word(after(text, " on "))), std::string(place.substr(0, place.find(']'))),
        is_digits(device) && device.size() < 3 ? number_of(device).value_or(0) : 0};
    if (const std::string_view gpu = after(place, "] "); gpu.size() >= run_.gpu.size()) {
      run_.gpu = gpu.substr(0, 64);
    }
  }

  void take_header(const Words& names) {
    begin_run_if(!columns_.empty());
    const auto first = std::ranges::find_if(names, is_time_column);
    columns_.assign(first, first + std::min<std::ptrdiff_t>(names.end() - first, kMostColumns));
    has_root_column_ = std::ranges::count(names, "root") > 0;
    run_.times_cpu = std::ranges::count(names, "cputime") > 0;
    mark_output();
  }

  static bool is_time_column(std::string_view name) { return name == "time" || name == "cputime"; }

  void take_message(std::string_view text) {
    if (run_.has_ended && contains(text, "NCCL version ")) {
      begin_run();
    }
    if (contains(text, "NCCL WARN")) {
      run_.warning = run_.warning.empty() ? std::string(after(text, "NCCL WARN")) : run_.warning;
    } else if (contains(text, "Using network ")) {
      run_.network = after(text, "Using network ").substr(0, 32);
    } else if (contains(text, " via NET/") && run_.network.empty()) {
      const std::string_view path = after(text, " via NET/");
      run_.network = path.substr(0, std::min<std::size_t>(path.find('/'), 32));
    } else if (contains(text, "NET/IB : Using ")) {
      take_devices(after(text, "NET/IB : Using "));
    } else if (contains(text, "NCCL version ")) {
      run_.version = first_word(after(text, "NCCL version ")).substr(0, 32);
    } else if (contains(text, " coll channels")) {
      run_.channels = leading_number(after(text, "NCCL INFO"));
    } else if (const Figure ranks = leading_number(after(lower_case(text), " nranks "))) {
      run_.reported_ranks = ranks;
    } else {
      take_variable_in_effect(after(text, "NCCL INFO NCCL_"));
    }
  }

  /// `[0]NAME:1/RoCE [1]NAME:1/RoCE [RO]; OOB …`
  void take_devices(std::string_view list) {
    run_.devices.clear();
    for (const std::string_view word : words_of(list.substr(0, list.find(';')))) {
      if (const std::string_view name = after(word, "]"); contains(name, ":")) {
        run_.devices.emplace_back(name.substr(0, name.find(':')));
      }
    }
  }

  /// `IB_HCA set to NAMES`, or `PROTO set by environment to LL`.
  void take_variable_in_effect(std::string_view text) {
    if (std::ranges::count(kReadVariables, first_word(text)) > 0 && contains(text, " set ")) {
      const std::string_view value = first_word(after(text, " to ")).substr(0, kLongestValue);
      run_.environment[std::string(first_word(text))] =
          value.substr(0, value.size() - (value.ends_with('.') ? 1 : 0));
    }
  }

  /// `size count type [redop] [root]`, printed before the size runs, and then its figures. NCCL's
  /// own messages may come between the two.
  bool take_row(const Line& line) {
    if (!number_of(first_word(line.text))) {
      return false;
    }
    const Words words = words_of(line.text);
    const bool is_in_table = !columns_.empty() && !run_.has_ended;
    const bool is_stub = is_in_table && line.is_unfinished && words.size() <= 3 &&
                         is_digits(words[0]) && (words.size() == 1 || is_digits(words[1]));
    if (!is_row_start(words) && !is_stub) {
      return is_in_table && !run_.results.empty() && !run_.results.back().time_us &&
             take_figures(words);
    }
    NcclResult result{.line = line_, .size = words.size() > 1 ? number_of(words[0]) : std::nullopt};
    std::size_t at = 3;
    if (at < words.size() && !leading_number(words[at])) {
      result.reduces = words[at++] != "none";
    }
    if (!is_in_table && !begin_bare_table(words.size() - at)) {
      return false;
    }
    if (has_root_column_ && at < words.size()) {
      result.has_root = leading_number(words[at++]) >= 0;
    }
    run_.results.push_back(result);
    run_.is_shortened = false;
    findings_.check_count(rows_ + run_.results.size(), line_);
    take_figures(std::span(words).subspan(std::min(at, words.size())));
    return true;
  }

  /// For rows that were pasted without their header.
  bool begin_bare_table(std::size_t figures) {
    if (figures != kUsualColumns.size() && figures != kUsualColumns.size() + 1) {
      return false;
    }
    begin_run_if(run_.has_ended);
    columns_.assign(kUsualColumns.begin(), kUsualColumns.end());
    has_root_column_ = figures > kUsualColumns.size();
    mark_output();
    return true;
  }

  bool take_figures(std::span<const std::string_view> words) {
    if (words.size() < 4 || !number_of(words[1]) || !number_of(words[2])) {
      return false;
    }
    NcclResult& result = run_.results.back();
    const auto half = static_cast<std::size_t>(
        std::find_if(columns_.begin() + 1, columns_.end(), is_time_column) - columns_.begin());
    take_half(std::span(columns_).first(half), words, false, result);
    if (half < columns_.size() && words.size() >= half + 4) {
      take_half(std::span(columns_).subspan(half), words.subspan(half), true, result);
    } else {
      result.checks_in_place = true;
    }
    return true;
  }

  const Findings& findings_;
  std::vector<NcclRun> runs_;
  std::size_t rows_ = 0;  ///< In `runs_`.
  NcclRun run_;
  std::vector<std::string> columns_;  ///< From the first time on; none before the header.
  bool has_root_column_ = false;
  Environment exported_;
  Environment typed_;
  bool was_typed_ = false;
  int line_ = 0;
};

}  // namespace

bool shows_nccl_tests(std::string_view text) { return contains_any(text, kNcclMarks); }

std::vector<NcclRun> nccl_runs(std::string_view text, const Findings& findings) {
  NcclScanner scanner(findings);
  for_each_line(text, [&](const Line& line) { scanner.take(line); });
  return scanner.finish();
}

}  // namespace wiretwin::importing
