#include "hw/roce/verbs/device.h"

#include <fmt/format.h>

#include <array>
#include <span>

#include "hw/host/rdma_counters.h"

namespace wiretwin::hw::roce {
namespace {

// All count at the requester, so that the two ends' figures add up. mlx5's names come first, and
// Soft-RoCE's last.
constexpr std::array kRnrCounters{"rnr_nak_retry_err", "rcvd_rnr_err"};
constexpr std::array kRetryCounters{"local_ack_timeout_err", "packet_seq_err",
                                    "implied_nak_seq_err", "roce_adp_retrans",
                                    "completer_retry_err"};

/// Of those that the driver has.
std::optional<Count> sum_of(const std::map<std::string, Count>& counters,
                            std::span<const char* const> names) {
  std::optional<Count> sum;
  for (const char* const name : names) {
    if (const auto found = counters.find(name); found != counters.end()) {
      sum = sum.value_or(0) + found->second;
    }
  }
  return sum;
}

}  // namespace

VerbsDevice::VerbsDevice(const Port& wanted)
    : attachment_(find_attachment(wanted)),
      domain_(created(ibv_alloc_pd(&context()), "creating a protection domain")),
      interface_(Interface::with_address(ipv4_address(gid().gid))),
      traffic_class_(static_cast<std::uint8_t>(wanted.traffic_class)) {
  check(ibv_query_device(&context(), &limits_), "querying an RDMA device");
}

std::string VerbsDevice::identity() const {
  return fmt::format("{:016x}/{}", limits_.node_guid, gid().port_num);
}

void VerbsDevice::check_running() const {
  if (port().state != IBV_PORT_ACTIVE) {
    throw std::runtime_error(fmt::format("the link of {} ({}) is down", name(), interface_.name()));
  }
  interface_.check_running();
}

DeviceCounts VerbsDevice::totals() const {
  const std::map<std::string, Count> counters = read_rdma_counters(name(), gid().port_num);
  return {.rnr_retries = sum_of(counters, kRnrCounters),
          .retries = sum_of(counters, kRetryCounters),
          .phy_packets = interface_.driver_counter("rx_packets_phy")};
}

Facts VerbsDevice::facts() const {
  Facts facts = interface_.facts();
  add_pcie_facts(std::filesystem::path(context().device->ibdev_path) / "device", facts);
  facts.versions = name();
  // Soft-RoCE has no firmware.
  if (const std::string firmware = limits_.fw_ver; !firmware.empty() && firmware != "0.0.0") {
    facts.versions += " firmware " + firmware;
  }
  return facts;
}

}  // namespace wiretwin::hw::roce
