#include "tests/hw/host/tree.h"

#include <fmt/format.h>

#include <fstream>

#include "tests/support/checks.h"

namespace wiretwin::testing {

namespace fs = std::filesystem;

Tree::Tree() : root_(fs::path(scratch_file("tree/made", "")).parent_path()) {
  fs::remove_all(root_);
}

void Tree::write(const std::string& path, const std::string& text) const {
  fs::create_directories((root_ / path).parent_path());
  std::ofstream(root_ / path) << text << '\n';
}

void Tree::remove(const std::string& path) const { fs::remove_all(root_ / path); }

void Tree::link(const std::string& path, const fs::path& target) const {
  fs::create_directories((root_ / path).parent_path());
  fs::create_symlink(target, root_ / path);
}

void Tree::add_cores(const std::vector<int>& megahertz, int per_cluster, int threads) const {
  const int cores = static_cast<int>(megahertz.size());
  const auto mask = [&](int first, int count) {
    const unsigned bits = ((1U << count) - 1) << first;
    return fmt::format("{:08x}", threads == 1 ? bits : bits | (bits << cores));
  };
  write("sys/devices/system/cpu/online", fmt::format("0-{}", cores * threads - 1));
  for (int id = 0; id < cores * threads; ++id) {
    const int core = id % cores;
    const std::string folder = fmt::format("sys/devices/system/cpu/cpu{}/", id);
    write(folder + "topology/core_id", std::to_string(core));
    write(folder + "topology/core_cpus", mask(core, 1));
    write(folder + "topology/physical_package_id", "0");
    write(folder + "topology/package_cpus", mask(0, cores));
    write(folder + "cache/index3/level", "3");
    write(folder + "cache/index3/type", "Unified");
    write(folder + "cache/index3/size", "8192K");
    write(folder + "cache/index3/shared_cpu_map", mask(core - core % per_cluster, per_cluster));
    write(folder + "cpufreq/cpuinfo_max_freq",
          std::to_string(1000 * megahertz[static_cast<std::size_t>(core)]));
    write(folder + "cpufreq/scaling_governor", "performance");
  }
}

void Tree::add_device(const Device& device) const {
  fs::path folder = "sys/devices/pci";
  for (const fs::path& address : fs::path(device.path)) {
    folder /= address;
    if (!fs::exists(root_ / folder)) {
      write(folder / "class", "0x060400");
      link("sys/bus/pci/devices" / address, root_ / folder);
      set_link(address, "current", device.gigatransfers, device.lanes);
      set_link(address, "max", device.gigatransfers, device.lanes);
    }
  }
  write(folder / "class", device.kind);
  write(folder / "vendor", device.vendor);
  write(folder / "device", "0x1021");
  link(folder / "driver", "../drivers/" + device.driver);
}

void Tree::set_link(const std::string& address, const std::string& which, double gigatransfers,
                    int lanes) const {
  const std::string start = fmt::format("sys/bus/pci/devices/{}/{}_link_", address, which);
  write(start + "speed", fmt::format("{:.1f} GT/s PCIe", gigatransfers));
  write(start + "width", std::to_string(lanes));
}

void Tree::add_port(const std::string& address, const std::string& name, int megabits) const {
  const std::string folder = fmt::format("sys/bus/pci/devices/{}/net/{}", address, name);
  write(folder + "/flags", "0x1003");
  write(folder + "/carrier", megabits > 0 ? "1" : "0");
  write(folder + "/carrier_up_count", megabits > 0 ? "1" : "0");
  write(folder + "/speed", std::to_string(megabits > 0 ? megabits : -1));
  write(folder + "/mtu", "9000");
  link("sys/class/net/" + name, root_ / folder);
}

Tree Tree::spark() {
  Tree tree;
  tree.write("sys/class/dmi/id/product_name", "NVIDIA_DGX_Spark");
  std::vector<int> clocks(20);
  for (std::size_t id = 0; id < clocks.size(); ++id) {
    clocks[id] = id % 10 < 5 ? 2808 : 3900;
  }
  tree.add_cores(clocks, 10);
  for (const int domain : {0, 2}) {
    for (const int port : {0, 1}) {
      const std::string address = fmt::format("000{}:01:00.{}", domain, port);
      tree.add_device({fmt::format("000{}:00:00.0/{}", domain, address)});
      tree.add_port(address, fmt::format("en{0}p1s0f{1}np{1}", domain == 0 ? "" : "P2", port),
                    port == 0 ? 200'000 : 0);
    }
  }
  tree.add_device({"0007:00:00.0/0007:01:00.0", "0x020000", "0x10ec", "r8127", 16, 1});
  tree.add_port("0007:01:00.0", "enP7s7", 10'000);
  tree.add_device({"000f:00:00.0/000f:01:00.0", "0x030000", "0x10de", "nvidia", 32, 16});
  tree.set_link("000f:01:00.0", "current", 2.5, 1);
  return tree;
}

Tree Tree::server() {
  Tree tree;
  tree.write("sys/class/dmi/id/product_name", "Rack server");
  tree.add_cores(std::vector(8, 2925), 4, 2);
  tree.add_device({.path = "0000:00:01.0/0000:41:00.0", .gigatransfers = 16, .lanes = 16});
  tree.add_port("0000:41:00.0", "ens1", 100'000);
  tree.add_device({"0000:00:02.0/0000:02:00.0", "0x020000", "0x8086", "igb", 5, 1});
  tree.add_port("0000:02:00.0", "eno1", 1000);
  return tree;
}

}  // namespace wiretwin::testing
