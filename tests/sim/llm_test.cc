#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin::sim {
namespace {

using namespace testing;

/// With round values, and nothing but the blocks' weights to read.
Outcome step_of(const std::string& more, Fidelity fidelity = Fidelity::fast) {
  return Cells().predict(
      "llm_layers=80 llm_hidden=8192 llm_parameters=50e9 llm.vocabulary=1 llm.block_cost=0 "
      "llm.tiled_share=1 "
      "llm.arithmetic_share=1 gpu.memory=250GB/s gpu.fp16_tflops=50 " +
          more,
      fidelity);
}

double collective_us(const std::string& settings) {
  return known(Cells().predict("software=nccl collective.timed_calls=0 " + settings).time_us);
}

TEST_CASE("kernels take the longer of reading their weights and their arithmetic") {
  const Outcome decode = step_of("ranks=1");
  CHECK(known(decode.time_us) == within(0.1, 400e3));
  CHECK(known(decode.tokens_per_s) == within(0.1, 2.5));
  CHECK(decode.network_pct == 0);
  CHECK(decode.bottleneck == "gpu");
  CHECK(!decode.busbw_gbps);
  CHECK(known(step_of("ranks=1 llm_precision=fp8").time_us) == within(0.1, 200e3));
  CHECK(known(step_of("ranks=1 llm_precision=nvfp4").time_us) == within(0.2, 112.5e3));
  CHECK(known(step_of("ranks=1 llm_tokens=32").time_us) == within(2, 400e3));
  // 2 ms of arithmetic a token, and 32 passes over its activations in each block.
  const double activations = 80 * 32 * 16384 / 250e3;
  CHECK(known(step_of("ranks=1 llm_tokens=1000").time_us) ==
        within(0.1, 1000 * (2000 + activations)));
  const std::string prefill = "ranks=1 llm_tokens=1000 llm_precision=fp8 gpu.generation=";
  CHECK(known(step_of(prefill + "hopper").time_us) == within(0.1, 1000 * (1000 + activations)));
  CHECK(known(step_of(prefill + "ampere").time_us) == within(0.1, 1000 * (2000 + activations)));
}

TEST_CASE("tensor parallelism shares the kernels, and adds two all-reduces a block") {
  const Outcome step = step_of("ranks=4 llm_tokens=32");
  const double waiting = 161 * collective_us("collective=all_reduce ranks=4 payload_bytes=512KiB");
  CHECK(known(step.compute_us) == within(3, 100e3));
  CHECK(known(step.time_us) == within(0.1, known(step.compute_us) + waiting));
  CHECK(known(step.network_pct) == within(0.5, 100 * waiting / known(step.time_us)));
  CHECK_HOLDS(step.method, "extrapolated");
  CHECK(known(step.simulated_s) < known(step.time_us) / 1e8);
  const Outcome whole = step_of("ranks=4 llm_tokens=32", Fidelity::exact);
  CHECK(whole.method == "exact");
  CHECK(known(whole.time_us) == within(0.5, known(step.time_us)));
}

TEST_CASE("a pipeline's stages take turns, and hand on two tensors each") {
  const std::string pipeline = "llm_parallel=pipeline ";
  const Outcome step = step_of(pipeline + "ranks=4 link_gbps=1 llm_tokens=64");
  CHECK(known(step.time_us) - known(step.compute_us) == within(4, 3 * 2 * 0x1p20 * 8 / 1e3 * 1.02));
  CHECK(known(step.compute_us) == within(0.01, known(step_of("ranks=1 llm_tokens=64").time_us)));
  CHECK(known(step.gpu_pct) < 25);
  for (const char* shape : {"ranks=3 topology=ring", "platform=hgx-h100 ranks=16 llm_tokens=512"}) {
    CHECK(known(step_of(pipeline + shape, Fidelity::exact).time_us) ==
          within(0.1, known(step_of(pipeline + shape).time_us)));
  }
}

TEST_CASE("a timed step's compute replaces the model's") {
  const Outcome timed = step_of("ranks=2 workload_us=30000");
  CHECK(timed.compute_us == 30000);
  CHECK(known(timed.time_us) ==
        within(0.1, 30000 + 161 * collective_us("collective=all_reduce payload_bytes=16KiB")));
  CHECK(step_of("ranks=1 workload_us=30000").time_us == 30000);
}

TEST_CASE("weights that do not fit get a message and no figure") {
  const Outcome outcome = step_of("ranks=1 llm_parameters=70e9");
  CHECK(outcome.status == Status::deferred);
  CHECK(!outcome.time_us);
  CHECK(!outcome.tokens_per_s);
  CHECK_HOLDS(outcome.note,
              "140.0 GB, and do not fit the 128 GB of memory of 1 GPU; use at least 2 ranks");
  CHECK(step_of("ranks=1 llm_parameters=70e9 platform=hgx-h200").time_us);
}

TEST_CASE("an LLM's settings are checked, and follow a row to another step") {
  Cells cells;
  CHECK_HOLDS(refusal([&] { cells.setup("llm_layers=80"); }), "llm_hidden");
  const std::string model = "llm_layers=2 llm_hidden=64 llm_parameters=1e6 ";
  CHECK_HOLDS(refusal([&] { cells.setup(model + "workload=fft"); }), "has none");
  CHECK_HOLDS(refusal([&] { cells.setup(model + "llm_parallel=pipeline ranks=3"); }), "at most");
  CHECK(cells.setup(model).cell.software == "nccl");
  CHECK_HOLDS(cells.plan(model + "payload_bytes=5").warnings.at(0), "follow from the model");
  const Plan plan = cells.plan_of(
      {"p.csv",
       "llm_layers,llm_hidden,llm_parameters,collective,payload_bytes,protocol,channels\n"
       "80,8192,50e9,all_reduce,16384,low-latency,2\n"},
      "llm_tokens=4096");
  CHECK(plan.warnings.empty());
  CHECK(plan.rows.at(0).cell.payload == mebibytes(64));
  CHECK(plan.rows.at(0).cell.protocol == Protocol::bulk);
}

}  // namespace
}  // namespace wiretwin::sim
