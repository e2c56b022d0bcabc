#include "hw/dpdk/plan.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <algorithm>
#include <bit>
#include <filesystem>
#include <stdexcept>

#include "hw/host/posix.h"
#include "model/base/error.h"
#include "model/network/wire.h"
#include "model/workload/workload.h"

namespace wiretwin::hw::dpdk {
namespace {

namespace fs = std::filesystem;

constexpr Count kDefaultPort = 20000;
/// A device that hashes needs several flows for each queue to fill them evenly.
constexpr Count kFlowsPerLane = 32;
constexpr Count kLargestBurst = 32768;
constexpr Count kLargestMemifRing = 16384;
constexpr Count kMostMemifQueues = 255;

Count round_up(Count value, Count step) { return ceil_div(value, step) * step; }

Count power_of_two_from(Count value) {
  return static_cast<Count>(std::bit_ceil(static_cast<std::uint64_t>(value)));
}

/// The last part of a link's target; empty if there is no such link.
std::string target_name(const fs::path& link) {
  std::error_code ignored;
  return fs::read_symlink(link, ignored).filename();
}

std::optional<std::string> option_of(const DevicePlan& plan, const std::string& key) {
  const std::string marker = "," + key + "=";
  const std::size_t at = plan.arguments.find(marker);
  if (at == std::string::npos) {
    return std::nullopt;
  }
  const std::string rest = plan.arguments.substr(at + marker.size());
  return rest.substr(0, rest.find(','));
}

/// Adds an option that follows from the cell, and which the endpoints may therefore not contradict.
void require_option(DevicePlan& plan, const std::string& key, Count value) {
  const std::optional<std::string> stated = option_of(plan, key);
  if (!stated) {
    plan.arguments += fmt::format(",{}={}", key, value);
  } else if (*stated != std::to_string(value)) {
    throw std::runtime_error(fmt::format("{} has {}={}, but this cell needs {}; leave it out",
                                         plan.name, key, *stated, value));
  }
}

std::string device_arguments(const Job& job, Count rail) {
  const Port& port = job.ports.at(static_cast<std::size_t>(rail));
  if (!port.pci.empty()) {
    const bool has_domain = std::ranges::count(port.pci.substr(0, port.pci.find(',')), ':') != 1;
    return has_domain ? port.pci : "0000:" + port.pci;
  }
  if (!port.vdev.empty()) {
    return port.vdev;
  }
  if (port.interface.empty()) {
    return fmt::format("net_memif{0},role={1},socket=wiretwin-{2:08x}-{0},socket-abstract=yes",
                       rail, job.is_near ? "client" : "server", job.run_id);
  }
  const fs::path device = fs::path("/sys/class/net") / port.interface / "device";
  return target_name(device / "driver") == "mlx5_core"
             ? target_name(device)
             : fmt::format("net_af_packet{},iface={}", rail, port.interface);
}

DeviceKind pci_kind(const std::string& address) {
  const fs::path device = pci_folder(address);
  if (!fs::exists(device)) {
    throw HostError(fmt::format(
        "there is no PCI device {}. `lspci -D` lists them; a Spark's NIC appears only with a cable",
        address));
  }
  const std::string driver = target_name(device / "driver");
  if (driver == "mlx5_core") {
    return DeviceKind::mlx5;
  }
  if (driver != "vfio-pci" && driver != "uio_pci_generic" && driver != "igb_uio") {
    throw HostError(fmt::format(
        "PCI device {0} has {1} driver, not one for DPDK. Run `dpdk-devbind.py -b vfio-pci {0}`",
        address, driver.empty() ? "no" : "the " + driver));
  }
  return DeviceKind::pci;
}

DeviceKind kind_of(const Port& port, const std::string& name) {
  if (!port.pci.empty() || (port.vdev.empty() && !name.starts_with("net_"))) {
    return pci_kind(name);
  }
  if (name.starts_with("net_memif")) {
    return DeviceKind::memif;
  }
  return name.starts_with("net_af_packet") ? DeviceKind::af_packet : DeviceKind::other_virtual;
}

void plan_memif(DevicePlan& plan) {
  if (plan.tx_depth != plan.rx_depth || plan.rx_depth > kLargestMemifRing) {
    throw std::runtime_error(fmt::format(
        "memif's ends share one ring: tx_depth and rx_depth must be equal, and at most {}",
        kLargestMemifRing));
  }
  if (plan.lanes() > kMostMemifQueues) {
    throw std::runtime_error(fmt::format(
        "joining {} send queues evenly to {} receive queues takes {} rings; memif has {}",
        plan.senders, plan.receivers, plan.lanes(), kMostMemifQueues));
  }
  plan.tx_queues = plan.sends ? plan.lanes() : 1;
  plan.rx_queues = plan.receives ? plan.lanes() : 1;
  plan.tx_depth = plan.rx_depth = power_of_two_from(std::max<Count>(plan.rx_depth, 2));
  plan.buffer = Bytes{round_up(plan.frame.count(), 64)};
  require_option(plan, "bsize", plan.buffer.count());
  require_option(plan, "rsize", std::countr_zero(static_cast<std::uint64_t>(plan.rx_depth)));
}

/// Tries it, because the limit does not bind every user.
void check_lockable(Bytes rings) {
  const auto size = static_cast<std::size_t>(rings.count());
  void* trial = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_LOCKED, -1, 0);
  if (trial == MAP_FAILED) {
    throw HostError(fmt::format(
        "af_packet's rings need {} KiB of locked memory. Raise `ulimit -l`, run as root, or lower "
        "tx_depth and rx_depth",
        pieces(rings, kibibytes(1))));
  }
  munmap(trial, size);
}

void plan_af_packet(DevicePlan& plan) {
  const Interface interface = Interface::named(option_of(plan, "iface").value_or(""));
  if (Descriptor(socket(AF_PACKET, SOCK_RAW, 0)).get() < 0) {
    throw HostError(fmt::format("DPDK needs a packet socket on {}, and so CAP_NET_RAW. Run as root",
                                interface.name()));
  }
  plan.interface = interface;
  plan.mtu = interface.facts().mtu.value_or(plan.mtu);
  if (plan.frame - kDpdkHeaders > largest_dpdk_payload(plan.mtu)) {
    throw std::runtime_error(fmt::format("the MTU of {} is {}: payload_bytes can be at most {}",
                                         interface.name(), plan.mtu.count(),
                                         largest_dpdk_payload(plan.mtu).count()));
  }
  if (plan.sends && plan.receives && plan.tx_depth != plan.rx_depth) {
    throw std::runtime_error(
        "af_packet's rings have one size: in both directions, tx_depth and rx_depth must be equal");
  }

  // The kernel puts a header before each frame, and the driver needs slots to fill their blocks.
  plan.buffer = Bytes{power_of_two_from(std::max<Count>(plan.frame.count() + 128, 2048))};
  const Bytes block = std::max(plan.buffer, Bytes{sysconf(_SC_PAGESIZE)});
  plan.tx_depth = plan.rx_depth =
      round_up(plan.sends ? plan.tx_depth : plan.rx_depth, block / plan.buffer);
  check_lockable(plan.buffer * plan.rx_depth * (plan.tx_queues + plan.rx_queues));
  require_option(plan, "qpairs", plan.rx_queues);
  require_option(plan, "blocksz", block.count());
  require_option(plan, "framesz", plan.buffer.count());
  require_option(plan, "framecnt", plan.rx_depth);
  if (!option_of(plan, "qdisc_bypass")) {
    plan.arguments += ",qdisc_bypass=0";  // So that a token bucket shapes this traffic too.
  }
}

IpAddress ip_address(const Job& job, const Port& port, Count rail) {
  if (!port.address.empty()) {
    return parse_ip_address(port.address);
  }
  // RFC 2544 sets this range aside for benchmarks.
  return {198, 18, 0, static_cast<std::uint8_t>(2 * rail + (job.is_near ? 1 : 2))};
}

}  // namespace

std::vector<TxPath> DevicePlan::routes_of(Count sender, const UdpEndpoint& from,
                                          const UdpEndpoint& to) const {
  const bool is_wired = kind == DeviceKind::memif;
  const Count flows = is_wired || receivers == 1 ? 1 : kFlowsPerLane;
  std::vector<TxPath> routes;
  for (Count flow = 0; flow < flows; ++flow) {
    for (Count lane = sender; lane < lanes(); lane += senders) {
      routes.push_back(
          {is_wired ? lane : sender, make_headers(from.with_port_after(flow * senders + sender),
                                                  to.with_port_after(lane % receivers), frame)});
    }
  }
  return routes;
}

std::vector<Count> DevicePlan::queues_of(Count receiver) const {
  std::vector<Count> queues;
  for (Count queue = receiver; queue < rx_queues; queue += receivers) {
    queues.push_back(queue);
  }
  return queues;
}

// Drivers with fixed rings copy, and so hold no buffers. A thread's cache may overfill by half.
Count DevicePlan::tx_buffers() const {
  return (has_fixed_rings() ? 0 : power_of_two_from(tx_depth)) + tx_burst + 2 * kPoolCache;
}

Count DevicePlan::rx_buffers() const {
  // Whatever the thread that starts the device caches is out of the receiver's reach.
  return (has_fixed_rings() ? 0 : power_of_two_from(rx_depth) + 2 * kPoolCache) + rx_burst +
         2 * kPoolCache;
}

Bytes DevicePlan::memory() const {
  constexpr Bytes kBookkeeping{512};
  // A workload's frames lie in memory of its own, but may each need two descriptions here.
  return (buffer + kBookkeeping) *
             ((sends ? senders * tx_buffers() : 0) + rx_queues * rx_buffers()) +
         kBookkeeping * 2 * rx_queues * kept;
}

DevicePlan plan_device(const Job& job, Count rail) {
  const Cell& cell = job.cell;
  const Port& port = job.ports.at(static_cast<std::size_t>(rail));
  DevicePlan plan;
  plan.arguments = device_arguments(job, rail);
  plan.name = plan.arguments.substr(0, plan.arguments.find(','));
  plan.kind = kind_of(port, plan.name);
  plan.ip = ip_address(job, port, rail);

  plan.sends = job.sends();
  plan.receives = job.receives();
  plan.pipelines = ceil_div(flows_of(cell) - rail, cell.rails);
  plan.senders = plan.pipelines * cell.tx_queues;
  plan.receivers = plan.pipelines * cell.rx_queues;
  const Count first_port = port.port > 0 ? port.port : kDefaultPort;
  if (first_port + plan.receivers > 65536) {
    throw std::runtime_error(fmt::format("{} receive queues need more UDP ports than follow {}",
                                         plan.receivers, first_port));
  }
  plan.first_port = static_cast<std::uint16_t>(first_port);

  // Not every driver starts without a queue of each kind.
  plan.tx_queues = plan.sends ? plan.senders : 1;
  plan.rx_queues = plan.receives ? plan.receivers : 1;
  plan.tx_depth = cell.tx_depth;
  plan.rx_depth = cell.rx_depth;
  plan.tx_burst = cell.batch;
  // Vectorised drivers deliver nothing unless asked for a multiple of 4 or 8.
  plan.rx_burst = std::min(round_up(cell.batch, 8), kLargestBurst);
  plan.kept = plan.receives && cell.has_workload() ? buffers_in_use(cell) * cell.workload_batch : 0;
  plan.mtu = cell.mtu;
  plan.frame = cell.payload + kDpdkHeaders;
  // Room for the largest frame with two VLAN tags, in the whole KiB that some NICs count in.
  plan.buffer = Bytes{round_up(cell.mtu.count() + 26, 1024)};

  if (!plan.is_pci()) {
    // Most virtual devices' queues come in pairs, each a socket or a file.
    plan.tx_queues = plan.rx_queues = std::max(plan.tx_queues, plan.rx_queues);
  }
  if (plan.kind == DeviceKind::memif) {
    plan_memif(plan);
  } else if (plan.kind == DeviceKind::af_packet) {
    plan_af_packet(plan);
  }
  return plan;
}

}  // namespace wiretwin::hw::dpdk
