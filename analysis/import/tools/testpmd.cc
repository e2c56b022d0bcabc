// Turns the statistics of DPDK's testpmd, from `show port stats` or `--stats-period`, into rows.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "analysis/import/importers.h"
#include "analysis/import/paste.h"
#include "model/network/wire.h"

namespace wiretwin::importing {
namespace {

constexpr std::string_view kPortHeading = "NIC statistics for port";
constexpr auto kTestpmdLineStarts = std::to_array<std::string_view>({"RX-packets:", "Rx-pps:"});

/// Its counts run from the start, and its rates from the last showing.
struct PortStatistics {
  int line = 0;
  double port = 0;
  Figure received;
  Figure received_bytes;
  Figure missed;
  Figure sent;
  Figure sent_bytes;
  Figure rx_pps;
  Figure rx_bps;
  Figure tx_pps;
  Figure tx_bps;
};

constexpr auto kStatistics = std::to_array<std::pair<std::string_view, Figure PortStatistics::*>>({
    {"RX-packets:", &PortStatistics::received},
    {"RX-bytes:", &PortStatistics::received_bytes},
    {"RX-missed:", &PortStatistics::missed},
    {"TX-packets:", &PortStatistics::sent},
    {"TX-bytes:", &PortStatistics::sent_bytes},
    {"Rx-pps:", &PortStatistics::rx_pps},
    {"Rx-bps:", &PortStatistics::rx_bps},
    {"Tx-pps:", &PortStatistics::tx_pps},
    {"Tx-bps:", &PortStatistics::tx_bps},
});

/// Unless the counters were cleared in between.
double count_since(const PortStatistics& now, const PortStatistics& before,
                   Figure PortStatistics::* member) {
  const bool goes_on = now.received >= before.received && now.missed >= before.missed;
  return (now.*member).value_or(0) - (goes_on ? (before.*member).value_or(0) : 0);
}

/// Older versions print no bit rates.
double frame_bytes(double pps, Figure bps, Figure packets, Figure bytes) {
  return std::round(is_measured(bps) ? bps.value_or(0) / 8 / pps
                                     : bytes.value_or(0) / packets.value_or(1));
}

Reading reading_of(const PortStatistics& now, const PortStatistics& before) {
  Reading reading("testpmd", "wiretwin");
  const bool receives = is_measured(now.rx_pps);
  const double pps = (receives ? now.rx_pps : now.tx_pps).value_or(0);
  const double frame = receives ? frame_bytes(pps, now.rx_bps, now.received, now.received_bytes)
                                : frame_bytes(pps, now.tx_bps, now.sent, now.sent_bytes);
  const auto headers = static_cast<double>(kDpdkHeaders.count());
  if (!is_measured(frame) || frame > static_cast<double>(kLoopbackMtu.count()) / 2) {
    throw SettingError("payload_bytes",
                       "the port's counts of bytes and packets give no frame size");
  }
  reading.reveal("transport", "dpdk");
  reading.reveal("payload_bytes", std::max(frame - headers, 1.0));
  reading.guess("hosts", 2.0);
  if (largest_dpdk_payload(Bytes{9000}) < reading.row.cell.payload) {
    reading.guess("mtu", frame);
  }
  reading.row.extras.push_back({"port", to_text(now.port), true});
  reading.remarks.push_back(fmt::format("its frames have {} B, and payload_bytes counts {}", frame,
                                        frame > headers ? "all but 64" : "the least that it can"));
  const double gbps = rounded_figure(pps * frame * 8e-9);
  if (!receives) {
    reading.report("tx_gbps", gbps);
    reading.remarks.emplace_back("this port only sent, so what arrived is unknown");
    return reading;
  }
  reading.report("gbps", gbps);
  reading.report("pps", pps);
  const double arrived = count_since(now, before, &PortStatistics::received);
  const double missed = count_since(now, before, &PortStatistics::missed);
  const double kept = now.missed && arrived > 0 && missed >= 0 ? arrived / (arrived + missed) : 1;
  if (now.missed && arrived > 0) {
    reading.report("packets", arrived);
    reading.report("drops_ring", missed);
    reading.report("loss_pct", rounded_figure(100 * (1 - kept)));
  }
  // The sender is elsewhere, so all that is known of its pace is what reached this port.
  reading.guess("target_gbps",
                std::max(1e-3, rounded_figure(pps * std::max(frame, headers + 1) * 8e-9 / kept)));
  return reading;
}

void read_testpmd(const TextFile& file, Findings& findings) {
  std::map<double, PortStatistics> earlier;
  std::optional<PortStatistics> open;
  const std::size_t readings = findings.readings.size();
  const auto close = [&] {
    if (open && (is_measured(open->rx_pps) || is_measured(open->tx_pps))) {
      findings.try_add(open->line, [&] { return reading_of(*open, earlier[open->port]); });
    }
    if (open) {
      earlier[open->port] = *open;
    }
    open.reset();
  };
  for_each_line(file.text, [&](const Line& line) {
    if (contains(line.text, kPortHeading)) {
      close();
      const std::string_view port = first_word(after(line.text, kPortHeading));
      open = {.line = line.number, .port = is_digits(port) ? number_of(port).value_or(0) : 0};
    } else if (line.text.starts_with("####") || contains(line.text, "orward statistics")) {
      close();
    } else if (open && !line.is_unfinished) {
      for (const auto& [label, member] : kStatistics) {
        if (const std::string_view word = first_word(after(line.text, label)); is_digits(word)) {
          (*open).*member = number_of(word);
        }
      }
    }
  });
  close();
  if (findings.readings.size() == readings && contains(file.text, "RX-packets:")) {
    findings.warn(0,
                  "testpmd printed no rate; run `show port stats all` twice while traffic flows");
  }
}

}  // namespace

Importer testpmd_importer() {
  return {"testpmd", Importer::Format::print_out,
          [](const TextFile& file) { return contains(file.text, "RX-packets:"); }, read_testpmd,
          kTestpmdLineStarts};
}

}  // namespace wiretwin::importing
