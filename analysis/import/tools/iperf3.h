// A run of iperf3, as its text and its JSON both tell it.
#pragma once

#include <string>
#include <vector>

#include "analysis/import/reading.h"

namespace wiretwin::importing {

/// One direction, over all its streams. A server knows only its own end of it.
struct Iperf3Flow {
  Figure sent_gbps;
  Figure received_gbps;
  Figure datagrams;  ///< Lost ones included.
  Figure lost;
  Figure retransmits;
};

struct Iperf3Run {
  int line = 0;
  std::string version;  ///< Such as `3.12`.
  std::string date;
  std::string protocol;
  std::string local_host;
  std::string remote_host;
  Figure streams;  ///< In each direction.
  Figure block_bytes;
  Figure bytes_per_datagram;  ///< From rounded totals, where `block_bytes` is not printed.
  Figure seconds;
  Figure target_bps;  ///< Of each stream.
  Figure path_mtu;
  Figure segment_bytes;
  Figure buffer_bytes;
  Figure sender_cpu_pct;
  Figure receiver_cpu_pct;
  std::vector<Iperf3Flow> flows;  ///< None without a summary; two with `--bidir`.
  std::string error;
  bool has_offload = false;  ///< UDP's GSO and GRO.
  bool is_excerpt = false;   ///< Nothing but some intervals' lines, or a command.
  int batch = 0;             ///< As in `Reading`.
};

/// Gives the row for a run of either iperf.
Reading iperf_reading(const Iperf3Run& run, std::string_view tool);

bool shows_iperf3_json(std::string_view text);
std::vector<Iperf3Run> iperf3_json_runs(std::string_view text, const Findings& findings);
/// `beside_json` drops the errors that the JSON holds too.
std::vector<Iperf3Run> iperf3_text_runs(std::string_view text, bool beside_json,
                                        const Findings& findings);

}  // namespace wiretwin::importing
