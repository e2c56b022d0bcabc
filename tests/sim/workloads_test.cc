#include <fmt/format.h>

#include <algorithm>

#include "model/workload/workload.h"
#include "sim/simulator.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin::sim {
namespace {

using namespace testing;

using namespace std::chrono_literals;

constexpr double kBufferBits = 8.0 * 4 * 1024 * 1024;

/// One 4 MiB message for each call.
std::string roce(std::string_view settings) {
  return fmt::format("transport=roce payload_bytes=4MiB link_gbps=100 workload=gemm {}", settings);
}

TEST_CASE("a workload's shape") {
  Cells cells;
  const WorkloadShape fft =
      workload_shape(cells.setup("software=daqiri workload=fft payload_bytes=8000").cell);
  CHECK(fft.gathered.count() == 8'192'000);
  CHECK(fft.transforms == 1000);
  CHECK(fft.flops == 5.0 * 1024 * 10 * 1000);
  CHECK(workload_shape(cells.setup("workload=fft workload_batch=1").cell).transforms == 1);
  const WorkloadShape half = workload_shape(cells.setup("workload=gemm_fp16").cell);
  CHECK(half.operand == mebibytes(2));
  CHECK(half.traffic == mebibytes(8));
  CHECK(half.flops == 0x1p31);
}

TEST_CASE("RoCE's queues are made to hold a workload's buffers") {
  Cells cells;
  const std::string small = "transport=roce payload_bytes=4096 workload=fft ";
  const Cell sends = cells.setup(small).cell;
  CHECK(sends.workload_batch == 1024);
  CHECK(sends.rx_depth == 4096);
  CHECK(sends.workload_buffers == 2);
  CHECK(cells.setup(small + "rx_depth=64").cell.workload_batch == 16);
  CHECK(cells.setup(small + "roce_op=read").cell.tx_depth == 4096);
  CHECK(cells.setup(small + "overlap=false").cell.rnr_timer == 10us);
  CHECK_HOLDS(refusal([&] { cells.setup(small + "workload_batch=65 rx_depth=64"); }),
              "rx_depth, 64");
  CHECK_HOLDS(refusal([&] { cells.setup(small + "workload_batch=65 tx_depth=64 roce_op=read"); }),
              "tx_depth, 64");
}

TEST_CASE("no kernel is shorter than the GPU's shortest") {
  CHECK(Cells().predict("workload=fft workload_batch=1 duration_s=1ms").compute_us == 2 * 2);
}

TEST_CASE("a kernel takes its arithmetic's time or its traffic's") {
  Cells cells;
  const auto call_us = [&](std::string_view settings) {
    return known(cells.predict(roce(settings) + " duration_s=1ms").compute_us);
  };
  // 64 tiles take two waves on 48 multiprocessors, and one on 64.
  CHECK(call_us("") == within(0.1, 337));
  CHECK(call_us("gpu.sms=64") == within(0.1, 337.0 * 64 / 96));
  // 16 tiles are too few, so there are 64 of a quarter the size.
  CHECK(call_us("gemm_n=512") == within(0.1, 337.0 / 8));
  CHECK(call_us("workload=gemm_fp16") == within(0.1, 45.05));
  const double pass_us = 2 * kBufferBits / 8 / 238e3;
  CHECK(call_us("workload=fft") == within(0.1, pass_us));
  // Putting four messages in order is a second pass over them.
  CHECK(call_us("workload=fft payload_bytes=1MiB") == within(0.1, 2 * pass_us));
  CHECK(call_us("workload_us=123") == 123);
  CHECK(call_us("workload_device=cpu") == within(0.1, 0x1p31 / 60e3));
  CHECK(call_us("workload_device=cpu cpu.fast_speed=0.5") == within(0.1, 0x1p31 / 30e3));
  CHECK(call_us("workload_device=cpu cpu.fast_speed=0.5 workload_us=123") == 123);
}

TEST_CASE("overlap hides a GEMM, until a larger one makes the GPU the limit" *
          doctest::skip(is_quick_run())) {
  Cells cells;
  for (const std::string software : {"software=wiretwin ", "software=daqiri "}) {
    CAPTURE(software);
    const Outcome with = cells.predict(roce(software));
    const Outcome without = cells.predict(roce(software + "overlap=false"));
    CHECK(known(with.gbps) > 1.3 * known(without.gbps));
    CHECK(known(with.compute_hidden_pct) > 90);
    CHECK(known(without.compute_hidden_pct) < 5);
    CHECK(without.bottleneck == "overlap");
    // Receiving and computing take turns.
    CHECK(known(without.gbps) < kBufferBits / (342 + 337) / 1e3);
    CHECK(with.bottleneck != "gpu");

    const Outcome large = cells.predict(roce(software + "gemm_n=2048"));
    CHECK(large.bottleneck == "gpu");
    CHECK(known(large.gpu_pct) > 99);
    CHECK(cells.predict(roce(software + "gemm_n=2048 overlap=false")).bottleneck == "gpu");
  }
}

TEST_CASE("slow compute holds back RoCE and TCP, and makes DPDK and UDP drop") {
  Cells cells;
  struct Case {
    const char* settings;
    bool drops;
    double counted = 1;
  };
  for (const Case each : {Case{"transport=roce", false},
                          {"transport=roce roce_op=write", false},
                          {"transport=roce roce_op=read", false},
                          {"transport=tcp", false},
                          {"transport=dpdk", true, 8256.0 / 8192},
                          {"transport=udp", true}}) {
    for (const std::string device : {"gpu", "cpu"}) {
      const std::string settings = fmt::format(
          "{} workload_device={} workload=fft payload_bytes=8192 link_gbps=25 workload_us=4000",
          each.settings, device);
      CAPTURE(settings);
      const Outcome outcome = cells.predict(settings);
      CHECK(known(outcome.gbps) == within(0.5, each.counted * kBufferBits / 4000e3));
      CHECK((known(outcome.loss_pct) > 10) == each.drops);
      CHECK(outcome.bottleneck == (device == "gpu" ? "gpu" : "cpu_workload"));
      CHECK(outcome.gpu_pct.has_value() == (device == "gpu"));
    }
  }
}

TEST_CASE("a wait for compute is not blamed while nothing backs up behind it") {
  Cells cells;
  const std::string dpdk = "software=daqiri workload=gemm link_gbps=100 ";
  CHECK(cells.predict(dpdk + "target_gbps=60").bottleneck == "pacer");
  CHECK(cells.predict(roce("overlap=false target_gbps=40")).bottleneck == "pacer");
  CHECK(
      cells.predict("transport=tcp payload_bytes=64KiB workload=fft overlap=false workload_us=500")
          .bottleneck == "overlap");
}

TEST_CASE("a note names only the GPU's estimates that the cell uses") {
  Cells cells;
  const auto note = [&](std::string_view settings) { return cells.predict(roce(settings)).note; };
  CHECK(note("gemm_n=2048") == "rests on estimates: gpu.fp32_tflops");
  CHECK(note("gemm_n=4096 workload=gemm_fp16") == "rests on estimates: gpu.fp16_tflops");
  CHECK(note("workload_us=2000").empty());
}

TEST_CASE("threads share one GPU, but each has its own core") {
  Cells cells;
  const std::string slow = roce("workload_us=2000 ");
  const double one = cells.gbps(slow);
  CHECK(cells.gbps(slow + "pairs=2") == within(1, one));
  CHECK(cells.gbps(slow + "pairs=2 workload_device=cpu") == within(1, 2 * one));
  CHECK(cells.gbps(slow + "direction=both") == within(1, one / 2));
  CHECK(cells.gbps(slow + "direction=both hosts=2") == within(1, one));
}

TEST_CASE("data reaches the GPU in place, directly or by a copy") {
  Cells cells;
  CHECK(cells.predict(roce("")).compute_path == ComputePath::in_place);
  const std::string discrete = roce("platform=generic gpu.copy=40 ");
  const Outcome direct = cells.predict(discrete);
  CHECK(direct.compute_path == ComputePath::gpudirect);
  CHECK(direct.bottleneck == "wire");
  const Outcome copied = cells.predict(discrete + "gpu.gpudirect=false");
  CHECK(copied.compute_path == ComputePath::copy);
  CHECK(copied.bottleneck == "gpu_copy");
  CHECK(known(copied.gbps) == within(1, 40));
  CHECK(cells.predict(discrete + "transport=tcp").compute_path == ComputePath::copy);
}

TEST_CASE("kernels slow the NIC smoothly, and only in a shared memory") {
  Cells cells;
  const std::string fft = "software=daqiri link_gbps=100 workload=fft gpu.dma_slowdown=";
  double previous = cells.gbps(fft + "0.2");
  for (const std::string slowdown : {"0.3", "0.4", "0.5", "0.6"}) {
    const double gbps = cells.gbps(fft + slowdown);
    CHECK(gbps < previous - 0.3);
    CHECK(gbps > previous - 3);
    previous = gbps;
  }
  CHECK(cells.gbps(fft + "5 gpu.integrated=false") == within(0.1, cells.gbps(fft + "0")));
}

TEST_CASE("sockets pay for staging, and a thread that drains its calls leaves the GPU idle") {
  Cells cells;
  const std::string tcp = "transport=tcp payload_bytes=64KiB workload=fft ";
  const Row staged = Simulator().run(cells.setup(tcp));
  CHECK(std::ranges::count(staged.effects, "staging") == 1);
  CHECK(known(staged.outcome.gbps) < 0.85 * cells.gbps(tcp + "workload=none"));
  const std::string slow = tcp + "workload_us=2000 workload_buffers=2 workload.drains=";
  CHECK(known(cells.predict(slow + "false").gpu_pct) > 99);
  CHECK(known(cells.predict(slow + "true").gpu_pct) < 90);
}

TEST_CASE("compute that is barely too slow, or very slow, is not mistaken for steady state") {
  Cells cells;
  // 2% too slow, so that 32 buffers take half a second to fill.
  const std::string barely = roce("software=daqiri gpu.dma_slowdown=0 workload_us=349");
  CHECK(cells.gbps(barely) == within(0.5, kBufferBits / 349e3));
  const Outcome never = cells.predict(roce("workload_us=1e8 roce_op=read duration_s=2"));
  CHECK(never.packets == 4);
  CHECK_HOLDS(never.note, "no compute call ends");
  CHECK(known(cells.predict(roce("")).simulated_s) < 1);
}

TEST_CASE("one interrupt core takes every connection's receive work") {
  Cells cells;
  const std::string tcp =
      "transport=tcp payload_bytes=1MiB mtu=1500 link_gbps=100 cpu.clusters=3 cpu.fast_cores=4 "
      "cpu.slow_cores=0 tcp.softirq_packet_cost=500 nic.interrupt_cores=1 pairs=2 ";
  const Outcome two = cells.predict(tcp);
  CHECK(two.bottleneck == "rx_softirq");
  CHECK(cells.gbps(tcp + "pairs=4") == within(1, known(two.gbps)));
  CHECK(cells.gbps(tcp + "cpu.fast_speed=0.5") == within(1, known(two.gbps) / 2));
  CHECK(cells.gbps(tcp + "nic.interrupt_cores=2") == within(1, known(two.gbps) * 2));
}

TEST_CASE("threads fill clusters of equal cores without sharing one or crossing") {
  Cells cells;
  const std::string dpdk =
      "software=daqiri payload_bytes=64 cpu.clusters=3 cpu.fast_cores=4 cpu.slow_cores=0 "
      "cpu.fast_speed=0.1 ";
  const Row full = Simulator().run(cells.setup(dpdk + "pairs=3"));
  CHECK(full.effects.empty());
  CHECK(known(full.outcome.gbps) == within(1, 3 * cells.gbps(dpdk)));
}

}  // namespace
}  // namespace wiretwin::sim
