// Turns iperf 2's runs into rows. Like iperf3 since 3.16, it has a thread for each stream and
// blocks of 128 KiB, so the two share a profile.
#include <algorithm>
#include <array>
#include <map>

#include "analysis/import/importers.h"
#include "analysis/import/paste.h"
#include "analysis/import/tools/iperf3.h"
#include "analysis/import/tools/iperf_lines.h"

namespace wiretwin::importing {
namespace {

constexpr auto kIperf2LineStarts = std::to_array<std::string_view>(
    {"Client connecting to ", "Server listening on ", "TCP window size", "UDP buffer size"});
constexpr double kIperf2Datagram = 1470;

/// It marks no summary. Each stream's is its longest interval from 0.
class Iperf2Totals {
 public:
  bool empty() const { return by_stream_.empty(); }
  double streams() const {
    return static_cast<double>(by_stream_.size() - by_stream_.count("SUM"));
  }
  /// Whether some interval ends well after those from 0, which are then no summaries.
  bool is_cut_off() const { return last_end_ > 1.5 * sum().to; }

  void add(const RateLine& line) {
    last_end_ = std::max(last_end_, line.to);
    if (line.from == 0) {
      by_stream_[line.stream] = line;
    }
  }

  RateLine sum() const {
    RateLine total;
    for (const auto& [stream, line] : by_stream_) {
      if (stream != "SUM") {
        total.to = std::max(total.to, line.to);
        total.gbps += line.gbps;
        if (line.datagrams) {
          total.datagrams = total.datagrams.value_or(0) + *line.datagrams;
          total.lost = total.lost.value_or(0) + line.lost.value_or(0);
        }
      }
    }
    const auto printed = by_stream_.find("SUM");
    if (printed != by_stream_.end() && printed->second.to >= 0.9 * total.to) {
      total.to = printed->second.to;
      total.gbps = printed->second.gbps;
    }
    return total;
  }

 private:
  std::map<std::string, RateLine> by_stream_;
  double last_end_ = 0;
};

struct Iperf2Draft {
  Iperf3Run run;
  CommandLine command;
  Iperf2Totals own;
  Iperf2Totals reported;  ///< By a UDP server to its client.
  double connections = 0;
  bool has_heading = false;
  bool is_server = false;
  bool is_in_report = false;
};

Reading reading_of(Iperf2Draft draft) {
  Iperf3Run& run = draft.run;
  const RateLine own = draft.own.sum();
  const RateLine arrived = draft.reported.empty() ? own : draft.reported.sum();
  run.protocol = run.protocol == "udp" || arrived.datagrams ? "udp" : "tcp";
  const double streams = std::max({draft.connections, draft.own.streams(),
                                   draft.command.number("-P", "--parallel").value_or(0)});
  run.streams = streams > 0 ? Figure(streams) : std::nullopt;
  run.block_bytes = run.block_bytes ? run.block_bytes : draft.command.number("-l", "--len");
  if (run.protocol == "udp" && !run.block_bytes) {
    run.block_bytes = kIperf2Datagram;
  }
  if (!draft.own.empty() && !draft.own.is_cut_off()) {
    const bool knows_arrivals = draft.is_server || arrived.datagrams;
    run.seconds = own.to;
    run.flows.push_back({.sent_gbps = draft.is_server ? std::nullopt : Figure(own.gbps),
                         .received_gbps = knows_arrivals ? Figure(arrived.gbps) : std::nullopt,
                         .datagrams = arrived.datagrams,
                         .lost = arrived.lost});
  } else if (run.error.empty()) {
    run.error = "iperf printed no total: the run or its output was cut off";
    run.is_excerpt = !draft.has_heading || draft.is_server;
  }
  Reading reading = iperf_reading(run, "iperf");
  if (!run.streams && !reading.row.outcome.has_failed()) {
    reading.lack("pairs", 1.0, "the figure is the sum of an unknown number of streams");
  }
  return reading;
}

class Iperf2Scanner {
 public:
  explicit Iperf2Scanner(Findings& findings) : findings_(findings) {}

  void take(const Line& line) {
    const std::string_view text = line.text;
    const std::optional<RateLine> rate = rate_line(text);
    const bool is_own = version_.is_two(text, rate);
    if (auto command =
            CommandLine::find(text, [](std::string_view name) { return name == "iperf"; });
        command && command->has("-c", "--client")) {
      finish();
      draft_.command = std::move(*command);
    } else if (is_own && rate) {
      (draft_.is_in_report ? draft_.reported : draft_.own).add(*rate);
      draft_.is_in_report = false;
      has_output_ = true;
    } else if (is_own) {
      take_words(text);
    }
    draft_.run.line = draft_.run.line == 0 && has_output_ ? line.number : draft_.run.line;
  }

  void finish() {
    if (has_output_) {
      findings_.try_add(draft_.run.line, [&] { return reading_of(draft_); });
    }
    draft_ = {};
    has_output_ = false;
  }

 private:
  void take_words(std::string_view text) {
    const bool listens = contains(text, "Server listening on");
    if (listens || contains(text, "Client connecting to")) {
      if (has_output_) {
        finish();
      }
      has_output_ = draft_.has_heading = true;
      draft_.is_server = listens;
      draft_.run.protocol = contains(text, "UDP") ? "udp" : "tcp";
    } else if (contains(text, "] local ") && contains(text, " connected with ")) {
      take_connection(text);
    } else if (contains(text, " byte datagrams")) {
      draft_.run.block_bytes = leading_number(after(text, "ing "));
    } else if (contains(text, "Server Report")) {
      draft_.is_in_report = true;
    } else if (contains(text, "connect failed: ")) {
      draft_.run.error = text;
    }
  }

  void take_connection(std::string_view text) {
    // A server prints no new heading for its next client.
    if (draft_.is_server && !draft_.own.empty()) {
      const std::string protocol = draft_.run.protocol;
      finish();
      draft_ = {.run = {.protocol = protocol}, .has_heading = true, .is_server = true};
    }
    has_output_ = true;
    ++draft_.connections;
    const std::string_view local = first_word(after(text, "] local "));
    draft_.run.local_host = local.substr(0, local.find('%'));
    draft_.run.remote_host = first_word(after(text, " connected with "));
    if (const Figure mss = leading_number(after(after(text, "/mss/irtt="), "/"))) {
      draft_.run.segment_bytes = mss;
    }
  }

  Findings& findings_;
  IperfVersion version_;
  Iperf2Draft draft_;
  bool has_output_ = false;
};

void read_iperf2(const TextFile& file, Findings& findings) {
  Iperf2Scanner scanner(findings);
  for_each_line(file.text, [&](const Line& line) { scanner.take(line); });
  scanner.finish();
}

}  // namespace

Importer iperf2_importer() {
  return {"iperf 2", Importer::Format::print_out,
          [](const TextFile& file) {
            return contains(file.text, "its/sec") || contains(file.text, "Bytes/sec") ||
                   contains(file.text, "Client connecting to ");
          },
          read_iperf2, kIperf2LineStarts};
}

}  // namespace wiretwin::importing
