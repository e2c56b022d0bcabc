// Finds perftest's runs in a paste. Its JSON is read as lines too: before 24.01 it was not valid.
#include <algorithm>
#include <array>
#include <utility>

#include "analysis/import/tools/perftest.h"
#include "model/base/text.h"

namespace wiretwin::importing {
namespace {

constexpr auto kPerftestMarks = std::to_array<std::string_view>(
    {"#iterations", "BW Test", "Latency Test", "test_info", "Waiting for client to connect"});
/// These end a run before it has printed its title.
constexpr auto kStartErrors = std::to_array<std::string_view>(
    {"Couldn't connect to ", "Couldn't listen to port", "Unable to init the socket connection",
     "Did not detect devices", "Unable to find the Infiniband/RoCE device",
     "Couldn't get context for the device", "Parser function exited with Error",
     "Unable to perform rdma_", "Failed to exchange data between server and clients"});
constexpr auto kErrors = std::to_array<std::string_view>(
    {"Couldn't", "Unable to", "Failed", "Completion with error", "Error", "Did not", "IB device",
     "Port number", "ethernet_", "Unexpected CM event", "Segmentation fault", "Killed"});
constexpr auto kClockWarnings =
    std::to_array<std::string_view>({"Correlation coefficient", "Conflicting CPU frequency"});
constexpr auto kVerbs = std::to_array<std::string_view>({"send ", "rdma ", "atomic "});
constexpr auto kParameters = std::to_array<std::string_view>(
    {"device", "number of qps", "connection type", "tx depth", "rx depth", "post list", "mtu",
     "link type", "max inline data", "cq moderation"});
constexpr std::size_t kMostErrors = 3;
constexpr std::size_t kMostFigures = 16;
constexpr std::size_t kMostClients = 64;

bool is_perftest(std::string_view program) {
  return program.starts_with("ib_") && (program.ends_with("_bw") || program.ends_with("_lat"));
}

std::string normalised(std::string_view line) {
  std::string text = lower_case(line);
  std::erase(text, '"');
  std::ranges::replace_if(text, [](char c) { return c == '_' || c == '\t'; }, ' ');
  return text;
}

bool is_title(std::string_view text) {
  return text.ends_with(" test") && starts_with_any(text, kVerbs) &&
         (contains(text, " bw ") || contains(text, " latency "));
}

/// The figures that start a line. A warning may follow the last without a space.
std::vector<double> leading_figures(const Words& words) {
  std::vector<double> figures;
  for (const std::string_view word : words) {
    if (const Figure figure = leading_number(word)) {
      figures.push_back(*figure);
    }
    if (!number_of(word)) {
      break;
    }
  }
  return figures;
}

/// Where several programs wrote to one terminal, gives each result to a client, and drops those
/// that a server repeated.
void tell_clients_apart(PerftestRun& run) {
  const std::size_t programs = run.devices.size();
  if (programs < 2) {
    return;
  }
  const std::size_t clients = run.has_server || run.has_both_sides ? programs / 2 : programs;
  std::map<Figure, std::vector<const PerftestResult*>> turns;
  std::vector<PerftestResult> kept;
  for (PerftestResult& result : run.results) {
    std::vector<const PerftestResult*>& turn = turns[result.size];
    if (turn.size() == programs) {
      turn.clear();
    }
    // Two clients that are known to be two may well print the same figures.
    const bool may_be_echo = clients < programs || run.batch == 0;
    const bool is_echo = may_be_echo && std::ranges::any_of(turn, [&](const PerftestResult* other) {
                           return other->figures == result.figures;
                         });
    const auto earlier =
        std::ranges::count_if(turn, [](const PerftestResult* other) { return other->client >= 0; });
    result.client = is_echo || std::cmp_equal(earlier, clients) ? -1 : static_cast<int>(earlier);
    turn.push_back(&result);
    if (result.client >= 0) {
      kept.push_back(result);
    }
  }
  run.results = std::move(kept);
  run.batch = run.batch == 0 && clients > 1 ? run.line : run.batch;
}

class PerftestScanner {
 public:
  explicit PerftestScanner(const Findings& findings) : findings_(findings) {}

  void take(const Line& line) {
    line_ = line.number;
    if (!take_row(line) && !take_error(line.text)) {
      take_words(line);
    }
    for (const std::string_view warning : kClockWarnings) {
      if (const std::size_t found = line.text.find(warning); found != std::string_view::npos) {
        state_.warning = line.text.substr(found, 100);
      }
    }
    findings_.check_count(rows_ + run_.results.size(), line_);
  }

  std::vector<PerftestRun> finish() {
    if (!has_output() && run_.command.was_typed() && runs_.empty()) {
      return {run_};
    }
    begin_run();
    for (PerftestRun& run : runs_) {
      tell_clients_apart(run);
    }
    return std::move(runs_);
  }

 private:
  struct ScanState {
    std::vector<std::string> columns;
    std::string unit;
    std::string warning;
    std::vector<std::string> sections;  ///< Of a JSON document, so far.
    bool has_failed_to_start = false;
    bool is_per_side = false;  ///< `--report-both` has reached its halves.
  };

  bool has_report() const {
    return !run_.title.empty() || !state_.columns.empty() || !state_.sections.empty();
  }

  bool has_output() const { return has_report() || !run_.errors.empty(); }

  bool is_other_side() const {
    return !runs_.empty() && run_.local != run_.remote && run_.local == runs_.back().remote;
  }

  void begin_run() {
    if (has_output() && is_other_side()) {
      // Only the server knows its receive depth, and only the client has every result.
      PerftestRun& first = runs_.back();
      if (run_.results.size() >= first.results.size()) {
        rows_ += run_.results.size() - first.results.size();
        std::swap(run_, first);
      }
      first.parameters.merge(run_.parameters);
      first.remote.clear();
    } else if (has_output()) {
      take_from_batch();
      rows_ += std::max<std::size_t>(1, run_.results.size());
      runs_.push_back(std::move(run_));
    }
    run_ = {.line = line_};
    state_ = {};
  }

  /// Commands that were started in the background, with no output between, ran at once.
  void take_command(CommandLine command) {
    const bool follows_at_once = !has_output() && !is_batch_read_ && !batch_.empty() &&
                                 batch_.back().is_in_background() && batch_.size() < kMostClients;
    begin_run();
    if (!follows_at_once) {
      batch_.clear();
      batch_line_ = line_;
      is_batch_read_ = false;
    }
    batch_.push_back(command);
    run_.command = std::move(command);
  }

  void take_from_batch() {
    is_batch_read_ = true;
    std::set<Figure> ports;
    for (const CommandLine& command : batch_) {
      ports.insert(command.number("-p", "--port"));
    }
    // Two commands on one port are a server and its client. A single one may be a loop's.
    if (batch_.empty() || !batch_.front().is_in_background() ||
        (batch_.size() > 1 && ports.size() == 1)) {
      return;
    }
    run_.batch = batch_line_;
    run_.command = batch_.front();
    for (const CommandLine& command : batch_) {
      if (!run_.devices.empty() && command.value("-d", "--ib-dev") == run_.devices.front()) {
        run_.command = command;
      }
    }
  }

  /// What comes before a run's title, and so before the run begins.
  bool take_preamble(std::string_view text) {
    if (contains(text, "Waiting for client to connect")) {
      is_server_waiting_ = true;
      run_.has_server |= !run_.title.empty() && state_.columns.empty();
    } else if (contains(text, "device name = [")) {
      const std::string_view name = after(text, "device name = [");
      gpu_ = name.substr(0, std::min<std::size_t>(name.find(']'), 64));
    } else if (is_ellipsis(text)) {
      run_.is_shortened = true;
    } else {
      return false;
    }
    return true;
  }

  void take_words(const Line& line) {
    if (auto command = CommandLine::find(line.text, is_perftest)) {
      take_command(std::move(*command));
      return;
    }
    if (take_preamble(line.text)) {
      return;
    }
    const std::string text = normalised(line.text);
    if (is_title(text)) {
      take_title(text);
    } else if (first_word(text).ends_with("bytes") && contains(text, "#iterations")) {
      // Markdown takes the first `#` for a heading's.
      take_header(after(text, "#iterations"));
    } else if (text.starts_with("---") || text.starts_with("—")) {
      run_.is_closed = !run_.results.empty();
    } else if (text.starts_with("local results") || text.starts_with("remote results")) {
      state_.is_per_side = true;
    } else if (contains(text, "test info") || after(text, "results:").starts_with('{') ||
               !state_.sections.empty()) {
      take_json(text, line.is_unfinished);
    } else if (!run_.is_closed) {
      take_address(text);
      take_parameters(text);
      take_device(line.text);
    }
  }

  void take_title(std::string_view title) {
    if (title != run_.title || !state_.sections.empty() || !run_.errors.empty() ||
        !run_.results.empty() || (!run_.local.empty() && batch_.size() < 2) ||
        (!state_.columns.empty() && batch_.size() < 2)) {
      begin_report();
      run_.title = title;
      run_.gpu = std::exchange(gpu_, {});
    }
    run_.has_server |= std::exchange(is_server_waiting_, false);
    if (run_.devices.size() < kMostClients) {
      run_.devices.emplace_back();
    }
  }

  /// Keeps the command that came just before.
  void begin_report() {
    if (has_report() || state_.has_failed_to_start) {
      begin_run();
    }
    run_.errors.clear();
    run_.line = line_;
  }

  void take_header(std::string_view names) {
    state_.columns = {"n iterations"};
    for (const std::string_view column : words_of(names, "]")) {
      state_.columns.emplace_back(trimmed(column.substr(0, column.find('['))));
    }
    state_.columns.resize(std::min(state_.columns.size(), kMostFigures));
    state_.unit = after(names.substr(0, names.find(']')), "[").substr(0, 16);
    run_.is_closed = state_.is_per_side;
  }

  bool take_row(const Line& line) {
    if (state_.columns.empty() || !is_digits(first_word(line.text))) {
      return false;
    }
    const Words words = words_of(line.text);
    const std::vector<double> figures = leading_figures(words);
    // It prints at least two decimals.
    const bool ends_within_figure =
        line.is_unfinished && figures.size() == words.size() && after(words.back(), ".").size() < 2;
    const bool is_whole = figures.size() > state_.columns.size() && !ends_within_figure;
    if (state_.is_per_side || (!is_whole && (run_.is_closed || figures.size() < words.size()))) {
      return false;
    }
    PerftestResult result{.line = line_,
                          .size = figures.size() > 1 ? Figure(figures.front()) : std::nullopt,
                          .unit = state_.unit,
                          .warning = std::exchange(state_.warning, {})};
    for (std::size_t i = 0; is_whole && i < state_.columns.size(); ++i) {
      result.figures[state_.columns[i]] = figures[i + 1];
    }
    run_.results.push_back(std::move(result));
    run_.errors.clear();
    return true;
  }

  bool take_error(std::string_view text) {
    const bool stops_start = starts_with_any(text, kStartErrors);
    const bool is_running = !run_.is_closed && (has_output() || run_.command.was_typed());
    if (!stops_start &&
        !(is_running && (starts_with_any(text, kErrors) || text.ends_with("command not found")))) {
      return false;
    }
    if (run_.is_closed ||
        (state_.has_failed_to_start && !run_.errors.empty() && run_.errors.front() == text)) {
      begin_run();
    }
    state_.has_failed_to_start |= stops_start;
    run_.line = run_.line > 0 ? run_.line : line_;
    if (run_.errors.size() < kMostErrors) {
      run_.errors.emplace_back(text);
    }
    return true;
  }

  void take_address(std::string_view text) {
    const bool is_local = text.starts_with("local address");
    if (is_local || text.starts_with("remote address")) {
      run_.lids.emplace(first_word(after(text, "lid")));
      std::string& end = is_local ? run_.local : run_.remote;
      const std::string pair =
          std::string(first_word(after(text, "qpn"))).append(first_word(after(text, "psn")));
      run_.has_both_sides |= !run_.ends.insert(pair).second;
      end = end.empty() ? pair : end;
    } else if (text.starts_with("gid:")) {
      run_.gids.emplace(after(text, ":"));
      ++run_.gid_lines;
    }
  }

  void take_parameters(std::string_view text) {
    for (const std::string_view name : kParameters) {
      const std::string_view rest = after(text, name);
      if (rest.starts_with(':') && !text.starts_with("recv")) {
        run_.parameters.emplace(name, first_word(after(rest, ":")).substr(0, 32));
      }
    }
  }

  /// From the line as it was printed, since its case and underscores matter.
  void take_device(std::string_view line) {
    const auto unnamed = std::ranges::find(run_.devices, "");
    if (const std::string_view rest = after(line, "Device");
        rest.starts_with(':') && unnamed != run_.devices.end()) {
      *unnamed = first_word(after(rest, ":")).substr(0, 32);
    }
  }

  void take_json(std::string_view text, bool is_unfinished) {
    Words members = words_of(text, ",{}");
    if (is_unfinished && !members.empty() && text.ends_with(members.back())) {
      members.pop_back();
    }
    for (const std::string_view member : members) {
      const std::string_view name = trimmed(member.substr(0, member.find(':')));
      const std::string_view value = after(member, ":");
      if (name == "test info" || name == "results") {
        open_section(name);
      } else if (name == "test" && is_title(value)) {
        run_.title = value;
      } else if (state_.sections.empty() || state_.sections.back() != "results") {
        take_parameters(trimmed(member));
      } else if (const Figure figure = number_of(value)) {
        take_figure(name, *figure);
      }
    }
  }

  /// A document has each section once, in either order: `jq -S` and Python can sort the keys.
  void open_section(std::string_view name) {
    if (state_.sections.empty() || std::ranges::count(state_.sections, name) > 0) {
      begin_report();
    }
    state_.sections.emplace_back(name);
  }

  void take_figure(std::string_view name, double figure) {
    const bool is_size = name == "msgsize";
    if (run_.results.empty() ||
        (is_size ? run_.results.back().size : run_.results.back().figure(name))) {
      run_.results.push_back({.line = line_});
      run_.is_closed = true;
    }
    PerftestResult& result = run_.results.back();
    if (is_size) {
      result.size = figure;
    } else if (result.figures.size() < kMostFigures) {
      result.figures.emplace(name, figure);
    }
  }

  const Findings& findings_;
  std::vector<PerftestRun> runs_;
  std::size_t rows_ = 0;  ///< In `runs_`.
  PerftestRun run_;
  ScanState state_;
  std::vector<CommandLine> batch_;
  int batch_line_ = 0;
  bool is_batch_read_ = false;  ///< Some of its output has come.
  bool is_server_waiting_ = false;
  std::string gpu_;
  int line_ = 0;
};

}  // namespace

bool shows_perftest(std::string_view text) {
  return contains_any(text, kPerftestMarks) || contains_any(text, kStartErrors);
}

std::vector<PerftestRun> perftest_runs(std::string_view text, const Findings& findings) {
  PerftestScanner scanner(findings);
  for_each_line(text, [&](const Line& line) { scanner.take(line); });
  return scanner.finish();
}

}  // namespace wiretwin::importing
