#include "hw/dpdk/device.h"

#include <fmt/format.h>
#include <rte_eal.h>
#include <rte_errno.h>
#include <rte_flow.h>
#include <rte_version.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <stdexcept>
#include <thread>
#include <utility>

#include "hw/dpdk/steering.h"
#include "hw/host/interface.h"
#include "hw/host/posix.h"
#include "model/base/error.h"
#include "model/network/wire.h"

namespace wiretwin::hw::dpdk {
namespace {

using namespace std::chrono_literals;

/// Training a 200 Gb/s link takes several seconds.
constexpr auto kLongestLinkWait = 20s;

constexpr std::uint64_t kSplitting = RTE_ETH_RX_OFFLOAD_BUFFER_SPLIT | RTE_ETH_RX_OFFLOAD_SCATTER;

std::uint16_t find_port(const Eal& eal, const DevicePlan& plan) {
  std::uint16_t id = 0;
  if (rte_eth_dev_get_port_by_name(plan.name.c_str(), &id) != 0) {
    throw HostError(fmt::format(
        "DPDK could not open {}{}. It needs the driver (a librte-net-* package){}", plan.name,
        eal.last_words(), plan.is_pci() ? " and root; mlx5 also needs ibverbs-providers" : ""));
  }
  return id;
}

std::optional<std::uint16_t> kernel_mtu(const std::string& pci_address) {
  std::error_code none;
  const std::filesystem::directory_iterator interface(pci_folder(pci_address) / "net", none);
  return interface == end(interface) ? std::nullopt
                                     : read_value<std::uint16_t>(interface->path() / "mtu");
}

std::uint64_t udp_hashing(const rte_eth_dev_info& info) {
  return info.flow_type_rss_offloads & RTE_ETH_RSS_NONFRAG_IPV4_UDP;
}

}  // namespace

EthernetDevice::OpenPort::~OpenPort() {
  // Nothing more can be done about a failure here.
  [[maybe_unused]] const int stopped = rte_eth_dev_stop(id);
  if (mtu_to_restore) {
    rte_eth_dev_set_mtu(id, *mtu_to_restore);
  }
  rte_eth_dev_close(id);
}

EthernetDevice::EthernetDevice(const Eal& eal, DevicePlan plan, Engine* engine)
    : eal_(eal), plan_(std::move(plan)), port_(find_port(eal, plan_)) {
  check(rte_eth_dev_info_get(id(), &info_), "describe itself");
  fit_depths();
  if (engine != nullptr) {
    borrow_memory(*engine);
  }
  configure();
  set_up_queues();
  if (plan_.interface) {
    sockets_.emplace(plan_.interface->name());
  }
}

void EthernetDevice::check(int result, std::string_view doing) const {
  if (result < 0) {
    throw std::runtime_error(fmt::format("{} could not {}: {}{}", plan_.name, doing,
                                         rte_strerror(-result), eal_.last_words()));
  }
}

int EthernetDevice::numa_node() const {
  return plan_.is_pci() ? rte_eth_dev_socket_id(id()) : SOCKET_ID_ANY;
}

void EthernetDevice::fit_depths() {
  if (!plan_.has_fixed_rings()) {
    auto tx_depth = static_cast<std::uint16_t>(plan_.tx_depth);
    auto rx_depth = static_cast<std::uint16_t>(plan_.rx_depth);
    check(rte_eth_dev_adjust_nb_rx_tx_desc(id(), &rx_depth, &tx_depth), "fit its depths");
    plan_.tx_depth = tx_depth;
    plan_.rx_depth = rx_depth;
  }
}

void EthernetDevice::borrow_memory(Engine& engine) {
  // A discrete GPU's copies want a whole buffer in one piece, which scattered frames are not.
  const bool is_discrete = engine.host_path() == ComputePath::copy;
  const bool can_split = plan_.is_pci() && (info_.rx_offload_capa & kSplitting) == kSplitting;
  const bool needs_physical_addresses =
      plan_.kind == DeviceKind::pci && rte_eal_iova_mode() != RTE_IOVA_VA;
  if (needs_physical_addresses || (is_discrete && !can_split)) {
    return;
  }
  const Bytes size = Pool::memory_for(plan_.rx_buffers() + plan_.kept, plan_.buffer);
  for (Count queue = 0; queue < plan_.rx_queues; ++queue) {
    Memory memory = whole_pages(size, [&](Bytes wanted) {
      return is_discrete ? engine.device_memory(wanted) : engine.host_memory(wanted);
    });
    if (plan_.is_pci() && !map_for_device(memory, size, info_.device)) {
      return;
    }
    borrowed_.push_back(std::move(memory));
  }
  landing_ = is_discrete ? RxMemory::split : RxMemory::lent;
}

void EthernetDevice::configure() {
  if (std::cmp_greater(plan_.tx_queues, info_.max_tx_queues) ||
      std::cmp_greater(plan_.rx_queues, info_.max_rx_queues)) {
    throw std::runtime_error(fmt::format(
        "{} has {} send and {} receive queues, and the cell needs {} and {}", plan_.name,
        info_.max_tx_queues, info_.max_rx_queues, plan_.tx_queues, plan_.rx_queues));
  }
  const auto mtu = static_cast<std::uint16_t>(plan_.mtu.count());
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): DPDK wants zeros.
  rte_eth_conf settings{};
  settings.rxmode.mtu = plan_.has_fixed_rings() ? 0 : mtu;
  settings.rxmode.offloads = landing_ == RxMemory::split ? kSplitting : 0;
  // Each queue's buffers come from one pool and have one owner, as this requires.
  settings.txmode.offloads = info_.tx_offload_capa & RTE_ETH_TX_OFFLOAD_MBUF_FAST_FREE;
  if (plan_.rx_queues > 1 && udp_hashing(info_) != 0) {
    settings.rxmode.mq_mode = RTE_ETH_MQ_RX_RSS;
    settings.rx_adv_conf.rss_conf.rss_hf = udp_hashing(info_);
  }
  if (plan_.kind == DeviceKind::mlx5) {
    // Takes only what the rules match, and leaves the kernel its other traffic.
    rte_flow_error error{};
    check(rte_flow_isolate(id(), 1, &error), "share its port with the kernel");
    port_.mtu_to_restore = kernel_mtu(plan_.name);
  }
  check(rte_eth_dev_configure(id(), static_cast<std::uint16_t>(plan_.rx_queues),
                              static_cast<std::uint16_t>(plan_.tx_queues), &settings),
        fmt::format("take an MTU of {} and the cell's queues", plan_.mtu.count()));
  if (!plan_.has_fixed_rings()) {
    // Some drivers act only on this call, and others have only the setting above.
    const int result = rte_eth_dev_set_mtu(id(), mtu);
    check(result == -ENOTSUP ? 0 : result, fmt::format("take an MTU of {}", mtu));
  }
}

void EthernetDevice::set_up_receive_queue(std::uint16_t queue) {
  const int node = numa_node();
  const std::string name = fmt::format("rx{}.{}", id(), queue);
  const bool is_own = landing_ == RxMemory::own;
  const Count buffers = plan_.rx_buffers() + (is_own ? 0 : plan_.kept);
  rte_mempool* pool =
      rx_pools_.emplace_back(name, buffers, plan_.buffer, node, is_own ? nullptr : borrowed_[queue])
          .get();
  rte_eth_rxconf settings = info_.default_rxconf;
  std::array<rte_eth_rxseg, 2> segments{};
  if (landing_ == RxMemory::split) {
    segments[0].split = {
        .mp = rx_pools_.emplace_back(name + "h", buffers, kDpdkHeaders, node).get(),
        .length = static_cast<std::uint16_t>(kDpdkHeaders.count())};
    segments[1].split = {.mp = std::exchange(pool, nullptr)};
    settings.offloads = kSplitting;
    settings.rx_seg = segments.data();
    settings.rx_nseg = segments.size();
  }
  check(rte_eth_rx_queue_setup(id(), queue, static_cast<std::uint16_t>(plan_.rx_depth),
                               static_cast<unsigned>(node), &settings, pool),
        fmt::format("make a receive queue of depth {}", plan_.rx_depth));
}

void EthernetDevice::set_up_queues() {
  const auto tx_depth = static_cast<std::uint16_t>(plan_.tx_depth);
  const int node = numa_node();
  for (std::uint16_t queue = 0; queue < static_cast<std::uint16_t>(plan_.rx_queues); ++queue) {
    set_up_receive_queue(queue);
  }
  for (std::uint16_t queue = 0; queue < static_cast<std::uint16_t>(plan_.tx_queues); ++queue) {
    check(rte_eth_tx_queue_setup(id(), queue, tx_depth, static_cast<unsigned>(node), nullptr),
          fmt::format("make a send queue of depth {}", tx_depth));
  }
  for (Count sender = 0; plan_.sends && sender < plan_.senders; ++sender) {
    tx_pools_.emplace_back(fmt::format("tx{}.{}", id(), sender), plan_.tx_buffers(), plan_.buffer,
                           node);
  }
}

void EthernetDevice::start() {
  check(rte_eth_dev_start(id()), plan_.kind == DeviceKind::memif
                                     ? "start (memif's ends must share a network namespace)"
                                     : "start");
  if (plan_.receives && !plan_.has_fixed_rings()) {
    steer();
  }
}

void EthernetDevice::steer() {
  const bool is_isolated = plan_.kind == DeviceKind::mlx5;
  if (plan_.receivers == 1 && !is_isolated) {
    return;
  }
  const auto refusal =
      steer_by_udp_port(id(), plan_.first_port, static_cast<std::uint16_t>(plan_.receivers));
  if (refusal && (is_isolated || udp_hashing(info_) == 0)) {
    throw std::runtime_error(fmt::format("{} cannot steer frames to {} receive queues: {}",
                                         plan_.name, plan_.receivers, *refusal));
  }
  steering_ = refusal ? " RSS" : " rte_flow";
}

rte_eth_link EthernetDevice::link() const {
  rte_eth_link state{};
  check(rte_eth_link_get_nowait(id(), &state), "tell its link's state");
  return state;
}

void EthernetDevice::await_link() {
  const auto deadline = std::chrono::steady_clock::now() + kLongestLinkWait;
  while (link().link_status == RTE_ETH_LINK_DOWN && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(2ms);
  }
  check_link();
  at_start_ = totals();
}

void EthernetDevice::check_link() const {
  if (plan_.interface) {
    plan_.interface->check_running();  // The af_packet driver always says that it is up.
  } else if (link().link_status == RTE_ETH_LINK_DOWN) {
    throw std::runtime_error(
        fmt::format("the link of {} is down{}", plan_.name, eal_.last_words()));
  }
}

UdpEndpoint EthernetDevice::station() const {
  rte_ether_addr mac{};
  check(rte_eth_macaddr_get(id(), &mac), "tell its MAC address");
  return {std::to_array(mac.addr_bytes), plan_.ip, plan_.first_port};
}

std::optional<Count> EthernetDevice::driver_counter(const char* name) const {
  std::uint64_t counter = 0;
  std::uint64_t value = 0;
  if (rte_eth_xstats_get_id_by_name(id(), name, &counter) != 0 ||
      rte_eth_xstats_get_by_id(id(), &counter, &value, 1) != 1) {
    return std::nullopt;
  }
  return static_cast<Count>(value);
}

DeviceCounts EthernetDevice::totals() {
  rte_eth_stats stats{};
  check(rte_eth_stats_get(id(), &stats), "read its counters");
  DeviceCounts totals;
  if (plan_.sends) {
    totals.drops_sender = static_cast<Count>(stats.oerrors);
  }
  if (plan_.receives) {
    // mlx5 gives its `rx_out_of_buffer` as `imissed`.
    totals.drops_ring =
        static_cast<Count>(stats.imissed + stats.rx_nombuf) + (sockets_ ? sockets_->drops() : 0);
    totals.drops_nic =
        static_cast<Count>(stats.ierrors) + driver_counter("rx_phy_discard_packets").value_or(0);
    totals.phy_packets = driver_counter("rx_phy_packets");
  }
  return totals;
}

DeviceCounts EthernetDevice::counts() { return counts_since(at_start_, totals()); }

Facts EthernetDevice::facts() const {
  Facts facts = plan_.interface ? plan_.interface->facts() : Facts{};
  facts.mtu = plan_.mtu;
  facts.versions = fmt::format("{} {}{}", rte_version(), info_.driver_name, steering_);
  // A driver may round a depth again, as mlx5 does to a power of two.
  if (rte_eth_txq_info queue{}; plan_.sends) {
    const bool is_told = rte_eth_tx_queue_info_get(id(), 0, &queue) == 0 && queue.nb_desc > 0;
    facts.tx_depth = is_told ? queue.nb_desc : plan_.tx_depth;
  }
  if (rte_eth_rxq_info queue{}; plan_.receives) {
    const bool is_told = rte_eth_rx_queue_info_get(id(), 0, &queue) == 0 && queue.nb_desc > 0;
    facts.rx_depth = is_told ? queue.nb_desc : plan_.rx_depth;
  }
  // Virtual devices make a speed up.
  if (plan_.is_pci()) {
    const std::uint32_t mbps = link().link_speed;
    if (mbps != RTE_ETH_SPEED_NUM_NONE && mbps != RTE_ETH_SPEED_NUM_UNKNOWN) {
      facts.link = Rate::gbps(mbps / 1e3);
    }
    add_pcie_facts(pci_folder(plan_.name), facts);
  }
  return facts;
}

}  // namespace wiretwin::hw::dpdk
