#include "analysis/diagnose/diagnose.h"

#include <algorithm>

#include "analysis/diagnose/faults.h"
#include "sim/simulator.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin {
namespace {

using namespace testing;

std::vector<Row> diagnosed(const std::string& settings, const std::string& csv,
                           unsigned threads = 1) {
  Cells cells;
  return diagnose(cells.plan_of({"m.csv", csv + "\n"}, settings), sim::Simulator(), std::nullopt,
                  {.threads = threads})
      .rows;
}

Diagnosis of(const Row& row) { return row.diagnosis.value_or(Diagnosis{.cause = "undiagnosed"}); }

Diagnosis last_of(const std::string& settings, const std::string& csv) {
  return of(diagnosed(settings, csv).back());
}

std::string writes(const std::string& more) {
  return "software=perftest roce_op=write hosts=2 " + more;
}

TEST_CASE("a cable plugged in while running holds every transport near 13 Gb/s") {
  for (const Row& row : diagnosed("hosts=2", R"(software,transport,payload_bytes,pairs,gbps
perftest,roce,65536,1,13.3
wiretwin,tcp,131072,4,13.0)")) {
    CHECK_HOLDS(of(row).cause, "a known Spark state");
    CHECK_HOLDS(of(row).evidence, "explains too: 1 of 1");
    CHECK_HOLDS(of(row).fix, "Reboot both ends with the cable in");
  }
  const Diagnosis elsewhere = last_of(writes("platform=generic link_gbps=200"), "gbps\n13.3");
  CHECK(elsewhere.cause.find("Spark") == std::string::npos);
}

TEST_CASE(
    "a slow latency is put down to a switch, to data that is not inline, or to nothing known") {
  const auto at = [](const std::string& settings, const std::string& latency) {
    return last_of(writes("direction=ping-pong payload_bytes=2 " + settings),
                   "latency_p50_us\n" + latency);
  };
  CHECK(at("", "1.5").cause.empty());
  CHECK(at("", "2.25").cause.starts_with("topology=switch: "));
  const Diagnosis fetched = at("topology=switch", "2.85");
  CHECK(fetched.cause.starts_with("roce.inline_size=0: "));
  CHECK_HOLDS(fetched.evidence, "Measured 2.85 us; the model gives 2.");
  CHECK_HOLDS(fetched.other_causes, "nic.blueflame=0");
  CHECK_HOLDS(at("", "15.5").fix, "idle states");
}

TEST_CASE("half of a link, however many streams, is one rail") {
  for (const Row& row : diagnosed(writes("rails=2"), "pairs,gbps\n2,109.2\n8,111.5")) {
    CHECK(of(row).cause.starts_with("rails=1: "));
    CHECK_HOLDS(of(row).cause, "one rail's ceiling");
    CHECK_HOLDS(of(row).fix, "Drive both rails");
  }
}

TEST_CASE("one rail that was asked for is no fault, but its ceiling is named") {
  for (const char* settings : {"pairs=4", "rails=2"}) {
    const Diagnosis diagnosis = last_of(writes(settings), "gbps\n111.5");
    CHECK(diagnosis.cause == "");
    CHECK_HOLDS(diagnosis.evidence, "rail's ceiling");
    CHECK_HOLDS(diagnosis.fix, "Drive both rails");
  }
}

TEST_CASE("a slow rail is still told of the other") {
  for (const Row& row : diagnosed(writes("pairs=4"), "gbps\n95\n99.6")) {
    CHECK_HOLDS(of(row).evidence, "rail's ceiling");
    CHECK_HOLDS(of(row).fix, "Drive both rails");
  }
}

TEST_CASE("small sends that collapse are RNR stalls, even if the row hides its depth") {
  const Diagnosis diagnosis =
      last_of("software=daqiri transport=roce", "payload_bytes,gbps\n8MB,83\n8192,0.006");
  CHECK(diagnosis.cause.starts_with("rnr_timer_ms=655.36"));
  CHECK_HOLDS(diagnosis.confirm, "out_of_buffer,rnr_nak_retry_err");
  CHECK_HOLDS(diagnosis.fix, "Post more receives");
  CHECK_HOLDS(diagnosis.fix, "shorten the timer");
}

TEST_CASE("more than the cable carries is a loop inside the NIC, or another cable") {
  const std::string settings = "software=daqiri payload_bytes=4096 link_gbps=100";
  const Row row = diagnosed(settings, "gbps\n105").front();
  CHECK(row.judgement.verdict == Verdict::impossible);
  CHECK_HOLDS(of(row).cause, "looped inside the NIC");
  CHECK_HOLDS(of(row).evidence, "impossible");
  CHECK_HOLDS(of(row).confirm, "_phy");
  CHECK_HOLDS(of(row).other_causes, "link_gbps=200");
  CHECK(last_of(settings + " hosts=2", "gbps\n105").cause.starts_with("link_gbps=200"));
  CHECK_HOLDS(last_of(settings, "gbps\n333").cause, "impossible on this link");
}

TEST_CASE("silent PHY counters show a loop, whatever the rate") {
  const std::string header = "gbps,packets,phy_packets\n";
  CHECK_HOLDS(last_of("link_gbps=100", header + "97.8,3e8,12").cause, "looped inside the NIC");
  CHECK(last_of("link_gbps=100", header + "97.8,3e8,3e8").cause == "");
}

TEST_CASE("a time shorter than the wire needs left the link out") {
  const std::string settings = "transport=roce payload_bytes=4MiB link_gbps=50";
  const Row row = diagnosed(settings, "latency_p50_us\n62").front();
  CHECK(row.judgement.verdict == Verdict::impossible);
  CHECK(of(row).cause == "the link was not in the timed part");
  CHECK_HOLDS(of(row).evidence, "the wire alone needs 671.1 us");
  CHECK(last_of(settings, "latency_p50_us\n700").cause == "");
}

TEST_CASE("half the packet rate is placement") {
  const auto rows = diagnosed("software=daqiri payload_bytes=64 batch=1024", "gbps\n9\n20");
  CHECK(of(rows[0]).cause.starts_with("placement="));
  CHECK_HOLDS(of(rows[0]).cause, "unpinned or in different clusters");
  CHECK_HOLDS(of(rows[0]).fix, "cores 5-9 or 15-19");
  CHECK(of(rows[1]).cause == "");
}

TEST_CASE("a brief trial still lets a slow receiver's pool fill, and so shows all its loss") {
  const std::string settings = "software=daqiri payload_bytes=64 batch=1024";
  const Outcome apart = Cells().predict(settings + " placement=cross-cluster");
  const Diagnosis diagnosis =
      last_of(settings, "gbps,loss_pct\n" + std::to_string(known(apart.gbps)) + "," +
                            std::to_string(known(apart.loss_pct)));
  CHECK(diagnosis.cause.starts_with("placement=cross-cluster"));
}

TEST_CASE("unpaced UDP dies in the socket buffer") {
  const Diagnosis worse =
      last_of("transport=udp payload_bytes=8000",
              "socket_buffer_bytes,gbps,loss_pct,drops_socket,drops_ring\n425984,6,50,2e6,40");
  CHECK_HOLDS(worse.cause, "the socket buffer overflows");
  CHECK_HOLDS(worse.evidence, "lost 50.0%, most of it at the socket buffer");
  CHECK_HOLDS(worse.evidence, "granted 425984 B");
  CHECK_HOLDS(worse.evidence, "loss-free rate near the 6.00 Gb/s");

  const std::string settings = "software=daqiri transport=udp payload_bytes=8000";
  const double gbps = Cells().gbps(settings);
  const Diagnosis as_predicted =
      last_of(settings, "gbps,loss_pct\n" + std::to_string(1.03 * gbps) + ",55");
  CHECK(as_predicted.cause == "");
  CHECK_HOLDS(as_predicted.evidence, "The socket buffer overflows; it is assumed to hold 212992 B");
  const std::string lead = "The highest loss-free rate is ";
  const std::size_t place = as_predicted.evidence.find(lead);
  REQUIRE(place != std::string::npos);
  const double loss_free = std::stod(as_predicted.evidence.substr(place + lead.size()));
  const auto loss_at = [&](double share) {
    return known(
        Cells().predict(settings + " target_gbps=" + std::to_string(share * loss_free)).loss_pct);
  };
  CHECK(loss_at(0.98) == 0);
  CHECK(loss_at(1.05) > 0);
  CHECK_HOLDS(as_predicted.fix, "Pace the sender");
}

TEST_CASE("loss at large packets alone is a limit on bytes: PCIe") {
  const auto rows = diagnosed("hosts=2 link_gbps=100", R"(payload_bytes,target_gbps,gbps,loss_pct
64,10,10,0
1024,87,52.2,40)");
  CHECK(of(rows[0]).cause == "");
  const Diagnosis diagnosis = of(rows[1]);
  CHECK(diagnosis.cause.starts_with("pcie_"));
  CHECK_HOLDS(diagnosis.cause + diagnosis.other_causes, "pcie_lanes=2");
  CHECK_HOLDS(diagnosis.cause + diagnosis.other_causes, "pcie_gen=4");
  CHECK_HOLDS(diagnosis.evidence, "the limit is bytes, not packets");
  CHECK_HOLDS(diagnosis.confirm, "lspci");
  CHECK_HOLDS(diagnosis.fix, "Check the PCIe link before adding cores");
}

TEST_CASE("a limit on bytes is not blamed on cores that move more packets elsewhere") {
  const auto at = [](const std::string& gbps) {
    return last_of("software=daqiri link_gbps=100",
                   "payload_bytes,gbps,loss_pct\n64,20,0\n1024," + gbps + ",40");
  };
  for (const char* gbps : {"58.7", "65"}) {
    CHECK_HOLDS(at(gbps).evidence, "bytes, not packets");
    CHECK_HOLDS(at(gbps).fix, "Check the PCIe link before adding cores");
  }
  // No PCIe link gives this rate.
  CHECK_HOLDS(at("65").cause, "bytes, not packets");
}

TEST_CASE("receiving that waits for the GPU is found") {
  const std::string settings = "transport=roce payload_bytes=4MiB workload=gemm link_gbps=100";
  const Diagnosis diagnosis =
      last_of(settings, "gbps\n" + std::to_string(Cells().gbps(settings + " overlap=false")));
  CHECK_HOLDS(diagnosis.cause + diagnosis.other_causes, "overlap=false");
}

TEST_CASE("unit mistakes") {
  const Diagnosis mebibytes = last_of(writes("link_gbps=50"), "gbps,pps\n41.0,81920");
  CHECK_HOLDS(mebibytes.cause, "MiB/s were taken for MB/s");
  CHECK_HOLDS(mebibytes.evidence, "make 42.95 Gb/s");
  const Diagnosis paced = last_of(writes("mtu=1500 target_gbps=42.95"), "gbps\n41.0");
  CHECK_HOLDS(paced.cause, "MiB/s were taken for MB/s");
  CHECK_HOLDS(last_of(writes("link_gbps=100"), "gbps\n12.25").other_causes +
                  last_of(writes("link_gbps=100"), "gbps\n12.25").cause,
              "GB/s were taken for Gb/s");
  CHECK_HOLDS(last_of(writes("link_gbps=100"), "gbps\n11680").evidence, "the figure is 97.98 Gb/s");
  CHECK_HOLDS(last_of(writes("link_gbps=100 direction=both"), "gbps\n194").cause,
              "the sum of both directions");
}

TEST_CASE("a run without a result has failed, and is not slow") {
  const auto rows = diagnosed("", "gbps,status,note\n0,measured,\n,failed,refused\n,deferred,");
  CHECK_HOLDS(of(rows[0]).cause, "the run failed");
  CHECK_HOLDS(of(rows[1]).cause, "the run failed");
  CHECK(of(rows[1]).evidence == "refused");
  CHECK(of(rows[2]).cause == "");
}

TEST_CASE("two causes come with a measurement that tells them apart") {
  const Diagnosis diagnosis = last_of(writes("rails=2 pairs=2"), "gbps\n108");
  CHECK_HOLDS(diagnosis.other_causes, "To tell the first two apart, measure cpu_tx_pct");
  CHECK(last_of(writes("rails=2 pairs=2"), "gbps,cpu_tx_pct\n111,100").cause.starts_with("rails"));
  CHECK(last_of(writes("rails=2 pairs=2"), "gbps,cpu_tx_pct\n111,200").cause.starts_with("pcie_"));
}

TEST_CASE("the cells around decide between causes that one figure cannot") {
  // A slow link would also hold back the two-rail cell; a slow PCIe link doubles with the rails.
  const auto cause_beside = [](const std::string& two_rails) {
    return last_of("transport=roce payload_bytes=1MiB hosts=2",
                   "rails,pairs,gbps\n2,2," + two_rails + "\n1,1,50.5")
        .cause;
  };
  CHECK_HOLDS(cause_beside("49"), "link_gbps=50");
  CHECK_HOLDS(cause_beside("106"), "pcie_");
}

TEST_CASE("where none fits it says so, and a healthy cell gets no cause") {
  const auto rows = diagnosed(writes("link_gbps=100"), "gbps\n0.2\n97\n95.5\n99.5");
  CHECK(of(rows[0]).cause == "none fits");
  CHECK(of(rows[1]).cause == "");
  CHECK(of(rows[1]).evidence == "");
  CHECK(of(rows[2]).cause == "");
  CHECK(rows[3].judgement.verdict == Verdict::impossible);
  CHECK_HOLDS(of(rows[3]).evidence, "noise or a timing error");
  CHECK_HOLDS(of(rows[3]).confirm, "_phy");
}

TEST_CASE("an earlier diagnosis in the file is replaced") {
  CHECK(last_of(writes("link_gbps=100"), "gbps,cause\n98,old").cause == "");
}

TEST_CASE("threads change nothing") {
  const std::string csv = "payload_bytes,gbps\n64KiB,24.4\n1MiB,24.6\n8MB,49\n64KiB,24.3";
  CHECK(format_diagnoses(diagnosed(writes(""), csv, 3)) ==
        format_diagnoses(diagnosed(writes(""), csv, 1)));
}

TEST_CASE("the report gives each cause once, and keeps a note from driving the terminal") {
  const std::string text = format_diagnoses(diagnosed(
      writes("link_gbps=100"), "gbps,status,note\n24.5,,\n24.4,,\n98,,\n,failed,a\x1b[2Jb"));
  CHECK_HOLDS(text, "Rows      1 (roce, 64 KiB), 2 (roce, 64 KiB)\n  Cause     link_gbps=25");
  CHECK_HOLDS(text, "Evidence  a [2Jb");
  CHECK(text.find("3 (roce") == std::string::npos);
}

TEST_CASE("a mistake in the list of faults is refused with its line") {
  const auto refused = [](const std::string& entry) {
    return refusal([&] { diagnosing::read_faults({"f.yaml", "faults:\n  one: " + entry}); });
  };
  CHECK_HOLDS(refused("{lower: {link_gbs: [1]}}"), "f.yaml:2: 'link_gbs': no such setting");
  CHECK_HOLDS(refused("{odd: 2}"), "no such key");
  CHECK_HOLDS(refused("{cause: x}"), "needs a cause, a confirm and a fix");
}

TEST_CASE("an all-gather flat at 3 GB/s is told its shortfall, and to check NCCL's transport") {
  for (const Row& row : diagnosed("software=nccl collective=all_gather ranks=2",
                                  "payload_bytes,time_us\n16777216,2800\n67108864,11150")) {
    CHECK(of(row).cause.starts_with("transport=tcp: "));
    CHECK_HOLDS(of(row).evidence, "% of the expected rate");
    CHECK_HOLDS(of(row).fix, "Check NCCL's transport");
  }
  const std::string gather = "software=nccl collective=all_gather payload_bytes=16MiB ";
  CHECK_HOLDS(last_of(gather, "time_us\n2800").evidence,
              "3.00 GB/s of bus bandwidth; the model gives 1");
  CHECK_HOLDS(last_of(gather, "time_us\n900000").fix, "Check NCCL's transport");
  CHECK(last_of(gather + "transport=tcp", "time_us\n2500").cause.starts_with("transport=tcp: "));
}

TEST_CASE("a collective at one rail's rate names the rails") {
  const std::string reduce = "software=nccl collective=all_reduce payload_bytes=64MiB mtu=1500 ";
  CHECK(last_of(reduce + "rails=2", "time_us\n5000").cause.starts_with("rails=1: "));
  CHECK(last_of(reduce, "time_us\n5000").cause == "");
}

TEST_CASE("discards without pause frames mean that PFC is off") {
  const Diagnosis diagnosis = last_of(writes(""), "gbps,drops_switch,pause_frames\n40,322000,0");
  CHECK(diagnosis.cause.starts_with("pfc=false: "));
  CHECK_HOLDS(diagnosis.evidence, "322000");
  CHECK_HOLDS(diagnosis.confirm, "PFC and MTU per port, and which RDMA counters moved");
  CHECK(last_of(writes(""), "gbps,drops_switch,pause_frames\n111,0,50").cause == "");
}

}  // namespace
}  // namespace wiretwin
