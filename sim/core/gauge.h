// Named trace points, which add up how long each stage was busy or blocked.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <string_view>

#include "model/base/units.h"
#include "sim/core/train.h"

namespace wiretwin::sim {

enum class Point {
  // Resources, in the order that data meets them.
  tx_worker,
  tx_poller,
  tx_engine,
  pcie_tx,
  nic,
  nic_duplex,
  wire,
  switch_port,
  nvlink,
  pcie_rx,
  rx_softirq,
  rx_poller,
  rx_engine,
  rx_reader,
  rx_worker,
  proxy,
  channel,
  gpu_copy,
  gpu,
  cpu_workload,
  // Waits. One may cause those after it.
  overlap,
  rnr,
  pacer,
  read_depth,
  worker_sleep,
  tx_depth,
  socket_buffer,
  retransmit,
  pause,
  dcqcn,
  latency,
};

constexpr bool is_wait(Point point) { return point >= Point::overlap; }
constexpr bool is_compute(Point point) { return point >= Point::gpu_copy && !is_wait(point); }

struct PointInfo {
  std::string_view name;
  std::string_view help;
};

inline constexpr auto kPoints = std::to_array<PointInfo>({
    {"tx_worker", "The thread that makes packets, requests or socket calls"},
    {"tx_poller", "The DPDK thread that hands packets to the NIC"},
    {"tx_engine", "The RoCE thread that posts and reaps at the sending end"},
    {"pcie_tx", "A PCIe rail, from memory to the NIC"},
    {"nic", "The NIC's packet rate on one rail"},
    {"nic_duplex", "The NIC's packet rate over all rails and both directions, in a collective"},
    {"wire", "The cable"},
    {"switch_port", "A cable between two switches"},
    {"nvlink", "A GPU's links to the others of its host"},
    {"pcie_rx", "A PCIe rail, from the NIC to memory"},
    {"rx_softirq", "The kernel's receive processing"},
    {"rx_poller", "The DPDK thread that fetches packets from the NIC"},
    {"rx_engine", "The RoCE thread that posts and reaps at the receiving end"},
    {"rx_reader", "The thread that reads the socket"},
    {"rx_worker", "The thread that consumes the data"},
    {"proxy", "The thread that sends and receives a collective's messages"},
    {"channel", "The kernel that copies and reduces one of a collective's `channels`"},
    {"gpu_copy", "The copy of received data to a discrete GPU"},
    {"gpu", "The GPU's kernels"},
    {"cpu_workload", "The thread that computes, with `workload_device: cpu`"},
    {"overlap", "Receiving waits for compute calls to end: see `overlap` and `workload_buffers`"},
    {"rnr", "RoCE sends find no receive posted, and wait out `rnr_timer_ms`"},
    {"pacer", "Nothing but `target_gbps`"},
    {"read_depth", "The NIC's limit on unanswered RDMA reads"},
    {"worker_sleep", "The sender's queue runs dry while its worker thread sleeps"},
    {"tx_depth", "The whole send queue awaits completions"},
    {"socket_buffer", "The sender waits for room in a socket buffer"},
    {"retransmit", "A switch loses packets, and senders go back to the first that was lost"},
    {"pause", "PFC holds senders back for a queue that is not their own"},
    {"dcqcn", "Congestion control holds senders below what the links would carry"},
    {"latency", "A collective's launch, and each step waiting for the one before"},
});
static_assert(kPoints.size() == static_cast<std::size_t>(Point::latency) + 1);

constexpr std::string_view name_of(Point point) {
  return kPoints.at(static_cast<std::size_t>(point)).name;
}

constexpr std::string_view help_of(Point point) {
  return kPoints.at(static_cast<std::size_t>(point)).help;
}

/// Hears of every busy or blocked span. `track` tells gauges of one point apart.
using Tracer = std::function<void(Point point, std::size_t track, Span span)>;

class Gauge {
 public:
  Gauge(Point point, std::size_t track, const Tracer* tracer)
      : point_(point), track_(track), tracer_(tracer) {}

  Point point() const { return point_; }
  std::size_t track() const { return track_; }

  /// The span may reach into the future.
  void add(Span span) {
    total_ += span.end - span.begin;
    booked_until_ = span.end;
    if (tracer_ != nullptr) {
      (*tracer_)(point_, track_, span);
    }
  }

  /// For a wait whose end is not known when it begins.
  void set_waiting(bool waiting, Instant now) {
    if (waiting && !since_) {
      since_ = now;
    } else if (!waiting && since_) {
      add({*since_, now});
      since_.reset();
    }
  }

  Duration total_at(Instant now) const {
    return total_ - std::max(booked_until_ - now, Duration{}) + (now - since_.value_or(now));
  }

 private:
  Point point_;
  std::size_t track_;
  const Tracer* tracer_;
  Duration total_{};
  Instant booked_until_;
  std::optional<Instant> since_;
};

}  // namespace wiretwin::sim
