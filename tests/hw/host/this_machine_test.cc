#include "hw/host/this_machine.h"

#include "hw/host/machine.h"
#include "hw/host/sysfs.h"
#include "tests/hw/host/tree.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin::hw {
namespace {

using namespace testing;

Platform described(const Tree& tree, const std::string& name = "this-machine") {
  Cells cells;
  add_this_machine(cells.catalog(), tree.root());
  return cells.setup("platform=" + name).platform;
}

TEST_CASE("a Spark and an IGX are known by their firmware's names") {
  const auto platform = [](const std::string& file, const std::string& name) {
    const Tree tree;
    tree.write("sys/" + file, name);
    return read_machine(tree.root() / "sys").platform;
  };
  CHECK(platform("class/dmi/id/product_name", "NVIDIA_DGX_Spark") == "dgx-spark");
  CHECK(platform("class/dmi/id/product_family", "DGX Spark") == "dgx-spark");
  CHECK(platform("class/dmi/id/product_name", "A desktop with GB10") == "dgx-spark");
  CHECK(platform("firmware/devicetree/base/model", "NVIDIA IGX Orin Development Kit") ==
        "igx-orin");
  CHECK(platform("class/dmi/id/product_name", "NVIDIA IGX Thor") == "igx-thor");
  CHECK(platform("firmware/devicetree/base/model", "NVIDIA Jetson AGX Orin") == "generic");
  CHECK(platform("class/dmi/id/product_name", "DGX H100") == "generic");
}

TEST_CASE("an x86 server is known by its ConnectX's PCI id") {
  const Tree tree = Tree::server();
  const auto with_id = [&](const std::string& id) {
    tree.write("sys/bus/pci/devices/0000:41:00.0/device", id);
    return recognise_platform(tree.root(), read_nics(tree.root()));
  };
  CHECK(with_id("0x1017") == "generic");
  CHECK(described(tree).nic.packet_time == std::chrono::nanoseconds(5));

  tree.write("sys/devices/system/cpu/modalias", "cpu:type:x86,ven0002fam0019mod0011:feature:,0000");
  CHECK(with_id("0x1019") == "x86-cx5");
  CHECK(with_id("0x1021") == "x86-cx7");
  CHECK(with_id("0x1015") == "generic");
  CHECK(with_id("0x101d") == "x86-cx6");
  tree.write("sys/bus/pci/devices/0000:41:00.0/class", "0x020700");
  const Platform platform = described(tree);
  CHECK(platform.gpu.sms == 108);
  CHECK(platform.cpu.fast_cores == 4);
  CHECK(platform.nic.layer == LinkLayer::infiniband);
}

TEST_CASE("a known machine keeps its platform's fitted values") {
  const Platform platform = described(Tree::spark());
  CHECK(platform.gpu.integrated);
  CHECK(platform.cpu.slow_speed == Cells().setup("platform=dgx-spark").platform.cpu.slow_speed);
}

TEST_CASE("a Spark without its name is described in the Spark's shape") {
  const Tree tree = Tree::spark();
  tree.remove("sys/class/dmi");
  const Platform platform = described(tree);
  CHECK_FALSE(platform.gpu.integrated);
  CHECK(platform.cpu.clusters == 2);
  CHECK(platform.cpu.fast_cores == 5);
  CHECK(platform.cpu.slow_cores == 5);
  CHECK(platform.cpu.fast_speed == 1);
  CHECK(platform.cpu.slow_speed == within(1, 2808.0 / 3900));
  CHECK(platform.pcie.rails == 2);
  CHECK(platform.pcie.gen == 5);
  CHECK(platform.pcie.lanes == 4);
  CHECK(platform.nic.link.in_gbps() == 200);
}

TEST_CASE("a server is described by its physical cores and its fast NIC") {
  const Tree tree = Tree::server();
  std::string config(256, '\0');
  config[0x34] = 0x40;
  config.replace(0x40, 2, "\x01\x60");  // Power management, and then PCI Express.
  config[0x60] = 0x10;
  config.replace(0x68, 2, {0x5f, 0x39});
  tree.write("sys/bus/pci/devices/0000:41:00.0/config", config);
  for (const std::string irq : {"70", "71", "72"}) {
    tree.write("sys/bus/pci/devices/0000:41:00.0/msi_irqs/" + irq, "msix");
    tree.write("proc/irq/" + irq + "/effective_affinity_list", irq == "70" ? "0" : "3");
  }
  const Platform platform = described(tree);
  CHECK(platform.cpu.clusters == 2);
  CHECK(platform.cpu.fast_cores == 4);
  CHECK(platform.cpu.slow_cores == 0);
  CHECK(platform.cpu.fast_speed == 0.75);
  CHECK(platform.pcie.rails == 1);
  CHECK(platform.pcie.gen == 4);
  CHECK(platform.pcie.lanes == 16);
  CHECK(platform.pcie.max_payload.count() == 512);
  CHECK(platform.pcie.max_read_request.count() == 1024);
  CHECK(platform.nic.link.in_gbps() == 100);
  CHECK(platform.nic.interrupt_cores == 2);

  const Platform loopback = described(tree, "this-machine-loopback");
  CHECK(loopback.cpu.fast_cores == 4);
  CHECK(loopback.nic.link.in_gbps() == 400);
}

TEST_CASE("the narrowest link on the way to the CPU is the one that counts") {
  const Tree tree;
  tree.add_cores({2000, 2000}, 2);
  tree.add_device({.path = "0000:00:01.0/0000:01:00.0/0000:02:00.0/0000:03:00.0", .lanes = 16});
  tree.set_link("0000:01:00.0", "current", 16, 8);
  const Platform platform = described(tree);
  CHECK(platform.pcie.gen == 4);
  CHECK(platform.pcie.lanes == 8);
}

TEST_CASE("a virtual NIC's speed limits nothing") {
  const Tree tree;
  tree.add_cores({0, 0}, 2);
  tree.write("proc/cpuinfo", "processor\t: 0\ncpu MHz\t\t: 1950.000");
  tree.add_device({"0000:00:03.0", "0x020000", "0x1af4", "virtio-pci", 0, 0});
  tree.add_port("0000:00:03.0", "eth0", 1000);
  const Platform platform = described(tree);
  CHECK(platform.cpu.fast_cores == 2);
  CHECK(platform.cpu.fast_speed == 0.5);
  CHECK(platform.nic.link.in_gbps() == 400);
}

TEST_CASE("the machine is read once, and only if a cell or a base names it") {
  Cells cells;
  int reads = 0;
  cells.catalog().add_lazy_platform("here", [&] {
    ++reads;
    return "base: generic\nnic: {link: 25}";
  });
  cells.setup("platform=generic");
  CHECK_HOLDS(refusal([&] { cells.setup("platform=hare"); }), "here");
  CHECK(reads == 0);
  CHECK(cells.setup("platform=" + scratch_file("mine.yaml", "base: here")).cell.link.in_gbps() ==
        25);
  CHECK(cells.setup("platform=here").cell.link.in_gbps() == 25);
  CHECK(reads == 1);
}

TEST_CASE("core lists read and write as the kernel's do") {
  CHECK(parse_core_list("0-2,5,7-8") == std::set{0, 1, 2, 5, 7, 8});
  CHECK(parse_core_list("").empty());
  CHECK(core_list({0, 1, 2, 5, 7, 8}) == "0-2,5,7-8");
}

}  // namespace
}  // namespace wiretwin::hw
