#include "hw/control/jobs/jobs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "hw/control/jobs/placement.h"
#include "hw/protocol/threads.h"
#include "model/base/text.h"
#include "model/network/topology.h"
#include "model/network/wire.h"
#include "model/scenario/settings.h"
#include "model/scenario/unlike_hosts.h"
#include "model/workload/workload.h"

namespace wiretwin::hw {
namespace {

constexpr Bytes kSmallestDatagram{22};
constexpr Bytes kLargestBatch = gibibytes(2);
constexpr Bytes kLargestBuffer = gibibytes(1);
constexpr Bytes kMostBufferMemory = gibibytes(16);

void require(bool holds, const std::string& setting, const std::string& problem) {
  if (!holds) {
    throw SettingError(setting, problem);
  }
}

void check_transport(const Setup& setup) {
  const Cell& cell = setup.cell;
  const auto lacks = [&](std::string_view what) {
    return fmt::format("{} has no {}; leave this setting out", name_of(cell.transport), what);
  };
  const bool is_roce = cell.transport == Transport::roce;
  if (cell.transport != Transport::dpdk) {
    require(cell.tx_queues == 1, "tx_queues", lacks("queues of its own, only pairs"));
    require(cell.rx_queues == 1, "rx_queues", lacks("queues of its own, only pairs"));
  }
  require(is_roce || cell.roce_op == RoceOp::send, "roce_op", lacks("such operation"));
  require(is_roce || !setup.is_stated("rnr_timer_ms"), "rnr_timer_ms", lacks("such timer"));
  require(is_socket(cell.transport) || !setup.is_stated("socket_buffer_bytes"),
          "socket_buffer_bytes", lacks("sockets"));
  require(!is_roce || cell.batch <= cell.tx_depth, "batch",
          fmt::format("a post holds at most tx_depth requests, here {}", cell.tx_depth));
  if (is_socket(cell.transport)) {
    // A predicted row states the profile's ring size, and must be measurable.
    const Count usual = cell.transport == Transport::udp ? setup.software.udp.rx_depth : 0;
    require(cell.tx_depth == 0, "tx_depth", lacks("depth that a program can set"));
    require(cell.rx_depth == usual, "rx_depth", lacks("depth that a program can set"));
    require(cell.payload * cell.batch <= kLargestBatch, "batch", "a batch may hold at most 2 GiB");
    const Count most = (cell.transport == Transport::udp ? setup.software.udp.max_batch
                                                         : setup.software.tcp.max_batch);
    require(cell.batch <= most, "batch", fmt::format("one call takes at most {} messages", most));
  }
  require(cell.transport != Transport::udp || cell.payload >= kSmallestDatagram, "payload_bytes",
          "a measured datagram needs 22 bytes for its sequence number and time");
}

void check_workload(const Setup& setup) {
  const Cell& cell = setup.cell;
  require(!setup.is_stated("workload_us"), "workload_us",
          "measure times the compute calls itself, as compute_us; leave this setting out");
  if (!cell.has_workload()) {
    return;
  }
  require(!is_one_sided(cell), "roce_op",
          "a workload needs a thread that hears of each message; use send");
  const WorkloadShape shape = workload_shape(cell);
  require(shape.gathered <= kLargestBuffer, "workload_batch", "a buffer may hold at most 1 GiB");
  require(cell.workload == Workload::fft || cell.gemm_n <= 16384, "gemm_n",
          "a measured matrix may hold at most 1 GiB, so n is at most 16384");
  const Count receivers = thread_counts(cell, false).receivers * cell.directions();
  // However small it is, a packet holds a buffer for the largest.
  const Bytes held =
      cell.transport == Transport::dpdk ? cell.mtu * cell.workload_batch : shape.gathered;
  require(std::max(held, shape.operand) * buffers_in_use(cell) * receivers <= kMostBufferMemory,
          "workload_buffers", "all receivers' buffers together may hold at most 16 GiB");
}

void check_timing(const Setup& setup) {
  const Cell& cell = setup.cell;
  require(!cell.has_stalls() || !is_one_sided(cell), "stall_us",
          "a RoCE write or read has no receiving thread to stall; use roce_op=send");
  require(cell.has_workload() || cell.workload_timeout == Duration{}, "workload_timeout_us",
          "there is no buffer to compute on; set a workload");
  require(cell.has_bursts() || !setup.is_stated("burst_phase"), "burst_phase",
          "there are no bursts; set burst_us and burst_period_us");
}

void check_machine(const Setup& setup, const Endpoints& endpoints) {
  const Cell& cell = setup.cell;
  if (!cell.overrides.empty()) {
    throw SettingError(cell.overrides.begin()->first, "only the simulator can change this value");
  }
  require(cell.hosts <= 2, "hosts", "for more than two, give --hostfile FILE and leave this out");
  for (const char* const setting : {"sender_platform", "sender_link_gbps"}) {
    require(!setup.is_stated(setting) || endpoints.are_two_hosts(), setting,
            "it describes a second host, and there is none; name one with --hostfile, or leave "
            "this setting out");
  }
  require(cell.hosts == 1 || endpoints.are_two_hosts(), "hosts",
          "both ends are on one host; name the other with --hostfile, or in the endpoints");
  require(cell.hosts == 2 || !setup.is_stated("hosts") || !endpoints.are_two_hosts(), "hosts",
          "the endpoints name two hosts; use 2");
  const Count rails = std::max<Count>(
      1, std::min(std::ssize(endpoints.near.rails), std::ssize(endpoints.far.rails)));
  require(
      cell.rails <= rails, "rails",
      fmt::format("{} asked for, but the endpoints have {}; see --endpoints", cell.rails, rails));
  require(cell.rails <= flows_of(cell), "rails",
          fmt::format("a connection stays on one rail; set pairs={}", cell.rails));
}

Job job_for(const Setup& setup, const Endpoints& endpoints, bool is_near) {
  const Endpoint& endpoint = is_near ? endpoints.near : endpoints.far;
  const Endpoint& other = is_near ? endpoints.far : endpoints.near;
  const bool leaves_host =
      endpoint.survey.network != other.survey.network && other.survey.problem.empty();
  Job job{.cell = setup.cell,
          .is_near = is_near,
          .ports = ports_for(setup.cell, endpoint, leaves_host),
          .is_buffer_stated = setup.is_stated("socket_buffer_bytes")};
  assign(job.cell, "hosts", Count{endpoints.are_two_hosts() ? 2 : 1});
  return job;
}

}  // namespace

std::vector<Port> ports_for(const Cell& cell, const Endpoint& endpoint, bool leaves_host) {
  std::vector<Port> ports = endpoint.rails;
  ports.resize(static_cast<std::size_t>(cell.rails));
  Port& first = ports.front();
  if (!leaves_host || !endpoint.survey.problem.empty() ||
      !(first.address + first.interface).empty()) {
    return ports;
  }
  const std::string host = endpoint.name.empty() ? "this machine" : in_quotes(endpoint.name);
  if (is_socket(cell.transport)) {
    const std::vector<std::string>& addresses = endpoint.survey.addresses;
    require(addresses.size() == 1, "address",
            addresses.empty()
                ? fmt::format("`ip address` shows none on {} that other hosts can reach; name one",
                              host)
                : fmt::format("{} has {}; name one, or an interface", host,
                              fmt::join(addresses, ", ")));
    first.address = addresses.front();
  }
  require(
      cell.transport != Transport::dpdk || !(first.pci + first.vdev).empty(), "transport",
      fmt::format("dpdk needs an interface on {}; name one, or set transport=tcp or roce", host));
  return ports;
}

void refuse_simulated_parts(const Setup& setup) {
  const Cell& cell = setup.cell;
  require(!cell.has_traffic_file(), "traffic",
          "measure runs one kind of flow at a time, so only predict takes a traffic file");
  require(!cell.topology_file || cell.topology_file->events.empty(), "topology",
          "measure cannot slow or cut a cable, so only predict takes events");
  if (cell.descriptions) {
    for (const auto& [name, platform] : cell.descriptions->platforms) {
      require(!platform.node.port_only,
              name == cell.sender_platform ? "sender_platform" : "topology",
              fmt::format("{} is only a port, which cannot run wiretwin's sender; leave it out, "
                          "and a host sends the same bursts",
                          in_quotes(name)));
    }
  }
}

Jobs jobs_for(const Setup& setup, const Endpoints& endpoints, const Machine& machine) {
  refuse_simulated_parts(setup);
  check_machine(setup, endpoints);
  check_transport(setup);
  check_workload(setup);
  check_timing(setup);
  const Jobs unpinned{job_for(setup, endpoints, true), job_for(setup, endpoints, false)};
  Jobs jobs = unpinned;
  try {
    assign_cores(jobs.near, jobs.far, endpoints, machine);
  } catch (const SettingError& error) {
    if (error.setting() != "placement" || setup.is_stated("placement")) {
      throw;
    }
    jobs = unpinned;
    jobs.near.cell.placement = jobs.far.cell.placement = Placement::unpinned;
  }
  return jobs;
}

}  // namespace wiretwin::hw
