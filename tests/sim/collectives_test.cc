#include <set>

#include "model/network/ceilings.h"
#include "model/workload/collective.h"
#include "sim/collective/collective_plan.h"
#include "sim/simulator.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"
#include "tests/support/random_cells.h"

namespace wiretwin::sim {
namespace {

using namespace testing;

double time_of(const std::string& settings, Fidelity fidelity = Fidelity::fast) {
  return known(Cells().predict(settings, fidelity).time_us);
}

TEST_CASE("a large ring runs at the wire's rate, which is its bus bandwidth") {
  Cells cells;
  for (const char* name : {"all_reduce", "all_gather", "reduce_scatter", "broadcast", "all_to_all",
                           "sendrecv", "reduce"}) {
    CAPTURE(std::string(name));
    const Outcome outcome = cells.predict(
        std::string(
            "software=nccl ranks=4 link_gbps=10 payload_bytes=128MiB channels=32 collective=") +
        name);
    CHECK(known(outcome.busbw_gbps) == within(3, 10.0 * 4096 / 4178));
    CHECK(outcome.bottleneck == "wire");
    CHECK(!outcome.gbps);
  }
}

TEST_CASE("a small collective takes the same time for each hop") {
  const std::string small = "software=nccl collective=all_reduce payload_bytes=8 ";
  const auto ring = [&](const char* ranks) {
    return time_of(small + "algorithm=ring ranks=" + ranks);
  };
  CHECK(ring("12") - ring("8") == within(1, ring("8") - ring("4")));
  CHECK(time_of(small + "algorithm=tree ranks=64") < ring("64") / 8);
  CHECK(Cells().predict(small).bottleneck == "latency");
  CHECK(time_of(small + "protocol=bulk") > time_of(small));
}

TEST_CASE("flags halve the rate, rails add to it, and sockets cost most of it") {
  const std::string large = "software=nccl collective=all_gather payload_bytes=64MiB ";
  CHECK(time_of(large + "link_gbps=25 channels=4 protocol=low-latency") ==
        within(3, 2 * time_of(large + "link_gbps=25")));
  CHECK(Cells().predict(large).bottleneck.starts_with("pcie"));
  CHECK(time_of(large + "rails=2") < 0.8 * time_of(large));
  CHECK(time_of(large + "rails=2 channels=1") == within(1, time_of(large + "channels=1")));
  CHECK(time_of(large + "transport=tcp") > 3 * time_of(large));
  CHECK(Cells().predict(large + "transport=tcp").bottleneck == "proxy");
}

TEST_CASE("NVLink carries a host's share, and every GPU's port the rest") {
  const std::string large = "platform=ndv4 software=mscclpp payload_bytes=1GiB ";
  CHECK(Cells().predict(large + "collective=all_gather").bottleneck == "nvlink");
  // Half of each rank's blocks leave its host.
  CHECK(time_of(large + "collective=all_to_all ranks=16") ==
        within(4, 0x1p29 * 8 / 200e3 * 4124 / 4096));
  const std::string reduce = large + "collective=all_reduce ranks=16";
  CHECK(time_of(reduce) < time_of(reduce + " algorithm=all-pairs") / 3);
  CHECK(time_of(reduce) < 0.8 * time_of(reduce + " channels=1"));
}

TEST_CASE("a GPU's part and its NVLink decide NCCL's rate in a host") {
  const std::string ring = "software=nccl collective=all_gather payload_bytes=4GiB ";
  const auto bus_gbytes = [&](const std::string& more) {
    return known(Cells().predict(ring + more).busbw_gbps) / 8;
  };
  CHECK(bus_gbytes("platform=ndv4 node.nvlink=240GB/s") == within(4, 235));
  CHECK(bus_gbytes("platform=ndv4 node.nvlink=400GB/s") > 280);  // Its kernels are the next limit.
  CHECK(bus_gbytes("platform=hgx-h100 node.nvlink=360GB/s") == within(4, 350));
  CHECK(bus_gbytes("platform=hgx-h100 gpu.memory=500GB/s") < 170);
  const std::string few =
      "software=nccl collective=all_reduce payload_bytes=64MiB channels=4 algorithm=ring ";
  CHECK(time_of(few + "platform=hgx-h200") < time_of(few + "platform=hgx-h100"));
}

TEST_CASE("the NVSwitch saves an all-reduce nearly half its traffic") {
  // Each GPU sends 9/8 of the size, where in a ring it sends 14/8.
  const std::string large =
      "software=nccl collective=all_reduce platform=hgx-h100 payload_bytes=4GiB "
      "collective.nvls_cost=0 collective.barrier_cost=0 algorithm=";
  CHECK(time_of(large + "nvls") == within(3, time_of(large + "ring") * 9 / 14));
  CHECK(Cells().predict(large + "nvls").bottleneck == "nvlink");
}

TEST_CASE("PAT takes a step for each doubling of the ranks") {
  const std::string small =
      "software=nccl collective=all_gather payload_bytes=1KiB algorithm=pat ranks=";
  CHECK(time_of(small + "16") - time_of(small + "8") ==
        within(5, time_of(small + "8") - time_of(small + "4")));
}

TEST_CASE("one thread that launches for eight GPUs sets the pace of small calls only") {
  const std::string cell =
      "software=nccl collective=all_reduce platform=ndv4 collective.enqueue_cost=5 ";
  const Outcome small = Cells().predict(cell + "payload_bytes=8 gpus_per_thread=8");
  CHECK(known(small.time_us) == within(0.1, 40));
  CHECK(small.bottleneck == "enqueue");
  CHECK(time_of(cell + "payload_bytes=8") < 25);
  CHECK(time_of(cell + "payload_bytes=64MiB gpus_per_thread=8") ==
        time_of(cell + "payload_bytes=64MiB"));
}

TEST_CASE("NCCL's time is the mean over ranks, and our own the slowest rank's") {
  // A chain of eight takes seven hops to reach its last rank, and on average half as many.
  const std::string chain =
      "software=nccl collective=broadcast ranks=8 payload_bytes=8 collective.launch_cost=0 ";
  const double hop = time_of(chain + "ranks=2 collective.timed_calls=1") * 2;
  CHECK(time_of(chain + "collective.timed_calls=1") < 5 * hop);
  CHECK(time_of(chain + "collective.timed_calls=1") > 2 * hop);
  const std::string tree =
      "software=nccl collective=all_reduce algorithm=tree ranks=32 payload_bytes=8 ";
  CHECK(time_of(tree + "collective.timed_calls=1") <
        0.95 * time_of(tree + "collective.timed_calls=0"));
  CHECK(Cells().setup("collective=all_reduce").software.collective.timed_calls == 0);
}

TEST_CASE("a ring with no switch carries RDMA only between neighbours") {
  Cells cells;
  for (const char* schedule :
       {"all_to_all", "all_reduce algorithm=tree", "all_gather algorithm=pat"}) {
    const std::string cell = std::string("software=nccl topology=ring collective=") + schedule;
    const Outcome outcome = cells.predict(cell + " ranks=4");
    CHECK(outcome.status == Status::deferred);
    CHECK_HOLDS(outcome.note, "only between neighbours");
    CHECK(cells.predict(cell + " ranks=3").time_us);
    CHECK(cells.predict(cell + " ranks=4 transport=tcp payload_bytes=1MiB").time_us);
  }
}

TEST_CASE("two rails come nearer the wire with size, and their interval holds owners' scatter") {
  const auto on_two_rails = [](const char* size) {
    return Cells().predict(
        std::string("software=nccl collective=all_gather rails=2 payload_bytes=") + size);
  };
  const double wire = 200.0 * 4096 / 4178;
  CHECK(known(on_two_rails("32MiB").busbw_gbps) < 0.75 * wire);
  const Outcome large = on_two_rails("4GiB");
  CHECK(known(large.busbw_gbps) > 0.95 * wire);
  CHECK(known(large.time_us_high) == within(5, 1.25 * known(large.time_us)));
}

TEST_CASE("a large tree's time follows from two smaller ones" * doctest::skip(is_quick_run())) {
  const std::string tree =
      "software=nccl collective=all_reduce algorithm=tree ranks=128 payload_bytes=1GiB";
  const Outcome outcome = Cells().predict(tree);
  CHECK_HOLDS(outcome.method, "ideal-switches extrapolated");
  // One leaf is one switch, but gets no such short cut.
  CHECK(known(outcome.time_us) == within(2, time_of(tree + " hosts_per_leaf=128 spines=1")));
}

TEST_CASE("the fabric's slowest cable sets a ring's pace") {
  const std::string path = scratch_file("slow.yaml", R"(
hosts: [a, b, c]
switches: [s]
cables: [[a, s], [b, s], {from: c, to: s, gbps: 10}]
)");
  const std::string ring = "software=nccl collective=all_reduce ranks=3 payload_bytes=64MiB ";
  CHECK(time_of(ring + "topology=" + path) == within(3, time_of(ring + "link_gbps=10")));
  const std::string spread =
      "software=nccl collective=all_to_all ranks=8 payload_bytes=64MiB link_gbps=25 ecn=false ";
  const Outcome narrow = Cells().predict(spread + "topology=leaf-spine hosts_per_leaf=4 spines=1");
  CHECK(narrow.bottleneck == "switch_port");
  // The one uplink carries 16 blocks for a host cable's 7.
  CHECK(known(narrow.time_us) == within(5, time_of(spread) * 16 / 7));
}

TEST_CASE("overlap hides all but one bucket's communication behind longer compute") {
  const std::string step =
      "software=nccl collective=all_reduce ranks=4 payload_bytes=64MiB workload_buffers=4 ";
  const double bucket = time_of("software=nccl collective=all_reduce ranks=4 payload_bytes=16MiB");
  CHECK(time_of(step + "workload_us=5000 overlap=false") == within(0.5, 4 * (5000 + bucket)));
  CHECK(time_of(step + "workload_us=5000") == within(0.5, 4 * 5000 + bucket));
  CHECK(time_of(step + "workload_us=100") == within(0.5, 100 + 4 * bucket));
  Cells cells;
  CHECK(cells.predict(step + "workload_us=5000").bottleneck == "gpu");
  CHECK(cells.predict(step + "workload_us=1000 overlap=false").bottleneck == "overlap");
  CHECK(known(cells.predict(step + "workload_us=100").compute_hidden_pct) == within(2, 75));
  CHECK(known(cells.predict(step + "workload=gemm").compute_us) == within(2, 337));
}

TEST_CASE("extrapolating a long run agrees with running all of it") {
  const std::string many =
      "collective=all_reduce ranks=8 payload_bytes=20MiB collective.slice=1KiB";
  CHECK(time_of(many) == within(1, time_of(many, Fidelity::exact)));
  for (const char* ring :
       {"ranks=70 payload_bytes=8", "ranks=70 payload_bytes=3MB topology=ring channels=3",
        "platform=ndv4 ranks=136 payload_bytes=9MB channels=2"}) {
    const std::string wide = std::string("software=nccl collective=all_gather ") + ring;
    CHECK(time_of(wide) == within(1, time_of(wide, Fidelity::exact)));
  }
}

TEST_CASE("any collective ends within its ceiling, and both speeds agree") {
  RandomCells random(7);
  Cells cells;
  for (int i = 0; i < trials(60); ++i) {
    const std::string settings = random.collective({"1", "5000", "300KiB", "6MB"});
    CAPTURE(settings);
    const Setup setup = cells.setup(settings);
    const Outcome outcome = Simulator().run(setup).outcome;
    CHECK(known(outcome.algbw_gbps) <= ceilings_of(setup).lowest().in_gbps());
    CHECK(known(outcome.time_us_low) <= known(outcome.time_us));
    CHECK(known(outcome.time_us_high) > known(outcome.time_us));
    CHECK(known(cells.predict(settings, Fidelity::exact).time_us) ==
          within(3, known(outcome.time_us)));
  }
}

TEST_CASE("a collective meets the network's buffers, hashes and NICs") {
  Cells cells;
  const std::string spread = "software=nccl collective=all_to_all ranks=16 payload_bytes=32MiB ";
  const Outcome lossy = cells.predict(spread + "pfc=false switch.buffer=256KiB");
  CHECK(lossy.loss_pct > 0);
  CHECK(lossy.bottleneck == "retransmit");
  CHECK(known(lossy.time_us) > 2 * time_of(spread));
  std::set<double> times;
  for (const char* seed : {"1", "2", "3"}) {
    times.insert(time_of(spread + "link_gbps=50 topology=leaf-spine seed=" + seed));
  }
  CHECK(times.size() == 3);

  const std::string slow_nic = " nic.duplex_time=1000ns rails=2 mtu=1500";
  CHECK(known(cells.predict("software=nccl collective=all_reduce" + slow_nic).busbw_gbps) ==
        within(1, cells.gbps("software=perftest hosts=2 direction=both pairs=2" + slow_nic)));
}

TEST_CASE("a collective's depths and buffers act, and it names the settings that don't") {
  const std::string small_slices =
      "collective=all_reduce payload_bytes=4MiB collective.slice=4KiB collective.window=8 ";
  CHECK(time_of(small_slices + "tx_depth=1") > 1.2 * time_of(small_slices));
  const std::string tcp = "collective=all_reduce payload_bytes=4MiB transport=tcp ";
  CHECK(time_of(tcp + "socket_buffer_bytes=4096") > 3 * time_of(tcp));
  Cells cells;
  CHECK(cells.setup("collective=all_reduce payload_bytes=4GiB").cell.tx_depth == 128);
  CHECK_HOLDS(cells
                  .predict("collective=all_reduce socket_buffer_bytes=4096 tx_depth=1 "
                           "placement=shared roce_op=read target_gbps=5")
                  .note,
              "ignores target_gbps, placement, roce_op, socket_buffer_bytes, which");
}

TEST_CASE("a collective has CPU and GPU use, and its messages' latencies") {
  const Outcome outcome = Cells().predict("software=nccl collective=all_reduce payload_bytes=8");
  CHECK(outcome.cpu_tx_pct == 100);
  CHECK(outcome.gpu_pct > 0);
  // One message each way, twice.
  CHECK(known(outcome.latency_p50_us) < known(outcome.time_us) / 2);
  CHECK(known(outcome.latency_p50_us) > known(outcome.time_us) / 4);
}

TEST_CASE("a larger collective is not quicker") {
  const std::string pairs =
      "software=mscclpp collective=reduce_scatter platform=generic ranks=56 protocol=low-latency "
      "algorithm=all-pairs channels=1 payload_bytes=";
  CHECK(time_of(pairs + "120000") >= time_of(pairs + "100067"));
}

TEST_CASE("a long tree over TCP is extrapolated, and says so" * doctest::skip(is_quick_run())) {
  const std::string tree =
      "collective=all_reduce ranks=32 transport=tcp algorithm=tree payload_bytes=1GiB";
  const Outcome fast = Cells().predict(tree);
  CHECK(fast.method == "trains extrapolated");
  CHECK(known(fast.simulated_s) < known(fast.time_us) / 2e6);
  CHECK(known(fast.time_us) == within(3, time_of(tree, Fidelity::exact)));
}

TEST_CASE("switches are ideal only for a very large collective that asks nothing of them") {
  Cells cells;
  const auto is_ideal = [&](const std::string& more) {
    const Setup setup = cells.setup(
        "software=nccl collective=all_reduce algorithm=tree payload_bytes=1GiB " + more);
    Inputs inputs(setup);
    return plan_collective(inputs, Fidelity::fast).largest.detail.has_ideal_switches;
  };
  CHECK(is_ideal("ranks=1024"));
  for (const char* more : {"ranks=16", "ranks=1024 pfc=false", "ranks=1024 switch.buffer=1MiB"}) {
    CHECK_FALSE(is_ideal(more));
  }
}

TEST_CASE("what is beyond the simulator is deferred at once") {
  Cells cells;
  for (const char* settings : {"ranks=5000", "ranks=4096 channels=64 algorithm=all-pairs"}) {
    const Outcome outcome =
        cells.predict(std::string("collective=all_reduce payload_bytes=1GiB ") + settings);
    CHECK(outcome.status == Status::deferred);
    CHECK(!outcome.time_us);
  }
}

}  // namespace
}  // namespace wiretwin::sim
