// Finds iperf3's runs in a paste of its usual output.
#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "analysis/import/paste.h"
#include "analysis/import/tools/iperf3.h"
#include "analysis/import/tools/iperf_lines.h"
#include "model/base/text.h"

namespace wiretwin::importing {
namespace {

constexpr double kDefaultUdpBps = 1 << 20;
constexpr std::size_t kMostMixedLines = 512;

/// One end of one direction: its `SUM` line, or else its streams added up.
class Total {
 public:
  bool has(const std::string& stream) const { return streams_.contains(stream); }
  std::size_t streams() const { return streams_.size() - streams_.count("SUM"); }
  const RateLine& line() const { return total_; }

  void add(const RateLine& line) {
    if (streams_.empty() || line.stream == "SUM") {
      total_ = line;
    } else {
      total_.bytes += line.bytes;
      total_.gbps += line.gbps;
      for (const auto member : {&RateLine::datagrams, &RateLine::lost, &RateLine::retransmits}) {
        if (line.*member) {
          total_.*member = (total_.*member).value_or(0) + (line.*member).value_or(0);
        }
      }
    }
    streams_.insert(line.stream);
  }

 private:
  std::set<std::string> streams_;
  RateLine total_;
};

struct Draft {
  Iperf3Run run;
  CommandLine command;
  std::map<std::string, std::map<std::string, Total>> totals;  ///< By role, then by end.
  std::string connection;  ///< The first stream's ports, the client's first.
  double connections = 0;  ///< Of each client.
  double clients = 1;      ///< That connected before any had ended.
  double interval_gigabits = 0;
  bool has_output = false;
  bool has_heading = false;
  bool is_server = false;
  bool has_rule = false;
  bool is_in_old_summary = false;  ///< Before 3.2, UDP's named no end.
};

Iperf3Flow flow_of(const std::map<std::string, Total>& ends, Draft& draft) {
  Iperf3Flow flow;
  Iperf3Run& run = draft.run;
  for (const auto& [end, total] : ends) {
    const RateLine& line = total.line();
    const double datagrams = line.datagrams.value_or(0);
    const double arrived = datagrams - line.lost.value_or(0);
    if (total.streams() > 0) {
      run.streams = std::max(run.streams.value_or(0), static_cast<double>(total.streams()));
    }
    run.seconds = line.to - line.from;
    if (!run.bytes_per_datagram || end == "sender") {
      run.bytes_per_datagram = line.bytes / (end == "receiver" ? arrived : datagrams);
    }
    if (end == "sender") {
      flow.sent_gbps = line.gbps;
      flow.retransmits = line.retransmits;
      continue;
    }
    flow.datagrams = line.datagrams;
    flow.lost = line.lost;
    if (end == "receiver") {
      flow.received_gbps = line.gbps;
    } else if (line.gbps > 0) {
      // Before 3.2, UDP's summary is one line: the rate sent, which a receiving server leaves at 0.
      flow.sent_gbps = line.gbps;
      flow.received_gbps = line.gbps * arrived / datagrams;
    } else {
      flow.received_gbps = draft.is_server ? draft.interval_gigabits / line.to : 0;
    }
  }
  // A server of those days printed 0 for the client's end, too.
  if (draft.is_server && ends.size() > 1) {
    (is_measured(flow.sent_gbps) ? flow.received_gbps : flow.sent_gbps).reset();
  }
  return flow;
}

void fill_from(const CommandLine& command, Iperf3Run& run) {
  const auto fill = [](Figure& figure, Figure typed) { figure = figure ? figure : typed; };
  if (command.empty()) {
    return;
  }
  if (run.protocol.empty()) {
    run.protocol = command.has("-u", "--udp") ? "udp" : "tcp";
  }
  run.has_offload = command.has("", "--gsro");
  fill(run.streams, command.number("-P", "--parallel"));
  fill(run.block_bytes, command.number("-l", "--length"));
  fill(run.target_bps, command.number("-b", "--bitrate", 1000));
  fill(run.target_bps, command.number("", "--bandwidth", 1000));
  fill(run.target_bps, command.number("", "--fq-rate", 1000));
  fill(run.target_bps, run.protocol == "udp" ? kDefaultUdpBps : 0);
  if (const Figure asked = command.number("-w", "--window")) {
    run.buffer_bytes = 2 * *asked;
  }
}

/// A summary ends with the sum of any parallel streams, and a client's with the receiver's line.
bool lacks_part_of_summary(const Draft& draft) {
  const bool is_client = !draft.is_server && draft.connections > 0;
  return std::ranges::any_of(draft.totals, [&](const auto& direction) {
    const auto& [role, ends] = direction;
    const std::size_t directions = role.empty() ? 1 : 2;
    const bool is_parallel = draft.connections > static_cast<double>(directions);
    const auto lacks_sum = [&](const auto& end) {
      return (is_parallel || end.second.streams() > 1) && !end.second.has("SUM");
    };
    return draft.totals.size() < directions || std::ranges::any_of(ends, lacks_sum) ||
           (is_client && ends.size() == 1 && ends.contains("sender"));
  });
}

Iperf3Run run_of(Draft draft) {
  Iperf3Run& run = draft.run;
  for (const auto& [role, ends] : draft.totals) {
    run.flows.push_back(flow_of(ends, draft));
  }
  if (!run.streams && draft.connections > 0) {
    run.streams = std::ceil(draft.connections / (run.flows.size() > 1 ? 2 : 1));
  }
  if (run.protocol.empty() && !run.flows.empty()) {
    run.protocol = "tcp";
  }
  fill_from(draft.command, run);
  if (run.error.empty() && lacks_part_of_summary(draft)) {
    run.error = "iperf3's summary is cut off";
  }
  return run;
}

class Iperf3Scanner {
 public:
  Iperf3Scanner(bool beside_json, const Findings& findings)
      : findings_(findings), beside_json_(beside_json) {}

  void take(const Line& line) {
    line_ = line.number;
    const std::string_view text = line.text;
    if (text.starts_with('"') || text.starts_with('{')) {
      return;
    }
    const std::optional<RateLine> rate = rate_line(text);
    if (version_.is_two(text, rate)) {
      return;
    }
    if (rate) {
      take_rate(*rate);
    } else if (contains(text, "iperf3: ")) {
      take_error(after(text, "iperf3: "));
    } else if (!take_boundary(text)) {
      take_detail(text);
    }
  }

  std::vector<Iperf3Run> finish() {
    draft_.has_output |= draft_.command.was_typed() && sides_.empty();
    end_runs();
    std::vector<Iperf3Run> runs;
    for (Iperf3End& side : sides_) {
      // The client's side of the same run says more.
      if (side.served.empty() || !clients_.contains(side.served)) {
        runs.push_back(std::move(side.run));
      }
    }
    return runs;
  }

 private:
  struct Iperf3End {
    Iperf3Run run;
    std::string served;  ///< A server's connection.
  };

  void begin_run() {
    const std::string& error = draft_.run.error;
    const bool idle_server_ends = contains(error, "the server has terminated");
    if (draft_.has_output || (!error.empty() && !beside_json_ && !idle_server_ends)) {
      std::string served = draft_.is_server ? draft_.connection : "";
      clients_.insert(draft_.is_server ? "" : draft_.connection);
      draft_.run.line = draft_.run.line > 0 ? draft_.run.line : 1;
      draft_.run.is_excerpt = !draft_.has_heading && error.empty();
      join_batch();
      sides_.push_back({run_of(std::move(draft_)), std::move(served)});
      findings_.check_count(sides_.size(), line_);
    }
    draft_ = {.run = {.line = line_}};
    for (const RateLine& line : std::exchange(other_summaries_, {})) {
      add_summary(line);
    }
  }

  void end_runs() {
    while (!other_summaries_.empty()) {
      begin_run();
    }
    begin_run();
  }

  /// Clients ran at once if they were started in the background, or connected together.
  void join_batch() {
    if (draft_.clients > 1) {
      draft_.connections = std::ceil(draft_.connections / draft_.clients);
      batch_ = batch_ > 0 ? batch_ : draft_.run.line;
      awaited_ = draft_.clients;
    }
    if (batch_ > 0 && !draft_.is_server) {
      draft_.run.batch = batch_;
      draft_.command = draft_.command.empty() ? batch_command_ : draft_.command;
      batch_command_ = draft_.command;
    }
    if (awaited_ == 1) {
      batch_ = 0;
    }
    awaited_ -= awaited_ > 0 ? 1 : 0;
  }

  void take_command(CommandLine command) {
    const bool follows_at_once = !draft_.has_output && draft_.command.is_in_background();
    end_runs();
    if (!follows_at_once) {
      batch_ = command.is_in_background() ? line_ : 0;
      awaited_ = 0;
    }
    draft_.command = std::move(command);
  }

  void take_error(std::string_view text) {
    if (!text.starts_with("error") && !contains(text, "terminated") &&
        !contains(text, "command not found") && !text.starts_with("parameter error")) {
      return;
    }
    if (!draft_.run.error.empty()) {
      begin_run();
    }
    draft_.run.error = text.starts_with("error - ") ? after(text, "error - ") : text;
  }

  bool take_boundary(std::string_view text) {
    const bool accepts = contains(text, "Accepted connection from");
    if (accepts || contains(text, "Connecting to host")) {
      if (!accepts && draft_.has_heading && !draft_.is_server && draft_.totals.empty() &&
          draft_.run.error.empty() && (draft_.interval_gigabits == 0 || batch_ > 0)) {
        ++draft_.clients;
        return true;
      }
      // In a file, standard error comes before the output that was buffered.
      if (draft_.has_output ||
          (!draft_.run.error.empty() && !contains(draft_.run.error, "terminated"))) {
        begin_run();
      }
      draft_.has_output = draft_.has_heading = true;
      draft_.is_server = accepts;
      draft_.run.line = line_;
    } else if (contains(text, "iperf Done") || contains(text, "Server listening on")) {
      if (draft_.has_output && (awaited_ == 0 || !draft_.totals.empty())) {
        begin_run();
      }
    } else if (auto command =
                   CommandLine::find(text, [](std::string_view name) { return name == "iperf3"; });
               command && command->has("-c", "--client")) {
      take_command(std::move(*command));
    } else {
      return false;
    }
    return true;
  }

  void take_detail(std::string_view text) {
    Iperf3Run& run = draft_.run;
    if (contains(text, "] local ") && contains(text, " connected to ")) {
      take_connection(words_of(after(text, "] local ")));
    } else if (contains(text, "Interval") && contains(text, "Transfer")) {
      if (!draft_.totals.empty()) {
        begin_run();
      }
      draft_.has_output = true;
      draft_.is_in_old_summary = draft_.has_rule && !contains(text, "Bitrate");
      run.protocol = contains(text, "Datagrams") ? "udp" : run.protocol;
    } else if (contains(text, "- - - -")) {
      draft_.has_rule = true;
    } else if (contains(text, "Starting Test: protocol:")) {
      const Words parts = words_of(after(text, "protocol:"), ",");
      run.protocol = parts.empty() ? "" : lower_case(parts.front());
      run.block_bytes = leading_number(after(text, "streams,"));
    } else if (contains(text, "TCP MSS:")) {
      run.segment_bytes = leading_number(after(text, "MSS:"));
    } else if (contains(text, "Target Bitrate:")) {
      run.target_bps = leading_number(after(text, "Bitrate:"));
    } else if (text.starts_with("iperf 3.")) {
      run.version = first_word(after(text, "iperf"));
    }
  }

  /// `A port 1 connected to B port 2`
  void take_connection(const Words& words) {
    if (words.size() >= 8 && ++draft_.connections == 1) {
      draft_.run.local_host = words[0];
      draft_.run.remote_host = words[5];
      draft_.connection.append(words[draft_.is_server ? 7 : 2])
          .append(" ")
          .append(words[draft_.is_server ? 2 : 7]);
    }
  }

  void take_rate(const RateLine& line) {
    const bool is_summary = !line.end.empty() || (draft_.is_in_old_summary && line.datagrams);
    const bool has_company = draft_.clients > 1 || awaited_ > 1;
    if (is_summary ? is_taken(line) && (!has_company || other_summaries_.size() > kMostMixedLines)
                   : has_company && !draft_.totals.empty()) {
      begin_run();
    }
    if (is_summary) {
      add_summary(line);
    } else {
      note_traffic(line);
      draft_.interval_gigabits += line.stream != "SUM" ? line.bytes * 8e-9 : 0;
    }
  }

  bool is_taken(const RateLine& line) {
    return draft_.totals[line.role][line.end].has(line.stream);
  }

  /// Clients that end together mix their summaries, line by line.
  void add_summary(const RateLine& line) {
    if (is_taken(line)) {
      other_summaries_.push_back(line);
      return;
    }
    note_traffic(line);
    draft_.has_heading = true;
    draft_.totals[line.role][line.end].add(line);
  }

  void note_traffic(const RateLine& line) {
    draft_.has_output = true;
    if (line.datagrams) {
      draft_.run.protocol = "udp";
    }
  }

  const Findings& findings_;
  bool beside_json_;
  std::vector<Iperf3End> sides_;
  std::set<std::string> clients_;  ///< Their connections.
  Draft draft_;
  std::vector<RateLine> other_summaries_;  ///< Lines that wait for their client's turn.
  IperfVersion version_;
  int batch_ = 0;
  CommandLine batch_command_;
  double awaited_ = 0;  ///< Summaries of clients that connected together.
  int line_ = 0;
};

}  // namespace

std::vector<Iperf3Run> iperf3_text_runs(std::string_view text, bool beside_json,
                                        const Findings& findings) {
  Iperf3Scanner scanner(beside_json, findings);
  for_each_line(text, [&](const Line& line) { scanner.take(line); });
  return scanner.finish();
}

}  // namespace wiretwin::importing
