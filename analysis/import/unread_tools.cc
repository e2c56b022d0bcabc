#include "analysis/import/unread_tools.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "analysis/import/paste.h"

namespace wiretwin::importing {
namespace {

constexpr std::string_view kRdmaRate =
    "transport,hosts,payload_bytes,gbps\nroce,2,65536,12000 MB/s";
constexpr std::string_view kRdmaLatency =
    "transport,hosts,direction,payload_bytes,latency_p50_us\nroce,2,ping-pong,8,1.9";
constexpr std::string_view kCountedRate = "transport,hosts,payload_bytes,gbps\nroce,2,65536,96.5";
constexpr std::string_view kSocketRate =
    "transport,hosts,payload_bytes,gbps\ntcp,2,131072,9400 Mb/s";
constexpr std::string_view kFromCounters = "the payload's rate, which is less than the port counts";

constexpr auto kUnreadTools = std::to_array<UnreadTool>({
    {"OSU's osu_bw", "Bandwidth Test v", "each size and its MB/s", kRdmaRate},
    {"OSU's collective tests", "Avg Latency(us)", "each size and its mean time",
     "software,collective,ranks,payload_bytes,time_us\nnccl,all_reduce,2,1048576,218"},
    {"OSU's osu_latency", "Latency Test v", "each size and its latency", kRdmaLatency},
    {"OSU's benchmarks", "# OSU ", "each size and its MB/s", kRdmaRate},
    {"ethtool", "NIC statistics:", kFromCounters, kCountedRate},
    {"ethtool", "Supported link modes:", "a measured rate, and the link's",
     "transport,hosts,link_gbps,payload_bytes,gbps\nroce,2,100,65536,96.5"},
    {"mlnx_perf", "mlnx_perf", kFromCounters, kCountedRate},
    {"mlnx_perf", " Bps ", kFromCounters, kCountedRate},
    {"ethtool", "ethtool ", kFromCounters, kCountedRate},
    {"ucx_perftest", "bandwidth (MB/s)", "the size and the overall MB/s", kRdmaRate},
    {"netperf", "MIGRATED TCP", "the message size and the throughput", kSocketRate},
    {"qperf", "tcp_bw:", "the message size and the rate", kSocketRate},
    {"sockperf", "sockperf: ", "the size and the median latency",
     "transport,hosts,direction,payload_bytes,latency_p50_us\nudp,2,ping-pong,64,12"},
});

}  // namespace

const UnreadTool* find_unread_tool(std::string_view text) {
  const auto* const found = std::ranges::find_if(
      kUnreadTools, [&](const UnreadTool& tool) { return contains(text, tool.mark); });
  return found == kUnreadTools.end() ? nullptr : found;
}

std::string refusal_of(const UnreadTool& tool) {
  return fmt::format(
      "wiretwin does not read the output of {}. Write a CSV file like this, with {}:\n{}",
      tool.name, tool.figures, tool.csv);
}

}  // namespace wiretwin::importing
