#include "hw/doctor/doctor.h"

#include <fmt/format.h>
#include <linux/dcbnl.h>
#include <linux/rtnetlink.h>
#include <sys/socket.h>

#include <algorithm>

#include "sim/simulator.h"
#include "tests/hw/host/tree.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin::hw {
namespace {

using namespace testing;

constexpr const char* kPort = "enp1s0f0np0";
constexpr const char* kOtherRail = "enP2p1s0f0np0";
constexpr const char* kRdmaPort = "sys/class/infiniband/rocep1s0f0/ports/1/";
constexpr const char* kServerNic = "0000:41:00.0";

/// Spares the simulator in the tests that look at no cost.
class NoModel final : public Backend {
 public:
  Row run(const Setup& setup) const override { return {.cell = setup.cell}; }
};

struct Report {
  /// The gravest finding of that check, and of that subject if one is given.
  Finding of(const std::string& check, const std::string& subject = "") const {
    Finding gravest;
    for (const Finding& finding : findings) {
      if (finding.check == check && (subject.empty() || finding.subject == subject) &&
          (gravest.check.empty() || finding.level > gravest.level)) {
        gravest = finding;
      }
    }
    REQUIRE_MESSAGE(!gravest.check.empty(), "no ", check, " in:\n", table());
    return gravest;
  }

  double cost(const std::string& check, const std::string& subject = "") const {
    const std::optional<Cost> found = of(check, subject).cost;
    return known(found ? Figure(found->gain.in_gbps()) : std::nullopt);
  }

  /// The checks that warn. Each warning must have a fix.
  std::string warnings() const {
    std::string checks;
    for (const Finding& finding : findings) {
      if (finding.level >= Severity::warning) {
        CHECK_FALSE(finding.fix.empty());
      }
      if (finding.level == Severity::warning) {
        checks += (checks.empty() ? "" : " ") + finding.check;
      }
    }
    return checks;
  }

  std::string table() const { return format_findings(findings, Format::table); }

  std::vector<Finding> findings;
};

Report examined(const HostState& host, const Backend& model = NoModel()) {
  Cells cells;
  return {examine(host, cells.catalog(), model, {[](Transport) {}, [] {}})};
}

Report examined(const Tree& tree) { return examined(read_host_state(tree.root())); }

Report priced(const Tree& tree) {
  return examined(read_host_state(tree.root()), sim::Simulator(sim::Fidelity::fast));
}

std::string route(const std::string& interface, const std::string& network) {
  return fmt::format("{}\t{}\t00000000\t0001\t0\t0\t0\t00FFFFFF\t0\t0\t0\n", interface, network);
}

void set_gid(const Tree& tree, int index, const std::string& type, const std::string& start) {
  tree.write(fmt::format("{}gids/{}", kRdmaPort, index),
             start + ":0000:0000:0000:0000:ffff:c612:0001");
  tree.write(fmt::format("{}gid_attrs/types/{}", kRdmaPort, index), type);
}

Tree tuned(Tree tree) {
  tree.write("sys/kernel/mm/hugepages/hugepages-2048kB/free_hugepages", "2048");
  tree.write("proc/self/limits", "Max locked memory         unlimited   unlimited   bytes");
  tree.write("proc/sys/net/core/rmem_max", "67108864");
  tree.write("proc/sys/net/ipv4/tcp_rmem", "4096\t131072\t6291456");
  tree.write("proc/sys/net/ipv4/tcp_wmem", "4096\t16384\t4194304");
  return tree;
}

Tree tuned_spark() {
  Tree tree = tuned(Tree::spark());
  tree.write("sys/devices/system/cpu/isolated", "15-19");
  tree.write("proc/net/route", route(kPort, "000012C6") + route(kOtherRail, "000112C6"));
  tree.write(std::string(kRdmaPort) + "state", "4: ACTIVE");
  tree.write(std::string(kRdmaPort) + "link_layer", "Ethernet");
  set_gid(tree, 1, "RoCE v2", "fe80");
  set_gid(tree, 4, "IB/RoCE v1", "0000");
  set_gid(tree, 5, "RoCE v2", "0000");
  set_gid(tree, 11, "RoCE v2", "0000");
  tree.write("dev/infiniband/uverbs0", "");
  tree.write("proc/driver/nvidia/version",
             "NVRM version: NVIDIA UNIX Open Kernel Module for aarch64  580.95.05  Release Build");
  tree.write("dev/kmsg",
             "6,900,2100000,-;mlx5_core 0000:01:00.0: firmware version: 28.45.4028\n"
             "4,901,2300000,-;mlx5_core 0000:01:00.0: Detected insufficient power on the PCIe slot "
             "(27W).");
  return tree;
}

void set_port(const Tree& tree, const std::string& name, const std::string& file,
              const std::string& text) {
  tree.write(fmt::format("sys/class/net/{}/{}", name, file), text);
}

TEST_CASE("a tuned Spark runs every backend, and its false alarms are called harmless") {
  const Report report = examined(tuned_spark());
  CHECK(report.warnings().empty());
  CHECK(report.of("backend").level == Severity::ok);
  CHECK(report.of("pcie", "ConnectX-7").level == Severity::harmless);
  CHECK_HOLDS(report.of("pcie", "ConnectX-7").text, "27W");
  CHECK(report.of("gpu").level == Severity::harmless);
  CHECK_HOLDS(report.of("gpu").text, "Gen1 x1");
  CHECK_HOLDS(report.of("gpu", "000f:01:00.0").text, "580.95.05");
  CHECK_HOLDS(report.of("gid").text, "-x 5");
  CHECK(report.of("cable").level == Severity::ok);
  CHECK(report.of("isolation").level == Severity::ok);
  CHECK_HOLDS(report.of("clusters").fix, "15-19");
}

TEST_CASE("each fault of a Spark draws its own warning and no other") {
  const Tree tree = tuned_spark();
  const auto expect = [&](const std::string& checks, const std::string& words) {
    const Report report = examined(tree);
    CHECK(report.warnings() == checks);
    const Finding finding = report.of(checks.substr(0, checks.find(' ')));
    CHECK_HOLDS(finding.text + finding.fix, words);
  };
  SUBCASE("the cable went in late") {
    tree.write("dev/kmsg", "6,9,3600000000,-;mlx5_core 0000:01:00.0: firmware version: 28.45.4028");
    expect("cable", "reboot both ends with the cable in");
  }
  SUBCASE("there is no cable") {
    for (const char* address : {"0000:01:00.0", "0000:01:00.1", "0002:01:00.0", "0002:01:00.1"}) {
      tree.remove(std::string("sys/bus/pci/devices/") + address);
    }
    expect("cable", "no cable");
  }
  SUBCASE("a rail has no address") {
    tree.write("proc/net/route", route(kPort, "000012C6"));
    expect("rails", kOtherRail);
  }
  SUBCASE("the rails share a subnet") {
    tree.write("proc/net/route", route(kPort, "000012C6") + route(kOtherRail, "000012C6"));
    expect("rails", "a subnet of its own");
  }
  SUBCASE("a rail is off the bus") {
    tree.remove("sys/bus/pci/devices/0002:01:00.0");
    tree.remove("sys/bus/pci/devices/0002:01:00.1");
    expect("rails", "Only one of its two");
  }
  SUBCASE("few hugepages") {
    tree.write("sys/kernel/mm/hugepages/hugepages-2048kB/free_hugepages", "8");
    expect("hugepages", "16 MiB are free");
    tree.write("sys/kernel/mm/hugepages/hugepages-1048576kB/free_hugepages", "1");
    CHECK(examined(tree).warnings().empty());
  }
  SUBCASE("little memory may be locked") {
    tree.write("proc/self/limits", "Max locked memory         8388608   8388608   bytes");
    expect("memlock", "8192 KiB");
    tree.write("proc/self/status", "CapEff:\t0000000000004000");
    CHECK(examined(tree).warnings().empty());
  }
  SUBCASE("another governor") {
    tree.write("sys/devices/system/cpu/cpu16/cpufreq/scaling_governor", "schedutil");
    expect("governor", "-g performance");
  }
  SUBCASE("slow cores are isolated") {
    tree.write("sys/devices/system/cpu/isolated", "10-12");
    expect("isolation", "isolcpus=15-19");
  }
  SUBCASE("no GID for IPv4") {
    tree.remove(std::string(kRdmaPort) + "gids/5");
    tree.remove(std::string(kRdmaPort) + "gids/11");
    expect("gid", "IPv4 address");
    CHECK(examined(tree).of("backend", "roce").level == Severity::missing);
  }
  SUBCASE("the GPU has another driver") {
    tree.remove("sys/bus/pci/devices/000f:01:00.0/driver");
    tree.remove("proc/driver");
    expect("gpu", "Install NVIDIA's driver");
    CHECK(examined(tree).of("backend", "gpu").level == Severity::missing);
  }
}

TEST_CASE("the model prices a Spark's faults") {
  const auto writes = [](const std::string& settings) {
    return Cells().gbps("transport=roce roce_op=write payload_bytes=64KiB hosts=2 " + settings);
  };
  const Tree tree = tuned_spark();
  SUBCASE("one rail of two, threads astray and a small socket buffer") {
    tree.write("proc/sys/net/core/rmem_max", "2304");
    const Report report = priced(tree);
    CHECK(report.cost("rails", "port 0") ==
          within(2, writes("pairs=2 rails=2") - writes("pairs=2")));
    CHECK(report.cost("clusters") > 3);
    CHECK(report.warnings() == "sockets");
    CHECK_HOLDS(report.of("sockets").text, "4608 B");
    CHECK(report.cost("sockets") > 0.5);
  }
  SUBCASE("half the lanes and a held clock") {
    tree.set_link("0000:01:00.0", "current", 32, 2);
    tree.write("sys/devices/system/cpu/cpu16/cpufreq/scaling_max_freq", "1300000");
    const Report report = priced(tree);
    CHECK(report.warnings() == "pcie clock");
    CHECK_HOLDS(report.of("pcie").text, "bytes, not packets");
    CHECK(report.cost("pcie") == within(2, writes("") - writes("pcie_lanes=2")));
    CHECK(report.cost("clock") > 5);
  }
  SUBCASE("a 100G cable") {
    set_port(tree, kPort, "speed", "100000");
    const Report report = priced(tree);
    CHECK(report.warnings() == "link");
    CHECK(report.cost("link") == within(3, 98));
  }
}

TEST_CASE("a server's narrow link is traced to the card, the slot or a bridge") {
  const Tree tree = tuned(Tree::server());
  CHECK(examined(tree).warnings().empty());
  tree.set_link("0000:00:01.0", "current", 8, 4);
  CHECK_HOLDS(examined(tree).of("pcie").fix, "A bridge above");
  tree.set_link(kServerNic, "current", 8, 4);
  CHECK_HOLDS(examined(tree).of("pcie").fix, "Reseat");
  tree.set_link("0000:00:01.0", "max", 8, 4);
  CHECK_HOLDS(examined(tree).of("pcie").fix, "move the card to a Gen4 x16 slot");
  tree.set_link(kServerNic, "max", 8, 4);
  CHECK_HOLDS(examined(tree).of("pcie").text, "less than the cable's 100 Gb/s");
}

TEST_CASE("a narrow link that still carries the cable is only noted, and a small MTU has a cost") {
  const Tree tree = tuned(Tree::server());
  tree.set_link(kServerNic, "current", 16, 8);
  set_port(tree, "ens1", "speed", "25000");
  set_port(tree, "ens1", "mtu", "1500");
  const Report report = priced(tree);
  CHECK(report.of("pcie").level == Severity::note);
  CHECK(report.warnings() == "mtu");
  CHECK_HOLDS(report.of("mtu").text, "1024 B");
  CHECK(report.cost("mtu") > 25 * (4096.0 / 4178 - 1024.0 / 1106) * 0.9);
}

TEST_CASE("what is harmless on a Spark is a fault on a server") {
  const Tree tree = tuned(Tree::server());
  tree.write("dev/kmsg",
             "4,901,2300000,-;mlx5_core: Detected insufficient power on the PCIe slot (27W).");
  tree.add_device({"0000:00:03.0/0000:81:00.0", "0x030200", "0x10de", "nvidia", 16, 16});
  tree.set_link("0000:81:00.0", "current", 2.5, 1);
  CHECK(examined(tree).warnings() == "pcie gpu");
}

TEST_CASE("the driver tells of pause frames, discards and a faster link") {
  HostState host = read_host_state(tuned(Tree::server()).root());
  CHECK_HOLDS(examined(host).of("pause").text, "could not be read");
  host.port_settings["ens1"] = {Pause{true, true}, Rate::gbps(100), 0};
  CHECK(examined(host).of("pause").level == Severity::ok);
  host.port_settings["ens1"] = {Pause{.obeys = true}, Rate::gbps(200), 322'000};
  const Report report = examined(host);
  CHECK(report.warnings() == "link pause");
  CHECK_HOLDS(report.of("pause").text, "rx on, tx off");
  CHECK_HOLDS(report.of("pause").text, "322000");
  CHECK_HOLDS(report.of("link").text, "can do 200");
}

TEST_CASE("counters tell of stalls and of datagrams that died in a socket") {
  const Tree tree = tuned_spark();
  tree.write(std::string(kRdmaPort) + "hw_counters/out_of_buffer", "77");
  tree.write("proc/net/snmp",
             "Udp: InDatagrams RcvbufErrors\nUdp: 9 4321\nUdpLite: InDatagrams "
             "RcvbufErrors\nUdpLite: 0 0");
  const Report report = examined(tree);
  CHECK_HOLDS(report.of("rnr").text, "77 packets");
  CHECK_HOLDS(report.of("sockets", "drops").text, "4321 datagrams");
}

/// A Spark whose two rails each have an RDMA port.
Tree spark_with_two_roce_ports() {
  Tree tree = tuned_spark();
  const std::string second = "sys/class/infiniband/roceP2p1s0f0/";
  std::filesystem::copy(tree.root() / "sys/class/infiniband/rocep1s0f0", tree.root() / second,
                        std::filesystem::copy_options::recursive);
  tree.write(std::string(kRdmaPort) + "gid_attrs/ndevs/0", kPort);
  tree.write(second + "ports/1/gid_attrs/ndevs/0", "vlan7");
  tree.write(second + "device/net/" + kOtherRail + "/dev_port", "0");
  return tree;
}

TEST_CASE("a Spark whose read requests are smaller than the platform's is told so") {
  const Tree tree = Tree::spark();
  HostState host = read_host_state(tree.root());
  for (const Count size : {512, 4096}) {
    host.nics.front().max_read_request = Bytes{size};
    CHECK((examined(host).table().find("pcie.max_read_request=") != std::string::npos) ==
          (size < 4096));
  }
}

TEST_CASE("a port that lost its PFC in a reboot is named, with each port's MTU") {
  const Tree tree = spark_with_two_roce_ports();
  HostState host = read_host_state(tree.root());
  CHECK(examined(host).of("pfc", "rocep1s0f0").level == Severity::note);
  CHECK_HOLDS(examined(host).of("pfc").text, "PFC could not be read");

  host.port_settings[kPort] = {.pause = Pause{}, .pfc = Pfc{}};
  host.port_settings[kOtherRail] = {.pause = Pause{}, .pfc = Pfc{0b1000, 5, 7}};
  CHECK_HOLDS(examined(host).of("pfc", "roceP2p1s0f0").fix, "traffic_class: 106");
  host.traffic_class = 106;
  const Report report = examined(host);
  CHECK(report.warnings() == "pfc");
  CHECK_HOLDS(report.of("pfc", "rocep1s0f0").text, "PFC is off; global pause is rx off, tx off");
  CHECK_HOLDS(report.of("pfc", "rocep1s0f0").fix, "dcb pfc set dev enp1s0f0np0 prio-pfc 3:on");
  CHECK_HOLDS(report.of("pfc", "roceP2p1s0f0").text, "priority 3, with 5 pauses sent and 7");
  CHECK(report.of("pause", kOtherRail).level == Severity::ok);
  CHECK_HOLDS(report.of("roce-mtu", "rocep1s0f0").text, "9000, so RoCE's is 4096 B");

  host.port_settings[kPort].pause = Pause{.obeys = true};
  CHECK(examined(host).warnings() == "pfc");
  host.port_settings[kPort].pause = Pause{true, true};
  CHECK(examined(host).warnings().empty());

  set_port(tree, kOtherRail, "mtu", "4200");
  CHECK(examined(tree).warnings() == "roce-mtu");
  CHECK_HOLDS(examined(tree).of("roce-mtu").fix, "ip link set enP2p1s0f0np0 mtu 9000");
}

TEST_CASE("RDMA counters are told since the boot, and by how much they moved in a watch") {
  const Tree tree = tuned_spark();
  const auto set = [&](const std::string& counter, int value) {
    tree.write(kRdmaPort + counter, std::to_string(value));
  };
  CHECK(examined(tree).of("counters").level == Severity::note);
  set("hw_counters/packet_seq_err", 0);
  set("hw_counters/rx_write_requests", 900);
  CHECK(examined(tree).of("counters").level == Severity::ok);

  set("hw_counters/packet_seq_err", 322'000);
  set("hw_counters/np_cnp_sent", 50);
  set("counters/link_downed", 2);
  HostState host = read_host_state(tree.root());
  CHECK(examined(host).warnings().empty());
  CHECK_HOLDS(examined(host).of("counters").text, "packet_seq_err is 322000 since the boot");

  set("hw_counters/packet_seq_err", 322'040);
  set("hw_counters/np_cnp_sent", 3);  // It was reset meanwhile.
  read_counters_again(host, from_seconds(5));
  const Report report = examined(host);
  CHECK(report.warnings() == "counters");
  CHECK_HOLDS(report.of("counters").text, "packet_seq_err rose by 40 in 5 s, to 322040. The peer");
  CHECK_HOLDS(report.table(), "np_cnp_sent rose by 3 in 5 s");
  CHECK_HOLDS(report.table(), "link_downed is 2 since the boot, and did not move in 5 s");
}

template <class T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

TEST_CASE("PFC is read from the kernel's answer, and a refusal is not taken for off") {
  const auto attribute = [](unsigned short type, const std::string& body) {
    return bytes_of(rtattr{static_cast<unsigned short>(RTA_LENGTH(body.size())), type}) + body +
           std::string(RTA_ALIGN(body.size()) - body.size(), '\0');
  };
  static constexpr ieee_pfc kState{.pfc_en = 0b1001, .requests = {1, 0, 0, 2}, .indications = {9}};
  const std::string body =
      bytes_of(dcbmsg{AF_UNSPEC, DCB_CMD_IEEE_GET}) + attribute(DCB_ATTR_IFNAME, "ens1x") +
      attribute(DCB_ATTR_IEEE, attribute(DCB_ATTR_IEEE_ETS, std::string(sizeof(ieee_ets), 'x')) +
                                   attribute(DCB_ATTR_IEEE_PFC, bytes_of(kState)));
  const Pfc pfc = pfc_in(body).value_or(Pfc{});
  CHECK(pfc.priorities == 0b1001);
  CHECK(pfc.pauses_sent == 3);
  CHECK(pfc.pauses_received == 9);
  CHECK_FALSE(pfc_in(body.substr(0, body.size() - 8)).has_value());
  CHECK_FALSE(read_pfc("lo").has_value());
}

TEST_CASE("a machine that shows only its cores is examined, and nothing unread passes") {
  const Tree tree;
  tree.add_cores({2000}, 1);
  const Report report = priced(tree);
  CHECK(report.of("backend", "roce").level == Severity::missing);
  for (const char* check : {"platform", "pcie", "hugepages", "memlock", "isolation", "sockets"}) {
    CHECK(report.of(check).level == Severity::note);
  }
}

TEST_CASE("a machine's text stays text in a command, a terminal and a spreadsheet") {
  const Tree tree = tuned(Tree::server());
  tree.add_port(kServerNic, "=a;b'\x1b", 0);
  set_port(tree, "=a;b'\x1b", "flags", "0x1002");
  const Report report = examined(tree);
  CHECK_HOLDS(report.table(), R"(sudo ip link set $'=a\073b\047\033' up)");
  CHECK(report.table().find('\x1b') == std::string::npos);
  const std::string csv = format_findings(report.findings, Format::csv);
  CHECK(csv.find(",=a") == std::string::npos);
  CHECK(csv.find(",\"=a") == std::string::npos);
}

}  // namespace
}  // namespace wiretwin::hw
