// Turns iperf3's runs into rows.
#include "analysis/import/tools/iperf3.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/import/importers.h"
#include "analysis/import/paste.h"
#include "model/base/text.h"

namespace wiretwin::importing {
namespace {

constexpr auto kIperf3Marks = std::to_array<std::string_view>(
    {"its/sec", "Bytes/sec", "iperf3: ", "Connecting to host ", "Accepted connection from "});
constexpr auto kIperf3LineStarts = std::to_array<std::string_view>(
    {"Connecting to host ", "Accepted connection from ", "[ ID]", "iperf Done."});
constexpr double kDefaultTcpBlock = 131072;
/// IPv4 and TCP with timestamps.
constexpr double kTcpHeaders = 52;
constexpr double kFirstThreadedMinor = 16;

/// The mean over the directions that have that figure.
Figure mean_of(const std::vector<Iperf3Flow>& flows, Figure Iperf3Flow::* member) {
  double sum = 0;
  double count = 0;
  for (const Iperf3Flow& flow : flows) {
    sum += (flow.*member).value_or(0);
    count += (flow.*member) ? 1 : 0;
  }
  return count > 0 ? Figure(sum / count) : std::nullopt;
}

Figure tidied(Figure figure) { return figure ? Figure(rounded_figure(*figure)) : std::nullopt; }

/// Totals have three digits, so a usual size that fits them is likelier than their quotient.
double likely_datagram(double quotient) {
  constexpr auto kUsual = std::to_array<double>(
      {64, 128, 256, 512, 1000, 1024, 1200, 1400, 1448, 1460, 1472, 8000, 8192, 8948, 8972, 32768});
  const double usual =
      std::ranges::min(kUsual, {}, [&](double size) { return std::abs(size - quotient); });
  return std::abs(usual - quotient) <= 0.005 * usual ? usual : std::round(quotient);
}

void reveal_path(const Iperf3Run& run, Reading& reading) {
  const std::string& remote = run.remote_host;
  if (!remote.empty() && (remote == run.local_host || remote.starts_with("127.") ||
                          remote == "::1" || remote == "localhost")) {
    reading.reveal("hosts", 1.0);
    reading.why_no_nic = "both ends have one address";
  } else {
    reading.guess("hosts", 2.0);
  }
  if (is_measured(run.path_mtu)) {
    reading.reveal("mtu", value_of(run.path_mtu));
  }
  // Left to itself, it makes datagrams as large as a TCP segment.
  const double segment = is_measured(run.segment_bytes)
                             ? run.segment_bytes.value_or(0)
                             : static_cast<double>(reading.row.cell.payload.count());
  for (const double mtu : {1500.0, 9000.0}) {
    if (segment < mtu && segment >= mtu - kTcpHeaders - 20) {
      reading.guess("mtu", mtu);
    }
  }
  if (run.segment_bytes >= 536) {
    reading.guess("mtu", std::min(segment + kTcpHeaders, 65536.0));
  }
}

void reveal_traffic(const Iperf3Run& run, Reading& reading) {
  const bool is_udp = run.protocol == "udp";
  if (!run.protocol.empty()) {
    reading.reveal("transport", run.protocol);
  }
  reading.guess("transport", "tcp");  // A run that never connected names no protocol.
  reading.reveal("payload_bytes", value_of(run.block_bytes));
  if (is_udp && is_measured(run.bytes_per_datagram)) {
    reading.guess("payload_bytes", likely_datagram(run.bytes_per_datagram.value_or(0)));
  }
  reading.guess("payload_bytes", is_udp ? 1448 : kDefaultTcpBlock);
  reading.reveal("pairs", value_of(run.streams));
  reading.reveal("direction", run.flows.size() > 1 ? "both" : "one-way");
  if (is_measured(run.seconds)) {
    reading.reveal("duration_s", nominal_seconds(run.seconds.value_or(0)));
  }
  if (run.target_bps) {
    reading.reveal("target_gbps", rounded_figure(*run.target_bps * run.streams.value_or(1) / 1e9));
  } else if (is_udp) {
    // UDP is paced unless told otherwise, and what was sent shows how.
    const Figure sent = mean_of(run.flows, &Iperf3Flow::sent_gbps);
    const double rate = sent.value_or(mean_of(run.flows, &Iperf3Flow::received_gbps).value_or(0));
    reading.guess("target_gbps", rate >= 1e-4 ? Value{rounded_figure(rate)} : Value{});
  }
  if (is_udp && run.has_offload) {
    reading.override_value("udp.offload", "true");
    reading.remarks.emplace_back(
        "the run had --gsro, so its datagrams passed the kernel in groups of a size that the "
        "profile does not know");
  }
  if (run.buffer_bytes >= 2304) {
    reading.reveal("socket_buffer_bytes", value_of(run.buffer_bytes));
  }
}

void report_figures(const Iperf3Run& run, Reading& reading) {
  const Figure sent = tidied(mean_of(run.flows, &Iperf3Flow::sent_gbps));
  const Figure received = tidied(mean_of(run.flows, &Iperf3Flow::received_gbps));
  const bool is_udp = run.protocol == "udp";
  reading.report("tx_gbps", sent);
  reading.report("gbps", received || is_udp ? received : sent);
  if (!received) {
    reading.remarks.emplace_back(is_udp
                                     ? "only the sender's side is here, so what arrived is unknown"
                                     : "only the sender's side is here, so gbps is the rate sent");
  }
  const Figure datagrams = mean_of(run.flows, &Iperf3Flow::datagrams);
  const Figure lost = mean_of(run.flows, &Iperf3Flow::lost);
  if (received && lost && datagrams && *datagrams > 0) {
    const double arrived = *datagrams - std::clamp(*lost, 0.0, *datagrams);
    reading.report("packets", std::round(arrived));
    reading.report("loss_pct", rounded_figure(100 * (*datagrams - arrived) / *datagrams));
    reading.report("pps",
                   run.seconds ? Figure(rounded_figure(arrived / *run.seconds)) : std::nullopt);
  }
  if (const Figure again = mean_of(run.flows, &Iperf3Flow::retransmits); again >= 0) {
    reading.report("retries", again.value_or(0) * static_cast<double>(run.flows.size()));
  }
  reading.report("cpu_tx_pct", tidied(run.sender_cpu_pct));
  reading.report("cpu_rx_pct", tidied(run.receiver_cpu_pct));
}

void report_directions(const Iperf3Run& run, Reading& reading) {
  if (run.flows.size() != 2) {
    return;
  }
  const auto rate = [](const Iperf3Flow& flow) {
    return rounded_figure(flow.received_gbps.value_or(flow.sent_gbps.value_or(0)));
  };
  const auto [slower, faster] = std::minmax({rate(run.flows.front()), rate(run.flows.back())});
  reading.report("flow_gbps_min", slower);
  reading.report("flow_gbps_max", faster);
  reading.remarks.push_back(fmt::format("gbps is the mean of the two directions, {} and {}",
                                        to_text(faster), to_text(slower)));
}

std::string cause_of_failure(const Iperf3Run& run) {
  if (!run.error.empty()) {
    return run.error;
  }
  if (run.flows.empty()) {
    return "iperf3 printed no summary: the run or its output was cut off";
  }
  for (const Iperf3Flow& flow : run.flows) {
    const Figure rate = flow.received_gbps ? flow.received_gbps : flow.sent_gbps;
    if (!is_measured(rate)) {
      return fmt::format("iperf3 printed {} for the rate {}: the run was interrupted or blocked",
                         rate.value_or(0), flow.received_gbps ? "received" : "sent");
    }
  }
  return {};
}

void read_iperf3(const TextFile& file, Findings& findings) {
  const auto add = [&](const std::vector<Iperf3Run>& runs) {
    for (const Iperf3Run& run : runs) {
      findings.try_add(run.line, [&] { return iperf_reading(run, "iperf3"); });
    }
    return !runs.empty();
  };
  const bool has_json = add(iperf3_json_runs(file.text, findings));
  add(iperf3_text_runs(file.text, has_json, findings));
}

}  // namespace

Reading iperf_reading(const Iperf3Run& run, std::string_view tool) {
  Reading reading(tool, "iperf3");
  reading.batch = run.batch;
  reading.client = run.line;
  reveal_traffic(run, reading);
  reveal_path(run, reading);
  reading.row.outcome.date = run.date;
  if (!run.version.empty()) {
    reading.row.outcome.versions = "iperf " + printable(run.version.substr(0, 16));
  }
  if (const std::string cause = cause_of_failure(run); !cause.empty()) {
    reading.fail(cause);
    reading.is_doubtful = run.is_excerpt;
    return reading;
  }
  report_figures(run, reading);
  report_directions(run, reading);
  const Figure minor = leading_number(first_word(after(run.version, "3.")));
  if (minor && *minor < kFirstThreadedMinor && (run.streams > 1 || run.flows.size() > 1)) {
    reading.remarks.emplace_back(
        "before 3.16 iperf3 ran all streams on one thread, but the profile gives each its own");
  }
  return reading;
}

Importer iperf3_importer() {
  return {"iperf3",
          Importer::Format::print_out,
          [](const TextFile& file) {
            return contains_any(file.text, kIperf3Marks) || shows_iperf3_json(file.text);
          },
          read_iperf3,
          kIperf3LineStarts,
          [](const TextFile& line) { return shows_iperf3_json(line.text); }};
}

}  // namespace wiretwin::importing
