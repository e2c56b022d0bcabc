// Bursts, stalls, time-outs, unlike ends and ping-pong, against arithmetic.
#include <fmt/format.h>

#include <set>

#include "analysis/least.h"
#include "sim/simulator.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin::testing {
namespace {

using sim::Fidelity;

/// A DPDK packet of 8000 B, as `gbps` counts it and on the wire.
constexpr double kCountedBits = 8064 * 8;
constexpr double kWireBytes = 8088;

/// Four sensors, each at its cable's 100 Gb/s for 400 us in every 4 ms.
std::string pulses(const std::string& more) {
  return "sender_platform=fpga hosts=5 pattern=incast sender_link_gbps=100 pfc=false "
         "transport=dpdk "
         "payload_bytes=8000 burst_us=400 burst_period_us=4000 switch.queue_share=64 "
         "duration_s=0.2 " +
         more;
}
constexpr double kPulseBytes = 4 * 400e-6 * 100e9 / 8;

std::string stalled(const std::string& more) {
  return "transport=dpdk payload_bytes=8000 target_gbps=40 sender_platform=fpga stall_us=4000 "
         "stall_period_us=20000 duration_s=0.4 " +
         more;
}
constexpr double kPacketsPerStall = 40e9 * 4e-3 / kCountedBits;

TEST_CASE("pulses lose what neither the port carries nor the switch holds") {
  Cells cells;
  for (const Fidelity fidelity : {Fidelity::fast, Fidelity::exact}) {
    const Outcome outcome = cells.predict(pulses("link_gbps=50 switch.buffer=4MB"), fidelity);
    CHECK(known(outcome.loss_pct) == within(1, 100 * (1 - 50.0 / 400 - 4e6 / kPulseBytes)));
    CHECK(known(outcome.peak_switch_bytes) == within(3, 4e6));
    CHECK(known(outcome.tx_gbps) == within(1, 40));
    CHECK(outcome.bottleneck == "wire");
  }
  const Outcome roomy = cells.predict(pulses("link_gbps=50 switch.buffer=64MB"));
  CHECK(roomy.loss_pct == 0);
  CHECK(known(roomy.peak_switch_bytes) == within(1, kPulseBytes * (1 - 50.0 / 400)));
  CHECK(known(roomy.latency_p99_us) == within(3, kPulseBytes * 8 / 50e3 - 400));
}

TEST_CASE("a pulse faster than the rail loses what the NIC's buffer cannot hold") {
  Cells cells;
  const std::string one =
      "sender_platform=fpga hosts=2 topology=switch pfc=false transport=dpdk payload_bytes=8000 "
      "link_gbps=200 nic.buffer=1MB ";
  const double rail = cells.gbps(one + "duration_s=1");
  const Outcome outcome = cells.predict(one + "target_gbps=180 burst_us=1000 burst_period_us=5000");
  CHECK(known(outcome.loss_pct) == within(3, 100 * (1 - rail / 180 - 8e6 / 180e6)));
  CHECK(outcome.bottleneck == "pcie_rx");
}

TEST_CASE("staggered pulses pass, and a random phase follows the seed") {
  Cells cells;
  const std::string small = "link_gbps=100 switch.buffer=1MB target_gbps=320 ";
  const Outcome staggered = cells.predict(pulses(small + "burst_phase=staggered"));
  CHECK(staggered.loss_pct == 0);
  CHECK(known(staggered.gbps) == within(0.5, 32));
  std::set<double> losses;
  for (int seed = 1; seed <= 6; ++seed) {
    losses.insert(known(
        cells.predict(pulses(small + fmt::format("burst_phase=random seed={}", seed))).loss_pct));
  }
  CHECK(losses.size() > 2);
  CHECK(*losses.rbegin() < known(cells.predict(pulses(small)).loss_pct));
}

TEST_CASE("bursts have their mean rate on every transport, from a program or a port") {
  Cells cells;
  for (const std::string transport : {"dpdk", "roce", "udp", "tcp"}) {
    for (const std::string sender :
         {"software=daqiri", "software=wiretwin", "sender_platform=fpga"}) {
      if (transport == "tcp" && sender.starts_with("sender")) {
        continue;
      }
      const std::string settings = fmt::format(
          "transport={} {} payload_bytes=8000 target_gbps=4 burst_us=2500 burst_period_us=10000 "
          "duration_s=10",
          transport, sender);
      CAPTURE(settings);
      const Outcome outcome = cells.predict(settings + " batch=7");
      CHECK(known(outcome.gbps) == within(0.5, 1));
      CHECK(outcome.loss_pct == 0);
      CHECK_HOLDS(outcome.method, "extrapolated");
    }
  }
}

TEST_CASE("a long period is never taken for steady state") {
  Cells cells;
  const std::string slow = "transport=dpdk payload_bytes=8000 target_gbps=10 ";
  CHECK(cells.gbps(slow + "burst_us=200000 burst_period_us=1000000 duration_s=2") ==
        within(0.5, 2));
  CHECK(cells.gbps(slow + "burst_us=1000 burst_period_us=10000 duration_s=0.305") ==
        within(0.5, 10 * 31e-3 / 0.305));
  const Outcome rare =
      cells.predict(slow + "rx_depth=1024 stall_us=100000 stall_period_us=1000000 duration_s=2");
  CHECK(known(rare.loss_pct) == within(1, 10 - 100 * 1024 * kCountedBits / 10e9));
}

TEST_CASE("a stall loses what the ring cannot hold") {
  Cells cells;
  for (const Fidelity fidelity : {Fidelity::fast, Fidelity::exact}) {
    const Outcome outcome = cells.predict(stalled("rx_depth=1024"), fidelity);
    CHECK(known(outcome.loss_pct) == within(1, 20 * (1 - 1024 / kPacketsPerStall)));
    CHECK(outcome.peak_ring == 1024);
    CHECK(outcome.bottleneck == "stall");
  }
  const Outcome deep = cells.predict(stalled("rx_depth=4096"));
  CHECK(deep.loss_pct == 0);
  CHECK(deep.bottleneck == "pacer");
  CHECK(known(deep.peak_ring) == within(1, kPacketsPerStall));
  CHECK(known(deep.latency_p999_us) == within(2, 4000));
}

TEST_CASE("on loopback a socket's buffer fills with the sender's blocks of memory") {
  // A datagram of 8000 B takes 16 KiB there, so 16 fit, of the 94 that come during a stall.
  const Outcome outcome = Cells().predict(
      "transport=udp mtu=65536 payload_bytes=8000 batch=1 target_gbps=0.2 "
      "socket_buffer_bytes=256KiB stall_us=30000 stall_period_us=100000");
  CHECK(known(outcome.loss_pct) == within(2, 30 * (1 - 16 / 93.75)));
}

TEST_CASE("a stall holds a reliable sender back") {
  Cells cells;
  for (const std::string transport : {"transport=tcp", "transport=roce rx_depth=16"}) {
    const std::string plain = transport + " payload_bytes=64KiB duration_s=2 ";
    const Outcome outcome = cells.predict(plain + "stall_us=25000 stall_period_us=50000");
    CHECK(outcome.loss_pct == 0);
    CHECK(known(outcome.gbps) == within(6, cells.gbps(plain) / 2));
  }
  CHECK_HOLDS(cells.predict("transport=roce roce_op=write stall_us=1 stall_period_us=100").note,
              "ignores stall_us");
}

TEST_CASE("a stall is the limit of a port that sends by RoCE") {
  Cells cells;
  CHECK(cells.predict(stalled("rx_depth=2048") + " transport=roce").bottleneck == "stall");
}

TEST_CASE("what a paused or slow sender never sends is told") {
  Cells cells;
  const auto run = [&](const std::string& settings) {
    return sim::Simulator().run(cells.setup(settings));
  };
  const Row paused = run(pulses("link_gbps=25 switch.buffer=1MB") + " pfc=true");
  CHECK(paused.outcome.loss_pct == 0);
  CHECK(paused.unsent_pct == within(3, 100 * (1 - 25.0 / 40)));
  CHECK_HOLDS(paused.outcome.note, "never sent");
  CHECK(run("sender_platform=fpga transport=dpdk payload_bytes=8000 link_gbps=25 target_gbps=50")
            .unsent_pct == within(1, 50));
  CHECK(run("transport=tcp target_gbps=150 burst_us=20000 burst_period_us=100000").unsent_pct > 50);
  for (const std::string phase : {"together", "staggered", "random"}) {
    CHECK(run(pulses("link_gbps=50") + " pfc=true duration_s=0.0101 burst_phase=" + phase)
              .unsent_pct == 0);
  }
  CHECK(run("transport=tcp target_gbps=150").unsent_pct == 0);
}

TEST_CASE("a result waits for a full buffer, or for the time-out") {
  Cells cells;
  for (const std::string transport : {"dpdk", "roce", "udp"}) {
    CAPTURE(transport);
    // Ten messages in a row every 10 ms, which never fill a buffer evenly.
    const std::string sparse =
        "sender_platform=fpga payload_bytes=8000 burst_us=100 burst_period_us=10000 "
        "target_gbps=6.4 workload=fft workload_batch=64 workload_us=300 duration_s=3 transport=" +
        transport;
    const Outcome waiting = cells.predict(sparse);
    CHECK(known(waiting.result_latency_p50_us) == within(12, 300 + 15));
    const Outcome timed = cells.predict(sparse + " workload_timeout_us=1000");
    CHECK(known(timed.result_latency_p50_us) == within(3, 1000 - 90 + 300 + 15));
    CHECK(known(timed.gpu_pct) == within(3, 3));
    CHECK(known(waiting.gpu_pct) == within(3, 3 * 10.0 / 64));
  }
}

TEST_CASE("ping-pong's latency is half a round trip, or a read's whole one") {
  Cells cells;
  for (const std::string kind :
       {"dpdk", "dpdk software=daqiri", "roce", "roce roce_op=write software=perftest",
        "roce roce_op=read", "tcp", "udp"}) {
    CAPTURE(kind);
    const std::string settings =
        "direction=ping-pong payload_bytes=1024 hosts=2 duration_s=1 transport=" + kind;
    const Outcome outcome = cells.predict(settings);
    const double trips = kind.ends_with("read") ? 1 : 2;
    CHECK(known(outcome.latency_p50_us) * trips == within(3, 1e6 / known(outcome.pps)));
    CHECK(outcome.bottleneck == "latency");
    const Outcome far = cells.predict(settings + " topology=switch switch.latency=50us");
    CHECK(known(far.latency_p50_us) - known(outcome.latency_p50_us) == within(2, 100 / trips));
  }
}

TEST_CASE("each end has its own platform and cable") {
  Cells cells;
  const std::string udp = "transport=udp payload_bytes=1400 batch=1 hosts=2 ";
  const double slow = cells.gbps(udp + "platform=igx-orin");
  REQUIRE(slow < 0.8 * cells.gbps(udp));
  CHECK(cells.gbps(udp + "sender_platform=igx-orin") == within(3, slow));
  CHECK(cells.gbps("transport=dpdk payload_bytes=8000 sender_link_gbps=25") ==
        within(0.5, 25 * kCountedBits / 8 / kWireBytes));
  CHECK(cells.predict("transport=roce sender_platform=fpga target_gbps=10").cpu_tx_pct == 0);
  CHECK_HOLDS(refusal([&] { cells.setup("transport=tcp sender_platform=fpga"); }), "no TCP");
  CHECK_HOLDS(refusal([&] { cells.setup("platform=fpga"); }), "name it as sender_platform");
  CHECK_HOLDS(refusal([&] { cells.setup("burst_us=10"); }), "needs burst_period_us");
}

Row least(Cells& cells, const std::string& settings, std::string_view name) {
  return LeastSearch(sim::Simulator(), name).run(cells.setup(settings));
}

TEST_CASE("the least ring, buffer or number of queues loses nothing, and less does" *
          doctest::skip(is_quick_run())) {
  Cells cells;
  for (const std::string start : {"rx_depth=64", "rx_depth=16384"}) {
    const Count depth = least(cells, stalled(start), "rx_depth").cell.rx_depth;
    CHECK(static_cast<double>(depth) == within(1, kPacketsPerStall));
    CHECK(cells.predict(stalled(fmt::format("rx_depth={}", depth))).loss_pct == 0);
    CHECK(cells.predict(stalled(fmt::format("rx_depth={}", depth - 1))).loss_pct > 0);
  }
  const Row buffer = least(cells, pulses("link_gbps=50"), "switch.buffer");
  CHECK(buffer.outcome.loss_pct == 0);
  CHECK(std::get<double>(buffer.cell.overrides.at("switch.buffer")) ==
        within(3, kPulseBytes * (1 - 50.0 / 400)));
  const Row paused = least(cells, pulses("link_gbps=50") + " pfc=true", "switch.buffer");
  CHECK(paused.outcome.peak_switch_bytes <=
        std::get<double>(paused.cell.overrides.at("switch.buffer")));
  CHECK(least(cells, "software=daqiri payload_bytes=256 target_gbps=60", "rx_queues")
            .cell.rx_queues == 2);
}

TEST_CASE("where no value loses nothing, the search says why") {
  Cells cells;
  const Outcome elsewhere =
      least(cells, pulses("link_gbps=50 switch.buffer=1MB"), "rx_depth").outcome;
  CHECK(elsewhere.status == Status::failed);
  CHECK_HOLDS(elsewhere.note, "at a switch");
  CHECK_HOLDS(least(cells, "software=daqiri payload_bytes=64", "rx_depth").outcome.note,
              "rx_worker is busy all the time");
  CHECK_HOLDS(least(cells, pulses("link_gbps=25"), "switch.buffer").outcome.note,
              "the queue only grows");
  CHECK_HOLDS(least(cells, pulses("link_gbps=25") + " pfc=true", "rx_depth").outcome.note,
              "never sent");
  CHECK(least(cells, "transport=udp", "tx_depth").outcome.status == Status::failed);
  CHECK_HOLDS(refusal([&] { least(cells, "", "pfc"); }), "no count or size");
}

}  // namespace
}  // namespace wiretwin::testing
