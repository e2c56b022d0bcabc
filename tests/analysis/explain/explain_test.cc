#include "analysis/explain/explain.h"

#include <algorithm>
#include <stdexcept>

#include "analysis/explain/wording.h"
#include "model/rows/row_writer.h"
#include "sim/simulator.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin {
namespace {

using namespace testing;

constexpr std::string_view kSmallPackets = "software=daqiri payload_bytes=64 link_gbps=100";

Explanation explained(std::string_view settings, const Backend& backend = sim::Simulator()) {
  Cells cells;
  return explain(cells.plan(settings), backend, {.threads = 2}).at(0);
}

std::string text_of(const Explanation& explanation) {
  return format_explanations(std::span(&explanation, 1));
}

Trial trial_of(const Explanation& explanation, std::string_view words) {
  const auto found = std::ranges::find_if(
      explanation.trials, [&](const Trial& trial) { return trial.change.words == words; });
  REQUIRE_MESSAGE(found != explanation.trials.end(), words);
  return *found;
}

std::string first_advice(std::string_view settings) {
  const Trial first = explained(settings).trials.at(0);
  return first.helps ? settings_of(first.change) : "none";
}

constexpr std::string_view kPulses =
    "sender_platform=fpga hosts=5 pattern=incast sender_link_gbps=100 link_gbps=100 pfc=false "
    "transport=dpdk "
    "payload_bytes=8000 target_gbps=320 burst_us=100 burst_period_us=1000 switch.buffer=2MB "
    "duration_s=0.1";

TEST_CASE("an LLM's step is tried with what its owner could change, and never with overlap") {
  const std::string model = "llm_layers=80 llm_hidden=8192 llm_parameters=70e9 llm_precision=fp8 ";
  const Explanation decode = explained(model + "ranks=2 mtu=1500");
  CHECK(trial_of(decode, "two more Sparks").helps);
  CHECK_FALSE(trial_of(decode, "pipeline parallelism").helps);
  CHECK_FALSE(trial_of(decode, "the second rail").helps);
  CHECK_HOLDS(text_of(decode), "mtu=9000");
  CHECK(text_of(decode).find("overlap") == std::string::npos);
  const Explanation prefill = explained(model + "ranks=4 topology=ring llm_tokens=4096");
  CHECK(trial_of(prefill, "the second rail").helps);
  CHECK_FALSE(trial_of(prefill, "a switch").helps);
}

TEST_CASE("a cell that meets its target keeps up, with some headroom") {
  const std::string text =
      text_of(explained("transport=dpdk payload_bytes=8000 link_gbps=50 target_gbps=25"));
  CHECK_HOLDS(text, "It keeps up: 25 Gb/s");
  CHECK_HOLDS(text, "The headroom is 98%: the busiest stage, wire,");
  CHECK(text.find("Try first") == std::string::npos);
}

TEST_CASE("pulses that lose are told where, and what cures them") {
  const Explanation explanation = explained(kPulses);
  CHECK_HOLDS(text_of(explanation), "of the packets, at a switch");
  CHECK(explanation.trials.at(0).row.outcome.loss_pct == 0);
  for (const char* const cure :
       {"staggered bursts", "pausing in place of dropping", "larger switch buffers"}) {
    CHECK(trial_of(explanation, cure).helps);
  }
  CHECK(!trial_of(explanation, "deeper receive queues").helps);
}

TEST_CASE("the headroom of bursts ends where a queue overflows") {
  Cells cells;
  const std::string pulses = std::string(kPulses) + " switch.buffer=8MB link_gbps=50 burst_us=";
  const double longest = 60 * (1 + known(explained(pulses + "60").headroom_pct) / 100);
  CHECK(longest > 70);
  CHECK(cells.predict(pulses + std::to_string(longest)).loss_pct == 0);
  CHECK(cells.predict(pulses + std::to_string(longest * 1.02)).loss_pct > 0);
}

TEST_CASE("pauses cure nothing where the data is then never sent") {
  const Explanation explanation =
      explained(std::string(kPulses) + " link_gbps=25 burst_phase=staggered");
  CHECK(!trial_of(explanation, "pausing in place of dropping").helps);
  CHECK_HOLDS(text_of(explanation), "is then never sent");
}

TEST_CASE("a step that cuts the loss helps, and is taken again to end it" *
          doctest::skip(is_quick_run())) {
  const Explanation explanation = explained(
      "sender_platform=fpga transport=dpdk payload_bytes=8000 target_gbps=40 stall_us=7000 "
      "stall_period_us=500000 rx_depth=512 duration_s=0.5");
  CHECK(trial_of(explanation, "deeper receive queues").helps);
  CHECK(trial_of(explanation, "deeper receive queues, twice over").row.outcome.loss_pct == 0);
}

TEST_CASE("ping-pong is judged by its latency") {
  const Explanation explanation =
      explained("transport=roce direction=ping-pong payload_bytes=64KiB hosts=2");
  CHECK(trial_of(explanation, "more PCIe lanes").helps);
  CHECK(!trial_of(explanation, "cores twice as fast").helps);

  const Explanation small = explained(
      "transport=roce direction=ping-pong payload_bytes=64 topology=switch "
      "roce.inline_size=0");
  CHECK(settings_of(small.trials.at(0).change) == "roce.inline_size=64");
  CHECK(trial_of(small, "a direct cable").helps);
  CHECK(!trial_of(small, "more PCIe lanes").helps);
  CHECK_HOLDS(text_of(small), "Predicted: a latency of 2.");
}

TEST_CASE("no advice adds loss") {
  const Explanation explanation = explained("software=daqiri payload_bytes=64 target_gbps=5");
  const Trial unpaced = trial_of(explanation, "no pacing");
  CHECK(unpaced.gain_pct > 50);
  CHECK(unpaced.row.outcome.loss_pct > 0);
  CHECK(!unpaced.helps);
}

TEST_CASE("DPDK at 64 B wants a second receive queue") {
  const Explanation explanation = explained(kSmallPackets);
  const Trial& first = explanation.trials.at(0);
  CHECK(settings_of(first.change) == "rx_queues=2");
  CHECK(known(first.gain_pct) == within(15, 33));
  CHECK(first.row.outcome.bottleneck == "memory_rx");
  CHECK_FALSE(trial_of(explanation, "a second send queue").helps);
  CHECK_FALSE(trial_of(explanation, "a link twice as fast").helps);

  const std::string text = text_of(explanation);
  CHECK_HOLDS(text, "rx_worker      ####################  100%  the limit");
  CHECK_HOLDS(text, "wire           ##########..........");
  CHECK_HOLDS(text, "Try first: a second receive queue (rx_queues=2).");
  CHECK(text.find("a second send queue") > text.find("What would not help"));
}

TEST_CASE("perftest at 200 Gb/s on one rail wants the second rail") {
  for (const std::string settings : {"hosts=1", "hosts=2", "hosts=2 roce_op=write"}) {
    const Explanation explanation = explained("software=perftest link_gbps=200 " + settings);
    const Trial& first = explanation.trials.at(0);
    CHECK(first.change.words == "the second rail");
    CHECK(known(first.row.outcome.gbps) > 190);
    CHECK(first.row.outcome.bottleneck == "wire");
    CHECK(trial_of(explanation, "a second connection").gain_pct < 4);
  }
}

TEST_CASE("each kind of limit gets its own remedy") {
  const std::string roce = "transport=roce payload_bytes=4MiB link_gbps=100 ";
  CHECK(first_advice(roce + "mtu=1500") == "mtu=9000");
  CHECK(first_advice(roce + "target_gbps=10") == "target_gbps=0");
  CHECK(first_advice(roce + "link_gbps=25") == "link_gbps=50");
  CHECK(first_advice(roce + "workload=gemm overlap=false") == "overlap=true");
  CHECK(first_advice(roce + "workload=gemm workload_us=900") == "workload_us=450");
  CHECK(first_advice("transport=roce payload_bytes=4096 tx_depth=1") == "tx_depth=512");
  CHECK(first_advice(std::string(kSmallPackets) + " rx_queues=2 placement=shared") ==
        "placement=split");
  CHECK(first_advice("transport=tcp payload_bytes=1MiB mtu=9000 pairs=2 nic.interrupt_cores=1 "
                     "tcp.softirq_packet_cost=3000") == "nic.interrupt_cores=2");
}

TEST_CASE("a GPU that is called too often wants more data in each call") {
  CHECK(trial_of(explained("software=daqiri payload_bytes=1024 workload=gemm duration_s=1"),
                 "four times the data for each compute call")
            .helps);
}

TEST_CASE("a change's settings give its row, and every change suits a usual cell") {
  Cells cells;
  for (const std::string settings :
       {"transport=dpdk workload=fft platform=generic gpu.gpudirect=false link_gbps=10",
        "transport=roce roce_op=read link_gbps=10", "transport=udp link_gbps=1"}) {
    CAPTURE(settings);
    const Explanation explanation = explained(settings + " duration_s=5ms");
    CHECK(explanation.trials.size() >= changes_for(cells.setup(settings)).size());
    for (const Trial& trial : explanation.trials) {
      CAPTURE(trial.change.words);
      CHECK(identity(trial.row.cell) ==
            identity(cells.setup(settings + " duration_s=5ms " + settings_of(trial.change)).cell));
    }
  }
}

TEST_CASE("a change that the cell cannot take is left out") {
  const std::string text =
      text_of(explained("payload_bytes=8000 rails=2 pcie_gen=6 pcie_lanes=16"));
  for (const char* words : {"twice the payload", "the second rail", "PCIe gen", "PCIe lanes"}) {
    CHECK(text.find(words) == std::string::npos);
  }
}

TEST_CASE("two stages that are full together are relieved together") {
  const Explanation explanation = explained("software=perftest rails=2 pairs=4 link_gbps=230");
  CHECK(settings_of(explanation.trials.at(0).change) == "link_gbps=460 pcie_lanes=8");
  CHECK_FALSE(trial_of(explanation, "a link twice as fast").helps);
  CHECK_FALSE(trial_of(explanation, "more PCIe lanes").helps);
}

/// A machine that no simulator would describe.
class OddMachine final : public Backend {
 public:
  Row run(const Setup& setup) const override {
    const Cell& cell = setup.cell;
    if (cell.rails > 1) {
      throw std::runtime_error("it broke");
    }
    const double gbps = 10 + (cell.tx_queues > 1 ? 1 : 0) + (cell.batch > 64 ? 2 : 0) +
                        (cell.pcie_gen > 5 ? 30 : 0) - (cell.pairs > 1 ? 5 : 0);
    return {.cell = cell, .outcome = {.gbps = gbps, .loss_pct = cell.rx_depth > 4096 ? 0 : 0.1}};
  }
};

TEST_CASE("the ranking is the backend's: by effort, and then by gain") {
  const Explanation explanation = explained("", OddMachine());
  std::string helpful;
  for (const Trial& trial : explanation.trials) {
    helpful += trial.helps ? settings_of(trial.change) + ";" : "";
  }
  CHECK(helpful == "batch=256;tx_queues=2;rx_depth=16384;pcie_gen=6;");
  CHECK_HOLDS(text_of(explanation), "(rails=2): unknown, because it broke");
  CHECK_HOLDS(text_of(explanation), "(pairs=2): worse, -50%");
}

TEST_CASE("a cell without a rate gets no invented gain") {
  const Explanation deferred = explained("collective=broadcast ranks=5000");
  CHECK(deferred.trials.empty());
  CHECK_HOLDS(text_of(deferred), "No prediction: the simulator takes at most");

  // The message takes 86 ms.
  const Explanation silent = explained(
      "transport=roce payload_bytes=1GiB link_gbps=100 rails=2 pcie_lanes=16 "
      "duration_s=70ms");
  CHECK(silent.row.outcome.gbps == 0);
  const Trial faster = trial_of(silent, "a link twice as fast");
  CHECK(faster.helps);
  CHECK_FALSE(faster.gain_pct.has_value());
}

TEST_CASE("repeats are explained once, rows can be explained again, and the cells are limited") {
  Cells cells;
  const OddMachine machine;
  const auto explanations = explain(cells.plan("repeats=3 payload_bytes=64,128"), machine, {});
  REQUIRE(explanations.size() == 2);
  const std::vector<Row> rows = rows_of(explanations);
  CHECK(rows.size() == 2 + explanations[0].trials.size() + explanations[1].trials.size());
  const std::string csv = format_rows(std::span(rows).first(2), Format::csv);
  CHECK_HOLDS(csv, "change,change_settings,effort,gain_pct,helps\n");
  CHECK_HOLDS(csv, "larger batches,batch=256,tuning,20,true\n");

  const std::vector<Row> again = rows_of(explain(cells.plan_of({"e.csv", csv}), machine, {}));
  CHECK(again.back().extras.size() == rows.back().extras.size());

  const std::string ten = "=1,2,3,4,5,6,7,8,9,10 ";
  const Plan many = cells.plan("seed" + ten + "pairs" + ten + "batch" + ten + "hosts=1,2");
  CHECK_HOLDS(refusal([&] { explain(many, machine, {}); }), "at most 1000 cells");
}

TEST_CASE("a large collective wants the second rail, and a small one fewer hops") {
  const std::string reduce = "software=nccl collective=all_reduce ";
  CHECK(first_advice(reduce + "payload_bytes=64MiB") == "rails=2");
  const Explanation small = explained(reduce + "payload_bytes=1KiB ranks=16 algorithm=ring");
  CHECK(trial_of(small, "the tree algorithm").helps);
  CHECK_FALSE(trial_of(small, "a link twice as fast").helps);
  CHECK_HOLDS(text_of(small), "The limit is latency");
}

}  // namespace
}  // namespace wiretwin
