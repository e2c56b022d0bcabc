#include "hw/roce/verbs/discovery.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <net/if.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "hw/host/interface.h"
#include "model/base/error.h"

namespace wiretwin::hw::roce {
namespace {

[[noreturn]] void fail_without_devices() {
  std::error_code error;
  if (!std::filesystem::is_empty("/sys/class/infiniband", error) && !error) {
    throw HostError(
        "the kernel has an RDMA device, but libibverbs cannot reach it. Install "
        "ibverbs-providers and run 'sudo modprobe ib_uverbs'; give Docker '--device "
        "/dev/infiniband'");
  }
  throw HostError(
      "this host has no RDMA device. A DGX Spark's ConnectX-7 appears only once a cable is "
      "plugged in. Without such a NIC, use --set transport=tcp; or tools/vm/run.sh runs a command "
      "on Soft-RoCE");
}

Owned<ibv_context> open(ibv_device& device) {
  ibv_context* const context = ibv_open_device(&device);
  const int error = errno;
  if (context != nullptr) {
    return Owned<ibv_context>(context);
  }
  // libibverbs tries a second path after the first, so its errno does not tell a lack of rights.
  const std::string node = fmt::format("/dev/infiniband/{}", device.dev_name);
  if (error == ENOENT || error == EACCES || error == EPERM) {
    if (!std::filesystem::exists(node)) {
      fail_without_devices();
    }
    throw HostError(
        fmt::format("no permission to open RDMA device {}. It needs read and write access to {}, "
                    "which the udev rules of the package rdma-core give",
                    device.name, node));
  }
  fail_to_create(error, fmt::format("opening RDMA device {}", device.name));
}

bool suits(const ibv_gid_entry& entry, const Port& wanted) {
  const std::string address = ipv4_address(entry.gid);
  return entry.gid_type == IBV_GID_TYPE_ROCE_V2 && !address.empty() &&
         (wanted.address.empty() || wanted.address == address) &&
         (wanted.interface.empty() ||
          if_nametoindex(wanted.interface.c_str()) == entry.ndev_ifindex);
}

std::optional<ibv_gid_entry> find_gid(ibv_context& context, const Port& wanted) {
  ibv_device_attr device{};
  check(ibv_query_device(&context, &device), "querying an RDMA device");
  bool is_up = false;
  for (std::uint32_t port = 1; port <= device.phys_port_cnt; ++port) {
    const ibv_port_attr state = query_port(context, port);
    if (state.state != IBV_PORT_ACTIVE) {
      continue;
    }
    is_up = true;
    for (int index = 0; index < state.gid_tbl_len; ++index) {
      // The table has gaps, where the query fails.
      ibv_gid_entry entry{};
      if (ibv_query_gid_ex(&context, port, static_cast<std::uint32_t>(index), &entry, 0) == 0 &&
          suits(entry, wanted)) {
        return entry;
      }
    }
  }
  if (!is_up && !wanted.rdma_device.empty()) {
    throw std::runtime_error(fmt::format("the link of {} is down", wanted.rdma_device));
  }
  return std::nullopt;
}

[[noreturn]] void fail_without_gid(const Port& wanted, const std::vector<std::string>& tried) {
  throw HostError(fmt::format(
      "no active port of {} has a RoCE v2 GID for {}{}. Bring the device's interface up and give "
      "it an IPv4 address; 'rdma link' shows which interface that is",
      fmt::join(tried, ", "), wanted.address.empty() ? "an IPv4 address" : wanted.address,
      wanted.interface.empty() ? "" : " on " + wanted.interface));
}

}  // namespace

Attachment find_attachment(const Port& wanted) {
  int count = 0;
  const Owned<ibv_device*> list(ibv_get_device_list(&count));
  if (!list || count == 0) {
    fail_without_devices();
  }
  if (!wanted.interface.empty()) {
    Interface::named(wanted.interface).check_running();
  }

  // libibverbs lists them in no fixed order, and both ends must take the same one for the first.
  std::vector<ibv_device*> devices(list.get(), list.get() + count);
  const auto name_of = [](ibv_device* device) { return std::string(ibv_get_device_name(device)); };
  std::ranges::sort(devices, {}, name_of);

  std::vector<std::string> tried;
  std::vector<std::string> others;
  for (ibv_device* const device : devices) {
    if (!wanted.rdma_device.empty() && wanted.rdma_device != name_of(device)) {
      others.push_back(name_of(device));
      continue;
    }
    Owned<ibv_context> context = open(*device);
    if (const auto gid = find_gid(*context, wanted)) {
      return {std::move(context), *gid};
    }
    tried.push_back(name_of(device));
  }
  if (tried.empty()) {
    throw HostError(fmt::format("there is no RDMA device {}; this host has {}", wanted.rdma_device,
                                fmt::join(others, ", ")));
  }
  fail_without_gid(wanted, tried);
}

std::string ipv4_address(const ibv_gid& gid) {
  constexpr std::array<std::uint8_t, 12> kMapped{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
  const std::span bytes(gid.raw);
  return std::ranges::equal(bytes.first<12>(), kMapped)
             ? fmt::format("{}", fmt::join(bytes.last<4>(), "."))
             : "";
}

ibv_port_attr query_port(ibv_context& context, std::uint32_t port) {
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): the query fills it.
  ibv_port_attr state{};
  check(ibv_query_port(&context, static_cast<std::uint8_t>(port), &state), "querying an RDMA port");
  return state;
}

}  // namespace wiretwin::hw::roce
