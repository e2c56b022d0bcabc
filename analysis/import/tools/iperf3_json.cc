// Finds iperf3's `--json` and `--json-stream` runs in a paste.
#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "analysis/import/paste.h"
#include "analysis/import/tools/iperf3.h"
#include "model/base/text.h"

namespace wiretwin::importing {
namespace {

constexpr std::size_t kDepthLimit = 16;
constexpr std::size_t kLongestKey = 64;
constexpr std::size_t kMostValues = 1024;

/// A run's values by dotted path; of a list's entries, the first. It is filled from the parser's
/// events, so a document that is cut off still gives its settings.
class Iperf3Document final : public nlohmann::json_sax<nlohmann::json> {
 public:
  void read(std::string_view document) {
    open_.clear();
    path_.clear();
    is_whole_ &= nlohmann::json::sax_parse(document.begin(), document.end(), this,
                                           nlohmann::json::input_format_t::json, /*strict=*/false);
  }

  bool is_whole() const { return is_whole_; }

  std::string text(const std::string& path) const {
    const auto found = values_.find(path);
    return found == values_.end() ? "" : found->second;
  }
  Figure number(const std::string& path) const { return number_of(text(path)); }

  bool null() override { return true; }
  bool boolean(bool value) override { return keep(value ? "1" : "0"); }
  bool number_integer(number_integer_t value) override { return keep(fmt::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return keep(fmt::to_string(value)); }
  bool number_float(number_float_t /*value*/, const string_t& text) override { return keep(text); }
  bool string(string_t& value) override {
    if (path_ == "event") {
      event_ = value == "interval" ? "intervals" : value;
    }
    return keep(value);
  }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override {
    open_.push_back(path_.empty() ? "" : path_ + ".");
    return open_.size() <= kDepthLimit;
  }
  bool key(string_t& name) override {
    // A stream's events are the members of the whole report, one to a line.
    path_ =
        open_.back() + (open_.size() == 1 && name == "data" ? event_ : name).substr(0, kLongestKey);
    return true;
  }
  bool end_object() override {
    path_ = open_.back().substr(0, open_.back().size() - 1);
    open_.pop_back();
    return true;
  }
  bool start_array(std::size_t /*size*/) override { return true; }
  bool end_array() override { return true; }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    return false;
  }

 private:
  bool keep(const std::string& value) {
    if (values_.size() < kMostValues) {
      values_.try_emplace(path_, value);
    }
    return true;
  }

  std::map<std::string, std::string> values_;
  std::vector<std::string> open_;
  std::string path_;
  std::string event_;
  bool is_whole_ = true;
};

enum class Opening { none, run, event };

Opening opening_of(std::string_view text) {
  std::string start(text.substr(0, 48));
  std::erase_if(start, [](char c) { return c == ' ' || c == '\t' || c == '\n'; });
  if (start.starts_with(R"({"start":{)") || start.starts_with(R"({"end":{)") ||
      start.starts_with(R"({"event":"start","data")")) {
    return Opening::run;
  }
  const bool is_event = start.starts_with(R"({"event":")") && contains(start, R"(","data":)");
  return is_event ? Opening::event : Opening::none;
}

/// Where the next document starts, at or after `from`.
std::size_t next_document(std::string_view text, std::size_t from) {
  for (std::size_t at = text.find('{', from); at != std::string_view::npos;
       at = text.find('{', at + 1)) {
    const std::size_t before = text.substr(0, at).find_last_not_of(" \t[,");
    const bool starts_line =
        before == std::string_view::npos || text[before] == '\n' || text[before] == '}';
    if (starts_line && opening_of(text.substr(at)) != Opening::none) {
      return at;
    }
  }
  return text.size();
}

Figure in_gbps(Figure bps) { return bps ? Figure(*bps / 1e9) : std::nullopt; }

/// Before 3.11, UDP has one total: the rate sent, which a receiving server leaves at 0.
Iperf3Flow old_udp_flow(const Iperf3Document& report, const std::string& sum) {
  Iperf3Flow flow{.datagrams = report.number(sum + ".packets"),
                  .lost = report.number(sum + ".lost_packets")};
  const double datagrams = flow.datagrams.value_or(0);
  const double arrived = datagrams - flow.lost.value_or(0);
  if (const double sent = report.number(sum + ".bits_per_second").value_or(0) / 1e9; sent > 0) {
    flow.sent_gbps = sent;
    flow.received_gbps = datagrams > 0 ? sent * arrived / datagrams : 0;
  } else {
    flow.received_gbps = arrived * report.number("start.test_start.blksize").value_or(0) * 8e-9 /
                         report.number(sum + ".seconds").value_or(1);
  }
  return flow;
}

std::optional<Iperf3Flow> flow_of(const Iperf3Document& report, const std::string& suffix) {
  const std::string sent = "end.sum_sent" + suffix;
  const std::string received = "end.sum_received" + suffix;
  if (report.number(received + ".seconds") || report.number(received + ".bits_per_second")) {
    return Iperf3Flow{.sent_gbps = in_gbps(report.number(sent + ".bits_per_second")),
                      .received_gbps = in_gbps(report.number(received + ".bits_per_second")),
                      .datagrams = report.number(received + ".packets"),
                      .lost = report.number(received + ".lost_packets"),
                      .retransmits = report.number(sent + ".retransmits")};
  }
  const std::string sum = "end.sum" + suffix;
  return report.number(sum + ".bits_per_second") ? std::optional(old_udp_flow(report, sum))
                                                 : std::nullopt;
}

void add_flows(const Iperf3Document& report, Iperf3Run& run) {
  const bool is_server = !report.text("start.accepted_connection.host").empty();
  const bool client_sends = report.number("start.test_start.reverse") != 1;
  for (const bool is_back : {false, true}) {
    std::optional<Iperf3Flow> flow = flow_of(report, is_back ? "_bidir_reverse" : "");
    if (!flow) {
      continue;
    }
    // A server prints 0 for the client's end, which it has not heard of yet.
    if (is_server && client_sends == is_back) {
      flow = {.sent_gbps = flow->sent_gbps, .retransmits = flow->retransmits};
    } else if (is_server && !is_measured(flow->sent_gbps)) {
      flow->sent_gbps.reset();
    }
    run.flows.push_back(*flow);
  }
  const Figure here = report.number("end.cpu_utilization_percent.host_total");
  const Figure there =
      is_server ? std::nullopt : report.number("end.cpu_utilization_percent.remote_total");
  run.sender_cpu_pct = is_server == client_sends ? there : here;
  run.receiver_cpu_pct = is_server == client_sends ? here : there;
}

Iperf3Run run_of(const Iperf3Document& report, int line) {
  const auto test = [&](const std::string& name) {
    return report.number("start.test_start." + name);
  };
  Iperf3Run run{.line = line,
                .version = std::string(first_word(after(report.text("start.version"), "iperf"))),
                .protocol = lower_case(report.text("start.test_start.protocol")),
                .local_host = report.text("start.connected.local_host"),
                .remote_host = report.text("start.connected.remote_host"),
                .streams = test("num_streams"),
                .block_bytes = test("blksize"),
                .seconds = test("duration"),
                .target_bps = test("target_bitrate") ? test("target_bitrate")
                                                     : report.number("start.target_bitrate"),
                .path_mtu = report.number("intervals.streams.pmtu"),
                .segment_bytes = report.number("start.tcp_mss_default"),
                .error = report.text("error"),
                .has_offload = test("gso") > 0 || test("gro") > 0};
  if (is_measured(test("fqrate")) && !is_measured(run.target_bps)) {
    run.target_bps = test("fqrate");
  }
  if (is_measured(test("bytes")) || is_measured(test("blocks")) || !is_measured(run.seconds)) {
    run.seconds = report.number("end.sum_received.seconds");
  }
  // Unless it is asked for, TCP's buffer grows from what is printed.
  if (run.protocol == "udp" || is_measured(report.number("start.sock_bufsize"))) {
    run.buffer_bytes = report.number("start.rcvbuf_actual");
  }
  if (const double time = report.number("start.timestamp.timesecs").value_or(0);
      time > 0 && time < 1e11) {
    run.date = fmt::format("{:%FT%TZ}", fmt::gmtime(static_cast<std::time_t>(time)));
  }
  add_flows(report, run);
  if (run.error.empty() && !report.is_whole()) {
    run.error = "iperf3's JSON is cut off or damaged";
  }
  return run;
}

}  // namespace

bool shows_iperf3_json(std::string_view text) { return next_document(text, 0) < text.size(); }

std::vector<Iperf3Run> iperf3_json_runs(std::string_view text, const Findings& findings) {
  std::vector<Iperf3Run> runs;
  std::size_t start = next_document(text, 0);
  int line = 1 + static_cast<int>(std::ranges::count(text.substr(0, start), '\n'));
  bool was_streamed = false;
  std::string last_cookie;
  while (start < text.size()) {
    Iperf3Document report;
    const int first_line = line;
    const bool is_streamed = contains(text.substr(start, 24), R"("event")");
    do {
      const std::size_t end = next_document(text, start + 1);
      const std::string_view document = text.substr(start, end - start);
      report.read(document);
      line += static_cast<int>(std::ranges::count(document, '\n'));
      start = end;
    } while (opening_of(text.substr(start)) == Opening::event);
    // `--json-stream-full-output` ends with the whole report again.
    const std::string cookie = report.text("start.cookie");
    if (was_streamed && !is_streamed && cookie == last_cookie) {
      runs.pop_back();
    }
    was_streamed = is_streamed;
    last_cookie = cookie;
    runs.push_back(run_of(report, first_line));
    findings.check_count(runs.size(), first_line);
  }
  return runs;
}

}  // namespace wiretwin::importing
