// Whole print-outs, as the commands judge them.
#include <algorithm>

#include "analysis/compare.h"
#include "analysis/diagnose/assessment.h"
#include "analysis/diagnose/diagnose.h"
#include "analysis/diagnose/set_up/inference.h"
#include "analysis/import/import.h"
#include "sim/simulator.h"
#include "tests/analysis/diagnose/tool_output.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin {
namespace {

using namespace testing;

struct Answer {
  std::vector<Row> rows;
  std::string text;   ///< On one line.
  std::string cause;  ///< The last row's that has one.
};

/// It also checks that `compare` agrees.
Answer answer_to(const std::string& paste, const std::vector<std::string>& settings = {}) {
  Cells cells;
  const sim::Simulator simulator;
  const Plan plan = with_inferred_set_ups(
      plan_any_results({"paste", paste}, read_overrides(settings), cells.catalog()),
      cells.catalog(), simulator);
  Answer answer{diagnose(plan, simulator, std::nullopt, {}).rows};
  answer.text = format_diagnoses(answer.rows);
  std::ranges::replace(answer.text, '\n', ' ');
  const std::vector<Row> compared =
      assess(plan, predict_measured(plan, simulator, {}), simulator, std::nullopt);
  for (std::size_t i = 0; i < compared.size(); ++i) {
    CHECK(is_finding(compared[i]) == has_cause(answer.rows[i]));
    answer.cause = has_cause(answer.rows[i]) ? answer.rows[i].diagnosis.value_or(Diagnosis{}).cause
                                             : answer.cause;
  }
  return answer;
}

std::string printed(const std::string& settings, std::vector<Timing> timings,
                    bool is_verbose = false) {
  for (Timing& timing : timings) {
    timing.second_speed = timing.second_speed > 0 ? timing.second_speed : timing.speed;
  }
  return tool_output(Cells().setup(settings).cell, timings, is_verbose);
}

/// On two Sparks, where bus bandwidth in GB/s is an eighth of the speed.
std::string all_reduce(const std::vector<Timing>& timings, const std::string& settings = "",
                       bool is_verbose = false) {
  return printed("software=nccl collective=all_reduce " + settings, timings, is_verbose);
}

std::string write_bw(double gbps, const std::string& settings = "") {
  return printed("software=perftest roce_op=write " + settings, {{0x1p16, gbps}});
}

std::string on_another_card(std::string paste) {
  return paste.replace(paste.find("rocep1s0f0"), 10, "mlx5_4");
}

TEST_CASE("the figures tell the rails and the MTU, and what more would give") {
  const Answer one = answer_to(all_reduce({{0x1p28, 108}, {0x1p29, 110}}));
  CHECK(one.text.starts_with("Healthy. Measured 13.75 GB/s of bus bandwidth at 512 MiB"));
  CHECK_HOLDS(one.text, "one rail, going by the figures; both rails would give 2");
  CHECK_HOLDS(one.text, "NCCL_IB_HCA");
  const Answer small_frames = answer_to(all_reduce({{0x1p31, 162}}));
  CHECK_HOLDS(small_frames.text, "two rails at MTU 1500");
  CHECK_HOLDS(small_frames.text, "MTU 9000 would give 24");
  CHECK_HOLDS(small_frames.rows[0].outcome.note, "inferred from the figures: rails=2 mtu=1500");
  CHECK(answer_to(all_reduce({{0x1p31, 190}})).rows[0].cell.mtu == Bytes{9000});
  CHECK(answer_to(all_reduce({{0x1p29, 110}}), {"rails=2"}).cause.starts_with("rails=1: "));
}

TEST_CASE("a collapse is sockets, unless the log says that NCCL used RDMA" *
          doctest::skip(is_quick_run())) {
  const std::vector<Timing> slow{{0x1p29, 22}, {0x1p30, 22.5}};
  CHECK(answer_to(all_reduce(slow)).cause.starts_with("transport=tcp: "));
  CHECK(answer_to(all_reduce({{0x1p29, 0.9}})).cause.starts_with("transport=tcp: "));
  CHECK(answer_to(all_reduce(slow, "transport=tcp", true)).cause.starts_with("transport=tcp: "));
  const Answer recabled = answer_to(all_reduce(slow, "rails=2", true));
  CHECK(recabled.text.starts_with("At fault: a known Spark state"));
  CHECK(recabled.text.find("tcp") == std::string::npos);
  CHECK(recabled.text.find("NET/IB") == std::string::npos);
}

TEST_CASE(
    "another tool's healthy figure in the paste refutes a slow link, but not one after a repair") {
  const std::string slow = all_reduce({{0x1p30, 22.5}}, "rails=2", true);
  const Answer mixed = answer_to(write_bw(109) + slow);
  CHECK(!mixed.cause.empty());
  CHECK(mixed.text.find("Spark state") == std::string::npos);
  CHECK(mixed.text.find("link_gbps=25") == std::string::npos);
  const Answer repaired = answer_to(write_bw(13.2) + write_bw(109));
  CHECK_HOLDS(repaired.cause, "a known Spark state");
  CHECK(!has_cause(repaired.rows[1]));
}

TEST_CASE("clients that overlap in part may add up to a little more than the link carries") {
  std::string second = write_bw(97.3, "mtu=1500");
  second.replace(second.find("rocep1s0f0"), 10, "roceP2p1s0f0");
  const Answer both = answer_to(write_bw(92.6, "mtu=1500") + second);
  CHECK(both.text.starts_with("Healthy."));
  CHECK(both.rows.size() == 2);
}

TEST_CASE("a latency between a direct cable's and a switch's is healthy") {
  const std::string ping = "software=perftest roce_op=write direction=ping-pong";
  CHECK(answer_to(printed(ping, {{2, 1 / 1.9}})).text.starts_with("Healthy."));
}

TEST_CASE("a full 10 Gb/s link is healthy beside the word Spark, and its collapse is not") {
  const auto run = [](double gbps) {
    return printed("software=iperf3 transport=tcp", {{0x1p17, gbps}});
  };
  CHECK(answer_to("I may buy a Spark.\n" + run(9.41)).text.starts_with("Healthy."));
  CHECK(answer_to(run(9.41) + run(0.61)).text.starts_with("At fault"));
}

TEST_CASE("a dip is reported as that, and a slow first timing as a cold start") {
  const Answer dip =
      answer_to(all_reduce({{0x1p25, 104}, {0x1p26, 30}, {0x1p27, 108}, {0x1p28, 110}}));
  CHECK(dip.text.starts_with("Healthy, but for a dip."));
  CHECK_HOLDS(dip.rows[1].judgement.reason, "a dip at one size");
  CHECK(dip.rows[1].judgement.verdict == Verdict::unchecked);
  CHECK(answer_to(all_reduce({{0x1p25, 104}, {0x1p26, 106}, {0x1p27, 108}, {0x1p28, 70}})).cause ==
        "");
  CHECK_HOLDS(answer_to(all_reduce({{0x1p26, 25, 106}, {0x1p27, 108}})).cause, "a cold start");
  CHECK(answer_to(all_reduce({{0x1p26, 106}, {0x1p27, 25, 108}})).cause == "");
}

TEST_CASE("other GPUs are judged as what they are, or not at all") {
  const std::string h100 = all_reduce({{0x1p28, 1850}}, "platform=hgx-h100 ranks=8");
  const Answer healthy = answer_to(h100);
  CHECK(healthy.rows[0].judgement.verdict == Verdict::ok);
  CHECK_HOLDS(healthy.text, "hgx-h100");
  const Answer over_pcie = answer_to(all_reduce({{0x1p28, 80}}, "platform=hgx-h100 ranks=8"));
  CHECK_HOLDS(over_pcie.cause, "NVLinks");
  CHECK(over_pcie.text.find("Spark") == std::string::npos);

  std::string other = all_reduce({{0x1p28, 30}});
  for (int rank = 0; rank < 2; ++rank) {
    other.replace(other.find("GB10"), 4, "L40S");
  }
  const Answer unknown = answer_to(other);
  CHECK(unknown.text.starts_with("Unchecked: no built-in platform has the GPU 'NVIDIA L40S'"));
  CHECK_HOLDS(unknown.text, "--set platform=NAME");
  CHECK(answer_to(other, {"platform=x86-cx6"}).rows[0].judgement.verdict != Verdict::unchecked);
}

TEST_CASE("a Spark's link below its port's rate is a cause, unless another client may share it") {
  CHECK(answer_to(write_bw(97.9)).cause.starts_with("link_gbps=100: "));
  CHECK(answer_to(write_bw(101)).cause == "");
  CHECK_HOLDS(answer_to("$ ib_write_bw -p 12001 far\n" + write_bw(97.9)).text,
              "half of a shared link");
}

TEST_CASE("an unnamed machine is healthy if it fills a link, and else unchecked") {
  CHECK_HOLDS(answer_to(on_another_card(write_bw(391))).text, "fits a 400 Gb/s link");
  CHECK_HOLDS(answer_to(on_another_card(write_bw(24.4))).text, "fits a 25 Gb/s link");
  CHECK(answer_to(on_another_card(write_bw(62))).text.starts_with("Unchecked: "));
  CHECK_HOLDS(answer_to(on_another_card(write_bw(13.2))).text, "if these are Sparks");
  const Answer collapsed = answer_to(on_another_card(write_bw(0.3)));
  CHECK(!collapsed.cause.empty());
  CHECK(collapsed.text.find("Spark") == std::string::npos);
}

TEST_CASE("a link's rate does not make an unnamed machine a Spark") {
  const Answer full = answer_to(on_another_card(write_bw(97.9)), {"link_gbps=100"});
  CHECK(full.text.starts_with("Healthy."));
  CHECK(full.rows[0].cell.platform == "generic");
  const Answer half = answer_to(on_another_card(write_bw(52)), {"link_gbps=100"});
  CHECK(!half.cause.empty());
  CHECK(half.rows[0].cell.platform == "generic");
}

TEST_CASE("many retransmissions are a lossy path on any machine, unless the link is full") {
  const auto run = [](const std::string& gbps, const std::string& retransmissions) {
    const std::string line = "[5] 0.00-10.00 sec 3 GBytes " + gbps + " Gbits/sec ";
    return answer_to(line + retransmissions + " sender\n" + line + "receiver\n");
  };
  CHECK_HOLDS(run("3.10", "50000").cause, "the path loses packets");
  CHECK(run("3.10", "500").cause == "");
  CHECK(run("9.41", "100000").cause == "");
}

TEST_CASE("no cause goes against what the tool printed, and none is a unit mistake") {
  for (const double gbps : {12.25 / 0.9, 45.0, 68.0, 78.0, 104.0}) {
    const std::string text = answer_to(write_bw(gbps), {"link_gbps=200"}).text;
    for (const char* refuted : {"tx_depth=", "mtu=", "unit mistake"}) {
      CHECK(text.find(refuted) == std::string::npos);
    }
  }
  CHECK_HOLDS(answer_to("$ ib_write_bw --use_cuda=0 far\n" + on_another_card(write_bw(78))).text,
              "not a Spark's");
}

TEST_CASE("loopback has no cause in a NIC, and unequal directions are not averaged away") {
  const std::string loop =
      "[5] local 127.0.0.1 port 1 connected to 127.0.0.1 port 2\n"
      "[5] 0.00-10.00 sec 15 GBytes 13.1 Gbits/sec 0 sender\n"
      "[5] 0.00-10.00 sec 15 GBytes 13.1 Gbits/sec receiver\n";
  CHECK(answer_to(loop).text.starts_with("Unchecked: no NIC was in the path"));
  const std::string as_spark = answer_to(loop, {"platform=dgx-spark"}).text;
  for (const char* refuted : {"cable", "link_gbps", "PCIe"}) {
    CHECK(as_spark.find(refuted) == std::string::npos);
  }
  CHECK_HOLDS(answer_to("[5][TX-C] 0.00-10.00 sec 46 GBytes 40.0 Gbits/sec 0 sender\n"
                        "[7][RX-C] 0.00-10.00 sec 5 GBytes 4.00 Gbits/sec receiver\n")
                  .text,
              "40 Gb/s one way against 4 the other");
}

TEST_CASE("a latency may have passed a switch, but not ten") {
  const auto latency = [](double us) {
    return answer_to(printed("software=perftest roce_op=write direction=ping-pong", {{2, 1 / us}}));
  };
  CHECK_HOLDS(latency(1.47).text, "a direct cable");
  CHECK_HOLDS(latency(2.2).text, "through a switch");
  CHECK(latency(15).rows[0].judgement.verdict == Verdict::slow);
}

TEST_CASE("a collective that counts RNR stalls is slow for those") {
  const Answer answer = answer_to(
      "software,collective,payload_bytes,time_us,rnr_retries\n"
      "nccl,all_reduce,4MiB,5000,20\nnccl,all_reduce,64MiB,5000,1\n");
  CHECK(answer.cause.starts_with("RNR stalls"));
  CHECK(!has_cause(answer.rows[1]));
}

}  // namespace
}  // namespace wiretwin
