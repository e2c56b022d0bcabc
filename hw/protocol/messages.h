// What wiretwin and a worker say to each other, a line of JSON at a time, over the worker's
// standard input and output:
//
//   wiretwin               worker
//   Job         ─►         opens its devices
//               ◄─ Address
//   the peer's Address ─►  connects
//               ◄─ Ready
//   Go          ─►         warms up, then sends and receives for the duration
//               ◄─ Ready
//   Go          ─►         drains
//               ◄─ StreamReport
//
// A collective has a worker for each rank:
//
//   Job         ─►         opens its devices
//               ◄─ RankAddresses
//   its peers' RankAddresses ─►  connects
//               ◄─ Ready
//   Go          ─►         warms up, runs for the duration, and checks the result
//               ◄─ RankReport
//
// Another Go before that makes a rank give up, and say what it was waiting for.
//
// At any point the worker may answer with a Failure instead. It exits when its input closes.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "model/base/histogram.h"
#include "model/base/units.h"
#include "model/rows/row.h"
#include "model/scenario/cell.h"

namespace wiretwin::hw {

/// One end's way onto one rail, from the endpoints file. Empty or 0 where it says nothing.
struct Port {
  std::string interface;
  std::string address;  ///< IPv4.
  Count port = 0;       ///< The first TCP or UDP port; 0 lets the kernel choose.
  std::string pci;      ///< For DPDK, with any device arguments after a comma.
  std::string vdev;     ///< For DPDK, in place of `pci`.
  std::string rdma_device;
  Count traffic_class = 0;  ///< For RoCE: the IP header's byte, which is four times the DSCP.
};

/// Which rank of a collective a worker is, and the collective's `Cut`.
struct Share {
  Count rank = 0;
  Count parts = 0;
  Bytes block;
  Count window = 0;
};

struct Job {
  bool sends() const { return is_near || cell.directions() == 2; }
  bool receives() const { return !is_near || cell.directions() == 2; }

  Cell cell;
  bool is_near = false;  ///< One-way data flows from near to far. The far end is opened first.
  /// One for each of `cell.rails`. Flow `i` uses port `i % rails`.
  std::vector<Port> ports;
  /// A core for each of the end's senders, and for each of its receivers; empty if unpinned.
  std::vector<int> sender_cores;
  std::vector<int> receiver_cores;
  std::uint32_t run_id = 0;  ///< Random, and the same at both ends.
  Duration warm_up{};
  /// For each sender, how long after the start of each period its burst begins.
  std::vector<Duration> burst_offsets;
  bool check_payload = false;
  bool is_buffer_stated = false;  ///< Whether the user chose `socket_buffer_bytes`.
  Count journal_entries = 0;      ///< The most in each journal; 0 keeps none.
  Share share;                    ///< A rank's one thread counts as a sender.
};

/// Whatever the other end needs to connect, in the backend's own notation.
struct Address {
  std::string text;
};

struct Ready {};
struct Go {
  std::int64_t now_ns = 0;  ///< By the machine's monotonic clock.
};

/// What was really in effect. Empty where it is not known or does not apply.
struct Facts {
  std::optional<Bytes> mtu;
  std::optional<Rate> link;
  std::optional<Bytes> socket_buffer;
  std::optional<Count> tx_depth;
  std::optional<Count> rx_depth;
  std::optional<Count> pcie_gen;
  std::optional<Count> pcie_lanes;
  std::string versions;       ///< Such as `DPDK 22.11.4 net_memif`.
  Duration longest_freeze{};  ///< For which the whole worker stood still during the run.
  Count missing_cores = 0;    ///< How many more threads it had than cores to run them on.
};

template <class T>
void keep_least(std::optional<T>& least, const std::optional<T>& value) {
  if (value && (!least || *value < *least)) {
    least = value;
  }
}

/// The kernel's or the device's own counts for this end, since it connected. Empty if it has none.
struct DeviceCounts {
  std::optional<Count> drops_sender;
  std::optional<Count> drops_nic;
  std::optional<Count> drops_ring;
  std::optional<Count> drops_socket;
  std::optional<Count> rnr_retries;
  std::optional<Count> retries;
  std::optional<Count> phy_packets;  ///< Received off the cable.
  /// Found by the backend where the measuring loop cannot see the data, as after an RDMA write.
  Count corrupt = 0;
};

/// Adds one rail's counts to its end's. Rails that have PHY counters are functions of one port, so
/// each shows the same `phy_packets` and `drops_nic`.
void add_rail(DeviceCounts& end, DeviceCounts rail);
/// What has been counted since `start`.
DeviceCounts counts_since(const DeviceCounts& start, DeviceCounts now);

enum class Activity { sending, receiving, computing, copying, in_flight };

/// One burst or call, and the thread's totals of messages after it.
struct JournalEntry {
  std::int64_t begin_ns = 0;
  std::int64_t end_ns = 0;
  Count sent = 0;
  Count arrived = 0;
  Count lost = 0;  ///< As far as gaps in the sequence numbers tell.
};

/// All that one thread or stream did between two times, in order, for `--trace`.
struct Journal {
  Activity activity{};
  std::int64_t from_ns = 0;
  std::int64_t until_ns = 0;
  std::vector<JournalEntry> entries;
};

/// What the measuring loop counted, in messages. `timed` is within the duration, after the warm-up.
struct Tallies {
  void add(const Tallies& other);

  Count sent = 0;
  Count sent_timed = 0;
  Count received = 0;
  Count received_timed = 0;
  Count out_of_order = 0;  ///< Late or repeated, by their sequence numbers.
  Count strays = 0;
  Count corrupt = 0;
  Duration sender_cpu{};
  Duration receiver_cpu{};
  Histogram latencies;
  Histogram result_latencies;
  Count calls = 0;          ///< Compute calls that ran within the duration, wholly or partly.
  Duration call_time{};     ///< All that they took.
  Duration compute_busy{};  ///< The part of that within the duration.
  std::optional<ComputePath> path;
  std::vector<Journal> journals;
};

struct StreamReport {
  Tallies tallies;
  DeviceCounts device;
  Facts facts;
};

/// One end of a connection between two ranks.
struct RouteAddress {
  Count peer = 0;
  Count channel = 0;
  bool sends = false;
  Address address;
};

/// From a rank, its own ends. To a rank, the other ends of the same connections, in that order.
struct RankAddresses {
  std::vector<RouteAddress> routes;
  std::string machine;    ///< From a rank: equal for those under one kernel,
  Bytes free_memory;      ///< and what that could still give.
  Count local_ranks = 1;  ///< To a rank: how many ranks its machine has,
  Count local_rank = 0;   ///< and which of those it is.
};

struct RankReport {
  Count collectives = 0;  ///< Those that were timed.
  Duration time{};        ///< What they took the slowest rank.
  Duration cpu{};         ///< This rank's, within that.
  Count wrong_values = 0;
  bool is_pinned = false;
  DeviceCounts device;
  Facts facts;
};

struct Failure {
  std::string cause;
  bool host_lacks = false;  ///< No other cell would fare better.
};

using Message =
    std::variant<Job, Address, Ready, Go, StreamReport, Failure, RankAddresses, RankReport>;

/// One line, with its newline.
std::string encode(const Message& message);
/// Throws std::runtime_error.
Message decode(const std::string& line);

}  // namespace wiretwin::hw
