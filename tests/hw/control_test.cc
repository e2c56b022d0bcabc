#include <fmt/format.h>

#include "hw/control/jobs/jobs.h"
#include "hw/control/jobs/placement.h"
#include "hw/control/process/launcher.h"
#include "hw/control/results/measured_row.h"
#include "hw/first_run/redaction.h"
#include "hw/host/sysfs.h"
#include "model/scenario/settings.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin::hw {
namespace {

using namespace testing;

/// A Spark's sysfs: two clusters of five slow and five fast cores.
Machine spark() {
  const std::filesystem::path name =
      scratch_file("sys/class/dmi/id/product_name", "NVIDIA_DGX_Spark\n");
  Machine machine;
  for (int id = 0; id < 20; ++id) {
    const std::string core = fmt::format("sys/devices/system/cpu/cpu{}/", id);
    scratch_file(core + "cache/index3/shared_cpu_list", id < 10 ? "0-9\n" : "10-19\n");
    scratch_file(core + "cpufreq/cpuinfo_max_freq", id % 10 < 5 ? "2808000\n" : "3900000\n");
  }
  machine = read_machine(name.parent_path() / "../../..");
  machine.allowed.clear();
  std::ranges::transform(machine.cores, std::back_inserter(machine.allowed), &HostCore::id);
  return machine;
}

Jobs jobs_on(const Machine& machine, const std::string& settings,
             const std::string& endpoints = "") {
  Cells cells;
  return jobs_for(cells.setup(settings),
                  endpoints.empty() ? Endpoints{} : read_endpoints({"e.yaml", endpoints}), machine);
}

TEST_CASE("only a Spark is called one") {
  CHECK(spark().platform == "dgx-spark");
  CHECK(read_machine(scratch_file("empty", "")).platform == "generic");
}

TEST_CASE("threads go to fast cores, as the placement asks") {
  using Cores = std::vector<int>;
  const Jobs split = jobs_on(spark(), "transport=tcp pairs=3");
  CHECK(split.near.sender_cores == Cores{19, 17, 9});
  CHECK(split.far.receiver_cores == Cores{18, 16, 8});
  const Jobs shared = jobs_on(spark(), "transport=udp pairs=2 placement=shared");
  CHECK(shared.near.sender_cores == shared.far.receiver_cores);
  CHECK(jobs_on(spark(), "transport=tcp placement=cross-cluster").far.receiver_cores == Cores{9});
  CHECK(jobs_on(spark(), "placement=unpinned").near.sender_cores.empty());
  CHECK(jobs_on(spark(), "rx_queues=2", "near: {cores: 3}\nfar: {cores: [6, 5]}")
            .far.receiver_cores == Cores{6, 5});
  const Jobs read = jobs_on(spark(), "transport=roce roce_op=read");
  CHECK(read.far.sender_cores == Cores{19});
  CHECK(read.near.sender_cores.empty());
}

TEST_CASE("isolated cores are taken first, unless the user chose others") {
  using Cores = std::vector<int>;
  const std::set<int> all = parse_core_list("0-19");
  const auto isolating = [&](const std::string& isolated, const std::string& affinity) {
    scratch_file("sys/devices/system/cpu/isolated", isolated + "\n");
    Machine machine = spark();
    scratch_file("sys/devices/system/cpu/isolated", "\n");
    const std::set<int> allowed = allowed_cores(parse_core_list(affinity), all, machine.isolated);
    machine.allowed.assign(allowed.begin(), allowed.end());
    return machine;
  };
  const auto slow_cores = [](const Machine& machine) {
    const Jobs jobs = jobs_on(machine, "transport=roce");
    return word_on_slow_cores(jobs.near, jobs.far, {}, machine);
  };
  const Machine reference = isolating("5-9,15-19", "0-4,10-14");
  CHECK(jobs_on(reference, "transport=roce").near.sender_cores == Cores{19});
  CHECK(slow_cores(reference).empty());
  CHECK(jobs_on(isolating("6-7", "0-5,8-19"), "transport=dpdk").far.receiver_cores == Cores{6});
  CHECK(slow_cores(isolating("5-9,15-19", "0-3")) == "threads ran on the slow cores 2-3");
}

TEST_CASE("two rails of one port count its PHY once") {
  DeviceCounts port;
  DeviceCounts cards;
  for (int rail = 0; rail < 2; ++rail) {
    add_rail(port, {.drops_nic = 7, .drops_ring = 1, .phy_packets = 100});
    add_rail(cards, {.drops_nic = 7});
  }
  CHECK(port.phy_packets == 100);
  CHECK(port.drops_nic == 7);
  CHECK(port.drops_ring == 2);
  CHECK(cards.drops_nic == 14);
}

TEST_CASE("outside an allocation, srun asks for the worker's cores and its GPU") {
  Endpoint node{.name = "n1", .launcher = Launcher::srun, .worker_folder = "/w"};
  const Job job = jobs_on(spark(), "transport=tcp pairs=3 workload=fft").far;
  const auto asks = [&](const char* word) {
    return std::ranges::count(worker_command(node, job), word) > 0;
  };
  CHECK((asks("--cpus-per-task=3") && asks("--gpus-per-node=1")));
  node.is_in_allocation = true;
  CHECK_FALSE((asks("--cpus-per-task=3") || asks("--gpus-per-node=1")));
}

TEST_CASE("a report loses addresses, hosts and users, and keeps versions and PCI addresses") {
  const Redaction redaction({"Lab-7.example.org", "me@far", ""});
  CHECK(redaction.of("lab-7 cannot reach me@far: 198.18.0.2:5000, fe80::1 or 02:00:00:00:00:01.") ==
        "HOST cannot reach HOST: ADDRESS, ADDRESS or ADDRESS.");
  CHECK(redaction.of("enx0200000000aa, /home/me/bin, 198.18.0.0/24") ==
        "ADDRESS, /home/USER/bin, ADDRESS/24");
  const std::string kept = "libibverbs 1.14.44.0 on 0000:01:00.0, Linux 6.11.0-1; farther";
  CHECK(redaction.of(kept) == kept);
}

TEST_CASE("with too few cores, a default placement gives way and a stated one is an error") {
  CHECK(jobs_on(spark(), "transport=tcp pairs=11").near.cell.placement == Placement::unpinned);
  CHECK_HOLDS(refusal([] { jobs_on(spark(), "transport=tcp pairs=11 placement=split"); }),
              "too few cores");
}

TEST_CASE("a setting that cannot be honoured is an error") {
  for (const std::string setting :
       {"hosts=2", "rails=2", "workload_us=5", "rx_queues=2", "tx_depth=8", "rx_depth=8",
        "roce_op=read", "rnr_timer_ms=1", "batch=2000", "payload_bytes=21"}) {
    CHECK_HOLDS(refusal([&] { jobs_on(spark(), "transport=udp " + setting); }),
                setting.substr(0, setting.find('=')) + ": ");
  }
  CHECK_HOLDS(refusal([] { jobs_on(spark(), "socket_buffer_bytes=1MiB"); }), "dpdk has no sockets");
}

TEST_CASE("a workload that could not run is refused") {
  for (const std::string settings :
       {"roce_op=write transport=roce", "gemm_n=16385", "workload_batch=1048576 payload_bytes=2000",
        "workload_buffers=256 workload_batch=65536 payload_bytes=1"}) {
    CHECK_HOLDS(refusal([&] { jobs_on(spark(), "workload=gemm " + settings); }),
                settings.substr(0, settings.find('=')) + ": ");
  }
}

TEST_CASE("endpoints") {
  const Endpoints both = read_endpoints(
      read_text_file("scenarios/endpoints/spark-both-rails.yaml", kResultsSizeLimit));
  REQUIRE(both.far.rails.size() == 2);
  CHECK(both.far.rails[1].pci == "0000:01:00.1");
  CHECK(command_on(both.near, {"true"}) ==
        CommandWords{"ip", "netns", "exec", "wiretwin-near", "true"});
  CHECK(read_endpoints(read_text_file("scenarios/endpoints/spark-loop.yaml", kResultsSizeLimit))
            .near.rails.size() == 1);
  const auto refusal_of = [](const char* yaml) {
    return refusal([&] { read_endpoints({"e.yaml", yaml}); });
  };
  CHECK_HOLDS(refusal_of("near:\n  interfce: a"),
              "e.yaml:2: 'interfce' is not known here; did you mean 'interface'?");
  CHECK_HOLDS(refusal_of("near: {address: 198.18.0.1/24}"), "not a plain IPv4 address");
  CHECK_HOLDS(refusal_of("near: {namespace: -all}"), "ip netns list");
  CHECK_HOLDS(refusal_of("near: {interface: a}"), "give both the same number");
}

TEST_CASE("a job and a report cross the pipe whole") {
  const Job job = jobs_on(spark(), "transport=udp target_gbps=0.3 duration_s=0.1",
                          "near: {interface: 'a b'}\nfar: {port: 9}")
                      .near;
  const Job copy = std::get<Job>(decode(encode(job)));
  CHECK(identity(copy.cell) == identity(job.cell));
  CHECK(copy.ports.at(0).interface == "a b");
  const StreamReport report =
      std::get<StreamReport>(decode(encode(StreamReport{.device = {.drops_ring = 7}})));
  CHECK(report.device.drops_ring == 7);
  CHECK_FALSE(report.device.drops_nic.has_value());
}

TEST_CASE("a row is made of both ends' reports") {
  const Job job = jobs_on(spark(), "transport=udp payload_bytes=1000 duration_s=2").near;
  Reports reports{.near = {.tallies = {.sent = 1'100'000, .sent_timed = 1'000'000},
                           .facts = {.mtu = Bytes{9000}}},
                  .far = {.tallies = {.received = 825'000, .received_timed = 750'000},
                          .device = {.drops_socket = 270'000, .phy_packets = 1'100'000},
                          .facts = {.mtu = Bytes{1500}}}};
  const Row row = measured_row(job, reports);
  CHECK(row.outcome.gbps == 3);
  CHECK(row.outcome.tx_gbps == 4);
  CHECK(row.outcome.loss_pct == 25);
  CHECK(row.outcome.drops_elsewhere == 5000);
  CHECK(row.outcome.note.empty());
  CHECK(row.cell.mtu.count() == 1500);
  CHECK_FALSE(is_known(setting_named("link_gbps").read(row.cell)));

  reports.far.device.phy_packets = 12;
  CHECK_HOLDS(measured_row(job, reports).outcome.note, "never reached the cable");
  reports.far.tallies = {};
  CHECK(measured_row(job, reports).outcome.status == Status::failed);
  CHECK_FALSE(measured_row(job, reports).outcome.gbps.has_value());
}

}  // namespace
}  // namespace wiretwin::hw
