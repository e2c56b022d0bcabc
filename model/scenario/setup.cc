#include "model/scenario/setup.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "model/network/topology.h"
#include "model/network/wire.h"
#include "model/scenario/settings.h"
#include "model/scenario/timing.h"
#include "model/scenario/unlike_hosts.h"
#include "model/traffic/traffic_file.h"
#include "model/workload/collective.h"
#include "model/workload/llm.h"

namespace wiretwin {
namespace {

constexpr Bytes kLargestMessage = gibibytes(1);
constexpr Count kMostQueues = 1024;
constexpr Count kDeepestQueue = 32768;
constexpr Count kMostGathered = 65536;

/// The messages that fit in a RoCE queue's memory. A collective sends from its data's own.
Count fitting(const Cell& cell, const Software& software) {
  return cell.is_collective() ? kDeepestQueue
                              : std::max<Count>(1, software.roce.queue_memory / cell.payload);
}

Count send_depth(const Cell& cell, const Software& software) {
  return std::min(software.roce.tx_depth, fitting(cell, software));
}

Count receive_depth(const Cell& cell, const Software& software) {
  return std::min(software.roce.rx_depth, fitting(cell, software));
}

void add_transport_defaults(Cell& cell, const Software& software) {
  switch (cell.transport) {
    case Transport::dpdk:
      default_to(cell, "batch", software.dpdk.batch);
      default_to(cell, "tx_depth", software.dpdk.tx_depth);
      default_to(cell, "rx_depth", software.dpdk.rx_depth);
      break;
    case Transport::roce:
      default_to(cell, "tx_depth", send_depth(cell, software));
      default_to(cell, "rx_depth", receive_depth(cell, software));
      default_to(cell, "rnr_timer_ms", software.roce.rnr_timer);
      break;
    case Transport::tcp:
      default_to(cell, "socket_buffer_bytes", software.tcp.buffer);
      break;
    case Transport::udp:
      default_to(cell, "socket_buffer_bytes", software.udp.buffer);
      default_to(cell, "rx_depth", software.udp.rx_depth);
      default_to(
          cell, "batch",
          std::clamp<Count>(software.udp.batch_size / cell.payload, 1, kMostOffloadedDatagrams));
      break;
  }
  default_to(cell, "batch", 1);
}

void check_transport(const Cell& cell, const Software& software) {
  if (std::ranges::find(software.transports, cell.transport) == software.transports.end()) {
    std::vector<std::string_view> offered;
    std::ranges::transform(software.transports, std::back_inserter(offered), name_of);
    throw SettingError("transport", fmt::format("{} has no {}; use {}", cell.software,
                                                name_of(cell.transport), fmt::join(offered, ", ")));
  }
}

void check_payload(const Cell& cell) {
  const auto refuse = [&](const std::string& problem) {
    return SettingError("payload_bytes", fmt::format("{} {}", cell.payload.count(), problem));
  };
  if (cell.is_collective()) {
    return;
  }
  if (cell.transport == Transport::dpdk && cell.payload > largest_dpdk_payload(cell.mtu)) {
    throw refuse(fmt::format(
        "does not fit a DPDK packet at mtu {}; use at most {}, or an mtu of at least {}",
        cell.mtu.count(), largest_dpdk_payload(cell.mtu).count(),
        (cell.mtu + cell.payload - largest_dpdk_payload(cell.mtu)).count()));
  }
  if (cell.transport == Transport::udp && cell.payload > kLargestDatagram) {
    throw refuse(
        fmt::format("does not fit a UDP datagram; use at most {}", kLargestDatagram.count()));
  }
  if (cell.payload > kLargestMessage) {
    throw refuse(fmt::format("is too large a message; use at most {}", kLargestMessage.count()));
  }
}

void check_hardware(const Cell& cell, const Platform& platform) {
  if (cell.rails > platform.pcie.rails) {
    throw SettingError("rails", fmt::format("{} is more than {} has; use at most {}", cell.rails,
                                            cell.platform, platform.pcie.rails));
  }
  constexpr auto kWidths = std::to_array<Count>({1, 2, 4, 8, 12, 16, 32});
  if (std::ranges::find(kWidths, cell.pcie_lanes) == kWidths.end()) {
    throw SettingError("pcie_lanes", fmt::format("{} is not a PCIe width; use one of {}",
                                                 cell.pcie_lanes, fmt::join(kWidths, ", ")));
  }
  const Count queues = flows_of(cell) * std::max(cell.tx_queues, cell.rx_queues);
  if (cell.transport == Transport::dpdk && queues > kMostQueues) {
    throw SettingError("pairs", fmt::format("that makes {} queues at one end; the limit is {}",
                                            queues, kMostQueues));
  }
}

/// RoCE holds a receive, or a read's request, for each message of each buffer, so the defaults must
/// suit each other.
void add_workload_defaults(Cell& cell, const Software& software) {
  const WorkloadProfile& profile = software.workload;
  const bool is_roce = cell.transport == Transport::roce;
  Count batch = pieces(profile.buffer_size, cell.payload);
  if (const Count fixed = is_roce ? profile.roce_batch : profile.dpdk_batch;
      fixed > 0 && !is_socket(cell.transport)) {
    batch = fixed;
  }
  if (!is_roce) {
    default_to(cell, "workload_batch", std::min(batch, kMostGathered));
    default_to(cell, "workload_buffers", profile.buffers);
    return;
  }
  const bool is_read = cell.roce_op == RoceOp::read;
  const std::string_view depth_name = is_read ? "tx_depth" : "rx_depth";
  const Count& depth = is_read ? cell.tx_depth : cell.rx_depth;
  const Count usual = is_read ? send_depth(cell, software) : receive_depth(cell, software);
  const Count deepest = depth > 0 ? depth : kDeepestQueue;
  default_to(cell, "workload_batch", std::clamp<Count>(deepest / 4, 1, batch));
  default_to(cell, depth_name, std::max(usual, std::min(4 * cell.workload_batch, deepest)));
  default_to(cell, "workload_buffers",
             std::clamp<Count>(depth / 2 / cell.workload_batch, 1, profile.roce_buffers));
  if (!cell.overlap) {
    // Refusals hold the sender back during each call, and must not outlast it by much.
    default_to(cell, "rnr_timer_ms", encodable_rnr_timer({}));
  }
  if (cell.workload_batch > depth) {
    throw SettingError("workload_batch",
                       fmt::format("{} messages would hold more of the queue than {}, {}",
                                   cell.workload_batch, depth_name, depth));
  }
}

/// Each flow of a traffic file has defaults of its own, so the row must not state the cell's.
void leave_defaults_to_flows(Cell& cell, const Software& software) {
  const auto stated = cell.known;
  default_to(cell, "transport", software.defaults.transport);
  default_to(cell, "payload_bytes", software.defaults.payload);
  default_to(cell, "batch", 1);
  cell.known = stated;
}

void complete_cell(Cell& cell, const Platform& platform, const Software& software) {
  load_traffic(cell);
  complete_llm_step(cell);
  count_hosts(cell);
  if (cell.is_collective()) {
    place_ranks(cell, platform, software);
  }
  for (const Setting& setting : settings()) {
    if (setting.default_from == DefaultFrom::table && !is_known(setting.read(cell))) {
      setting.write(cell, setting.parse(setting.default_text));
    }
  }
  add_fabric_defaults(cell);
  default_to(cell, "link_gbps", platform.nic.link);
  default_to(cell, "pcie_gen", platform.pcie.gen);
  default_to(cell, "pcie_lanes", platform.pcie.lanes);
  complete_timing(cell);
  if (cell.has_traffic_file()) {
    leave_defaults_to_flows(cell, software);
    check_hardware(cell, platform);
    return;
  }
  default_to(cell, "transport", software.defaults.transport);
  default_to(cell, "payload_bytes", software.defaults.payload);
  check_transport(cell, software);
  check_payload(cell);
  if (cell.is_collective()) {
    add_collective_defaults(cell, platform, software);
  } else if (cell.has_workload()) {
    add_workload_defaults(cell, software);
  }
  add_transport_defaults(cell, software);
  check_hardware(cell, platform);
  check_hosts(cell, platform);
}

class Overrider final : public ValueVisitor {
 public:
  explicit Overrider(const Cell& cell) : cell_(cell) {}

 private:
  Value value_for(Provenance wanted) override {
    const auto found = cell_.overrides.find(wanted.name);
    return found == cell_.overrides.end() ? Value{} : found->second;
  }

  const Cell& cell_;
};

}  // namespace

bool Setup::is_stated(const Setting& setting) const {
  return stated.test(static_cast<std::size_t>(&setting - settings().data()));
}

const Provenance* Setup::described(std::string_view name) const {
  const Provenance* const value = find_named(*platform.provenance, name);
  return value != nullptr ? value : find_named(*software.provenance, name);
}

Cell without_settings(const Cell& cell) {
  return {.topology_file = cell.topology_file,
          .overrides = cell.overrides,
          .traffic_file = cell.traffic_file,
          .descriptions = cell.descriptions};
}

Cell stated_cell(const Setup& setup) {
  Cell cell = without_settings(setup.cell);
  for (const Setting& setting : settings()) {
    if (setup.is_stated(setting)) {
      setting.write(cell, setting.get(setup.cell));
    }
  }
  return cell;
}

Setup on_platform(const Setup& setup, const std::string& platform) {
  const NamedDescriptions& named = descriptions_of(setup.cell);
  const auto own = std::make_shared<std::pair<Platform, Software>>(
      named.platforms.at(platform), named.software.at({setup.cell.software, platform}));
  Overrider overrider(setup.cell);
  visit_values(own->second, overrider);
  Cell cell = setup.cell;
  cell.platform = platform;
  cell.pcie_gen = own->first.pcie.gen;
  cell.pcie_lanes = own->first.pcie.lanes;
  cell.rails = std::min(cell.rails, own->first.pcie.rails);
  return {.cell = std::move(cell),
          .platform = own->first,
          .software = own->second,
          .stated = setup.stated,
          .rep = setup.rep,
          .overridden_descriptions = own};
}

Setup make_setup(Cell cell, const Platform& platform, const Software& software) {
  const auto stated = cell.known;
  if (cell.overrides.empty()) {
    complete_cell(cell, platform, software);
    return {std::move(cell), platform, software, stated};
  }
  const auto own = std::make_shared<std::pair<Platform, Software>>(platform, software);
  Overrider overrider(cell);
  visit_values(own->first, overrider);
  visit_values(own->second, overrider);
  complete_cell(cell, own->first, own->second);
  return {.cell = std::move(cell),
          .platform = own->first,
          .software = own->second,
          .stated = stated,
          .overridden_descriptions = own};
}

}  // namespace wiretwin
