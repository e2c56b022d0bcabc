// What people, terminals and schedulers do to a print-out, and what else it tells.
#include <fmt/format.h>

#include <sstream>

#include "tests/import/imports.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin {
namespace {

using namespace testing;

constexpr std::string_view kWhatWasRead = "source status payload_bytes pairs ranks gbps time_us";
constexpr auto kTextPastes =
    std::to_array<const char*>({"write_bw.txt", "read_lat.txt", "iperf3_tcp.txt", "iperf2.txt",
                                "all_gather.log", "testpmd.txt", "two_clients.txt"});

template <class Change>
std::string with_each_line(const std::string& text, Change change) {
  std::istringstream lines(text);
  std::string changed;
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    changed += change(line, ++number) + "\n";
  }
  return changed;
}

/// An all-reduce on GPUs of that name, whose `busbw` is for `ranks`, after `lead`.
std::string nccl_log(const std::string& lead, int ranks, const std::vector<int>& listed = {0, 1},
                     const std::string& gpu = "NVIDIA GB10", int each = 1) {
  std::string log = lead + "\n# Collective test starting: all_reduce_perf\n";
  for (const int rank : listed) {
    log += fmt::format("#  Rank {0} Group 0 Pid 7 on h{1} device {2} [0000:1{2}:00] {3}\n", rank,
                       rank / each, rank % each, gpu);
  }
  return log + fmt::format(
                   "# size count type redop root time algbw busbw #wrong\n"
                   "1000000000 1000 float sum -1 10000 100.00 {:.2f} 0\n",
                   200.0 * (ranks - 1) / ranks);
}

TEST_CASE("ranks, time stamps, pods and line numbers before the lines change nothing") {
  for (const char* name : kTextPastes) {
    for (const char* label :
         {" {}: ", "2031-01-02T03:04:{:02}.5Z ", "[pod/job-x7/main] ", "[1,{}]<stdout>:", "[{}] ",
          "Jan 02 03:04:{:02} far job[12]: ", "near-1  | ", "(worker pid={}) ", "{}\t"}) {
      CAPTURE(std::string(name) + " " + label);
      const std::string paste =
          with_each_line(fixture(name), [&](const std::string& line, int number) {
            return fmt::format(fmt::runtime(label), number) + line;
          });
      CHECK(shown(imported(paste), kWhatWasRead) == shown(imported(fixture(name)), kWhatWasRead));
    }
  }
}

TEST_CASE("clients whose summaries are mixed line by line are added up") {
  std::string paste;
  for (const char* line :
       {"Connecting to host 198.18.0.2, port 5201",
        "[  5] local 198.18.0.1 port 40000 connected to 198.18.0.2 port 5201",
        "[ ID] Interval           Transfer     Bitrate         Retr",
        "[  5]   0.00-10.00  sec  27.9 GBytes  24.0 Gbits/sec    0   sender",
        "[  5]   0.00-10.00  sec  27.9 GBytes  24.0 Gbits/sec        receiver", "iperf Done."}) {
    paste += fmt::format("s1:  {0}\ns2:  {0}\ns3:  {0}\n", line);
  }
  CHECK(shown(imported(paste), "status pairs gbps") == "measured 3 72");
}

TEST_CASE("a run of one rank is no measurement of a network") {
  CHECK_HOLDS(refusal([] { imported(nccl_log("", 1, {0})); }), "one rank");
}

TEST_CASE("a launcher's tag within a row changes nothing") {
  const std::string paste = with_each_line(fixture("all_gather.log"), [](const std::string& line,
                                                                         int) {
    return "[0] " + (line.find("-1 ") != std::string::npos ? edited(line, "-1 ", "-1[0] ") : line);
  });
  CHECK(shown(imported(paste), "time_us") == "250 | 800 | 2000");
}

TEST_CASE("lines that a terminal wrapped are joined again") {
  for (const std::size_t width : {60UL, 80UL, 100UL}) {
    const std::string paste = with_each_line(fixture("all_gather.log"), [&](std::string line, int) {
      return line.size() > width ? line.insert(width, "\n") : line;
    });
    CHECK(shown(imported(paste), "time_us") == "250 | 800 | 2000");
  }
}

TEST_CASE("prose makes no failed row") {
  for (const char* name : kTextPastes) {
    const std::string paste =
        "I ran ib_write_bw and all_reduce_perf.\nFailed to see why size and algbw differ.\n" +
        fixture(name) +
        "The algbw column is size over time; busbw and nThread confuse me.\n2 nodes\n"
        "Test failure is what I fear. It began at [  5] 0.00-1.00 sec 1.1 GBytes 9.4 Gbits/sec\n";
    CAPTURE(std::string(name));
    CHECK(shown(imported(paste), "status").find("failed") == std::string::npos);
  }
  CHECK_HOLDS(refusal([] { imported("ib_write_bw was slow today\n"); }), "expected results");
  const std::string log = fixture("all_gather.log");
  CHECK(shown(imported(log.substr(0, log.find("    16000000")) + "...\n"), "status") ==
        "measured | measured");
}

TEST_CASE("a shortened list of ranks, or none, still gives their number") {
  const auto shape = [](int ranks, const std::vector<int>& listed) {
    return shown(imported(nccl_log("", ranks, listed, "NVIDIA A100-SXM4-80GB", 8)), "ranks hosts");
  };
  CHECK(shape(16, {0, 7, 8, 15}) == "16 2");
  CHECK(shape(32, {0, 1, 2}) == "32 4");
  CHECK(shape(4, {0, 1, 2, 3}) == "4 1");
  CHECK(shown(imported(edited(nccl_log("", 2), "on h1", "on h0")), "ranks hosts") == "2 2");
  CHECK(shown(imported("  1048576  262144  float  sum  -1  100.0  10.49  15.73  0  101.0  10.38  "
                       "15.57  0\n"),
              "collective ranks time_us") == "all_reduce 4 100");
}

TEST_CASE("NCCL's variables and INFO lines tell the transport, the rails and the protocol") {
  const auto told = [](const std::string& lead) {
    return shown(imported(nccl_log(lead, 2)), "transport rails protocol");
  };
  CHECK(told("export NCCL_IB_HCA=rocep1s0f1,roceP2p1s0f1") == "roce 2 bulk");
  CHECK(told("mpirun -x NCCL_IB_HCA=rocep1s0f0,rocep1s0f1 -x NCCL_PROTO=LL \\") ==
        "roce 1 low-latency");
  CHECK(told("$ NCCL_IB_DISABLE=1 ./all_reduce_perf") == "tcp 1 bulk");
  CHECK(told("I have not tried NCCL_IB_DISABLE=1 yet") == "roce 1 bulk");
  CHECK(told("h0:1:1 [0] NCCL INFO NET/IB : Using [0]rocep1s0f0:1/RoCE [1]roceP2p1s0f0:1/RoCE") ==
        "roce 2 bulk");
  CHECK(shown(imported(nccl_log("$ NCCL_NET=Socket ./all_reduce_perf", 2) + nccl_log("", 2)),
              "transport") == "tcp | roce");
}

TEST_CASE("nccl-tests' columns are taken from its header") {
  const std::string wide =
      "# size count type redop root time algbw busbw #wrong i_min i_max time algbw busbw #wrong "
      "i_min "
      "i_max\n1000000 1000 float sum -1 100.0 10.00 10.00 0 99.0 101.0 125.0 8.00 8.00 0 99.0 "
      "130.0\n";
  CHECK(imported(wide).rows.at(0).extras.at(0).text == "125");
  CHECK(shown(imported(edited(wide, "8.00 0", "8.00 3")), "status") == "failed");
  CHECK(shown(imported(edited(edited(wide, "root time", "root cputime"), "100.0", "3.0")),
              "time_us") == "100");
}

TEST_CASE("clients that ran at once are one row, and a server's echo is none") {
  const std::string text = fixture("two_clients.txt");
  constexpr std::string_view kColumns = "rails pairs gbps flow_gbps_min flow_gbps_max";
  CHECK(shown(imported(text), kColumns) == "2 2 193 96 97");
  CHECK(shown(imported(text.substr(text.find("       RDMA"))), kColumns) == "2 2 193 96 97");
  CHECK(shown(imported("* Waiting for client to connect... *\n" +
                       text.substr(text.find("       RDMA"))),
              "gbps") == "96");

  const std::string one = fixture("write_bw.txt");
  const std::string first = one.substr(one.find('\n') + 1);
  const std::string second = edited(edited(first, "rocep1", "roceP2p1"), "90.00", "91.00");
  const std::string commands = "$ ib_write_bw -p 1 a &\n$ ib_write_bw -p 2 b &\n";
  CHECK(shown(imported(commands + first + second), kColumns) == "2 4 181 90 91");
  CHECK(shown(imported(first + second), "gbps") == "90 | 91");
}

TEST_CASE("iperf3's clients that ran at once are one row") {
  const auto summary = [](const std::string& title, const std::string& gbps) {
    return fmt::format(
        "{0}:  [ ID] Interval Transfer Bitrate Retr\n"
        "{0}:  [  5] 0.00-10.00 sec 40.0 GBytes {1} Gbits/sec 0 sender\n"
        "{0}:  [  5] 0.00-10.00 sec 40.0 GBytes {1} Gbits/sec receiver\n{0}:  iperf Done.\n",
        title, gbps);
  };
  const std::string start =
      "s1:  Connecting to host 198.18.0.2, port 5101\ns2:  Connecting to host 198.18.0.2, port "
      "5102\n"
      "s1:  [  5] local 198.18.0.1 port 1 connected to 198.18.0.2 port 5101\n"
      "s2:  [  5] local 198.18.0.1 port 2 connected to 198.18.0.2 port 5102\n";
  const std::string summaries = summary("s1", "35.0") + summary("s2", "36.0");
  CHECK(shown(imported(start + summaries), "status pairs gbps") == "measured 2 71");
  CHECK(shown(imported("$ iperf3 -c a -p 1 &\n$ iperf3 -c a -p 2 &\n" + summaries), "pairs gbps") ==
        "2 71");
  CHECK(shown(imported(summaries), "gbps") == "35 | 36");
}

TEST_CASE("iperf3's full output after its stream is the same run, and --gsro is noted") {
  const std::string report =
      R"({"start":{"test_start":{"protocol":"TCP","num_streams":1,"blksize":131072,"duration":3}},)"
      R"("end":{"sum_received":{"seconds":3,"bits_per_second":3e10}}})";
  CHECK(shown(imported(fixture("iperf3_stream.jsonl") + report + "\n"), "gbps") == "30");
  CHECK_HOLDS(
      shown(imported("$ iperf3 -c 198.18.0.2 -u --gsro\n" + fixture("iperf3_udp.txt")), "note"),
      "--gsro");
}

TEST_CASE("iperf 2: TCP, UDP with its server's report, and a stray sum") {
  const std::string tcp = fixture("iperf2.txt");
  CHECK(shown(imported(tcp), "source transport pairs duration_s gbps") == "iperf tcp 2 2 42");
  CHECK(shown(imported(tcp.substr(0, tcp.find("[  1] 0.00-2.01"))), "status") == "failed");
  CHECK(shown(imported(
                  "Client connecting to 198.18.0.2, UDP port 5001\nSending 1000 byte datagrams\n"
                  "[  3]  0.0- 5.0 sec   477 MBytes   800 Mbits/sec\n[  3] Server Report:\n"
                  "[  3]  0.0- 5.0 sec   429 MBytes   720 Mbits/sec  0.1 ms 50000/500000 (10%)\n"),
              "transport payload_bytes tx_gbps gbps loss_pct") == "udp 1000 0.8 0.72 10");
  const Plan both =
      imported("[SUM]  0.0-20.0 sec 93 GBytes 40.0 Gbits/sec\n" + fixture("iperf3_udp.txt"));
  CHECK(shown(both, "source gbps") == "iperf 40 | iperf3 4.8");
  CHECK_HOLDS(both.rows[0].outcome.note, "unknown number of streams");
}

TEST_CASE("testpmd gives its rates, and what it missed since it last showed them") {
  const std::string text = fixture("testpmd.txt");
  CHECK(shown(imported(text), "transport payload_bytes gbps pps drops_ring loss_pct") ==
        "dpdk 448 40.96 10000000 10000000 25");
  CHECK_HOLDS(refusal([&] { imported(text.substr(0, text.rfind("testpmd>"))); }), "twice");
}

TEST_CASE("another known tool is refused by name, with a CSV that can be read") {
  for (const auto& [text, name] : {std::pair{"# OSU MPI Bandwidth Test v7.3\n1 2.51\n", "osu_bw"},
                                   {"# OSU MPI Latency Test v7.3\n1 1.51\n", "osu_latency"},
                                   {"# Size Avg Latency(us)\n4 9.1\n", "OSU"},
                                   {"rx_bytes_phy: 1,200 Bps = 0 Mbps\n", "mlnx_perf"},
                                   {"NIC statistics:\n rx_packets: 1\n", "ethtool"},
                                   {"MIGRATED TCP STREAM TEST\n", "netperf"}}) {
    const std::string paste = text;
    const std::string message = refusal([&] { imported(paste); });
    CHECK_HOLDS(message, name);
    CHECK(imported(message.substr(message.find('\n') + 1) + "\n").rows.size() == 1);
  }
}

TEST_CASE("DAQIRI's queues are paced one by one") {
  const std::string yaml =
      edited(fixture("bench_raw.yaml"), "- {cpu_core: 16,",
             "- {pacing_mbps: 5000}\n            - {pacing_mbps: 20000, cpu_core: 16,");
  Cells cells;
  CHECK(shown(plan_any_file({"bench", yaml}, {}, cells.catalog()), "tx_queues target_gbps") ==
        "2 25");
}

}  // namespace
}  // namespace wiretwin
