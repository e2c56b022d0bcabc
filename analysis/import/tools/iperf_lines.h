// The lines of rates that iperf 2 and iperf3 print alike, and how to tell the two apart.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/rows/row.h"

namespace wiretwin::importing {

/// `[  5][TX-C]  0.00-10.00  sec  1.09 GBytes  941 Mbits/sec  0.01 ms  2/90 (2.2%)  receiver`
struct RateLine {
  std::string stream;  ///< A number, or `SUM`.
  std::string role;    ///< Only with `--bidir`.
  std::string end;     ///< `sender` or `receiver`, in a summary.
  double from = 0;
  double to = 0;
  double bytes = 0;
  double gbps = 0;
  Figure datagrams;
  Figure lost;
  Figure retransmits;
  bool has_hundredths = false;  ///< In its interval, as iperf3 always has.
};

std::optional<RateLine> rate_line(std::string_view text);

/// Follows a paste from line to line.
class IperfVersion {
 public:
  /// Whether the line is iperf 2's, or comes among its lines. `rate` is the line's, if it has one.
  bool is_two(std::string_view line, const std::optional<RateLine>& rate);

 private:
  bool is_in_two_ = false;
};

}  // namespace wiretwin::importing
