// perftest, iperf3 and nccl-tests.
#include "tests/import/imports.h"
#include "tests/support/checks.h"

namespace wiretwin {
namespace {

using namespace testing;

TEST_CASE("perftest gives its settings, and says what was assumed") {
  const std::string text = fixture("write_bw.txt");
  const Plan plan = imported(text);
  CHECK(shown(plan, "source software roce_op payload_bytes pairs tx_depth duration_s gbps pps") ==
        "perftest perftest write 65536 2 64 10 90 171661");
  CHECK(
      shown(plan, "note") ==
      "assumed platform=dgx-spark hosts=2 link_gbps=200 mtu=1500 rails=1; read from the print-out: "
      "software transport payload_bytes pairs tx_depth direction duration_s mtu roce_op");
  CHECK_HOLDS(shown(imported(text, "mtu=2000"), "mtu note"),
              "2000 assumed platform=dgx-spark hosts=2 link_gbps=200 rails=1; ");
  CHECK(shown(imported(edited(text, "18:00:02", "18:00:01")), "hosts") == "1");
}

TEST_CASE("perftest's MB is MiB, and a failed size costs only its own row") {
  const Plan plan = imported(fixture("send_bw_sweep.txt"));
  CHECK(shown(plan, "payload_bytes status gbps") ==
        "1024 measured 16.7772 | 2048 failed ? | 4096 measured 42.9497 | 8192 failed ? | "
        "16384 measured 67.1089 | 32768 failed ?");
  CHECK_HOLDS(plan.rows.at(1).outcome.note, "Correlation coefficient");
  CHECK_HOLDS(plan.rows.at(3).outcome.note, "printed inf");
  CHECK_HOLDS(plan.rows.at(5).outcome.note, "cut off");
}

TEST_CASE("perftest adds up both directions, and a row holds one") {
  const std::string text = fixture("write_bw.txt");
  CHECK(shown(imported(edited(text, "Write BW", "Write Bidirectional BW")), "direction gbps") ==
        "both 45");
  CHECK(shown(imported(text.substr(text.find("#bytes")), "direction=both"), "gbps") == "45");
}

TEST_CASE("perftest's latency, and its JSON in either unit") {
  CHECK(shown(imported(fixture("read_lat.txt")),
              "roce_op gbps latency_p50_us latency_p99_us latency_p999_us") ==
        "read ? 2.4 3.3 7.7");
  CHECK(shown(imported(fixture("perftest_old.json")), "roce_op pairs tx_depth gbps") ==
        "read 4 32 83.8861");
  CHECK(shown(imported(fixture("perftest.json")), "roce_op payload_bytes gbps") ==
        "write 125000 80");
}

TEST_CASE("perftest's latency tests are ping-pong, and what departs from its defaults is kept") {
  CHECK(shown(imported(fixture("read_lat.txt")), "direction") == "ping-pong");
  const auto overrides_of = [](const std::string& title, const std::string& lines,
                               const std::string& table) {
    std::string text;
    const auto read = imported(title + " Test\n" + lines + "\n #bytes #iterations " + table + "\n");
    for (const auto& [name, value] : read.rows.at(0).cell.overrides) {
      text += name + "=" + to_text(value) + " ";
    }
    return text;
  };
  const std::string latency = "t_min[usec] t_max[usec] t_typical[usec]\n 2 1000 1.40 3.00 1.50";
  const std::string rate =
      "BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]\n 64 1000 2.60 2.56 5.00";
  CHECK(overrides_of("RDMA_Write Latency", " Max inline data : 220[B]", latency).empty());
  CHECK(overrides_of("Send Latency", " Max inline data : 0[B]", latency) == "roce.inline_size=0 ");
  CHECK(overrides_of("Send BW", " CQ Moderation : 100\n Max inline data : 0[B]", rate).empty());
  CHECK(overrides_of("Send BW", " CQ Moderation : 1\n Link type : IB\n Max inline data : 64[B]",
                     rate) ==
        "nic.layer=infiniband roce.inline_size=64 roce.inlines_streams=true roce.signal_every=1 ");
}

TEST_CASE("the order of perftest's JSON keys does not matter") {
  const std::string sorted =
      R"({"results": {"BW_average": 80.0, "BW_peak": 81.0, "MsgRate": 0.08, "MsgSize": 125000},)"
      R"( "test_info": {"Mtu": 4096, "Number_of_qps": 2, "test": "RDMA_Read_BW_Test"}})"
      "\n";
  CHECK(shown(imported(sorted + edited(sorted, "80.0", "79.9") + fixture("perftest.json")),
              "roce_op pairs payload_bytes gbps") ==
        "read 2 125000 80 | read 2 125000 79.9 | write 1 125000 80");
}

TEST_CASE("two sides of one run give one row, and two runs give repeats") {
  const std::string client = fixture("write_bw.txt");
  const std::string server =
      edited(edited(edited(client, "local address", "other"), "remote address", "local address"),
             "other", "remote address");
  CHECK(shown(imported(server + client), "rep gbps") == "1 90");
  CHECK(shown(imported(client + edited(client, "90.00", "89.00")), "rep gbps") == "1 90 | 2 89");
}

TEST_CASE("a run that printed no result has failed, and is never a zero") {
  const auto cases = std::to_array<std::pair<const char*, const char*>>({
      {"Couldn't connect to 198.18.0.2:18515\nUnable to init the socket connection\n",
       "Couldn't connect"},
      {"$ ib_send_bw -s 4K 198.18.0.2\n$ echo $?\n0\n", "printed no result"},
      {"Send BW Test\n Completion with error at client\n", "Completion with error"},
      {"iperf3: error - unable to connect to server: No route to host\n", "No route to host"},
      {R"({"start": {"connected": []}, "end": {}, "error": "the server is busy"})", "is busy"},
      {"Connecting to host 198.18.0.2, port 5201\n", "no summary"},
      {"near: Test NCCL failure common.cu:1 'unhandled system error'\n", "unhandled system error"},
  });
  for (const auto& [text, cause] : cases) {
    const Plan plan = imported(text);
    CHECK(shown(plan, "status gbps") == "failed ?");
    CHECK_HOLDS(shown(plan, "note"), cause);
  }
}

TEST_CASE("an iperf3 run that never connected is of its usual protocol") {
  CHECK(shown(imported("iperf3: error - unable to connect to server\n"), "transport") == "tcp");
  CHECK(shown(imported(R"({"start": {"connected": []}, "end": {}, "error": "busy"})"),
              "transport") == "tcp");
}

TEST_CASE("iperf3's text gives the rate received") {
  const std::string tcp = fixture("iperf3_tcp.txt");
  CHECK(shown(imported(tcp), "transport payload_bytes pairs duration_s gbps tx_gbps retries") ==
        "tcp 65536 2 5 40.6 41 7");
  CHECK(shown(imported(edited(tcp, "40.6 Gbits", "4096 MBytes")), "gbps") == "34.3597");
  CHECK(shown(imported(edited(tcp, "40.6 Gbits", "0.00 bits")), "status") == "failed");
  CHECK(shown(imported(fixture("iperf3_udp.txt")),
              "transport payload_bytes target_gbps gbps loss_pct packets") ==
        "udp 8000 6.4 4.8 25 750000");
}

TEST_CASE("iperf3's JSON: reversed, old and streamed") {
  CHECK(shown(imported(fixture("iperf3_tcp.json")),
              "pairs mtu gbps tx_gbps retries cpu_tx_pct cpu_rx_pct date") ==
        "4 1500 60 61 12 150 300 2026-01-01T00:00:00Z");
  CHECK(shown(imported(fixture("iperf3_udp_old.json")), "tx_gbps gbps loss_pct") == "0.8 0.72 10");
  CHECK(shown(imported(fixture("iperf3_stream.jsonl")), "mtu duration_s gbps") == "9000 3 30");
  CHECK_HOLDS(shown(imported(edited(fixture("iperf3_tcp.json"), "3.17", "3.9")), "note"),
              "all streams on one thread");
}

TEST_CASE("nccl-tests gives a time and both bandwidths, in Gb/s") {
  const std::string log = fixture("all_gather.log");
  CHECK(shown(imported(log), "collective ranks hosts transport time_us algbw_gbps busbw_gbps") ==
        "all_gather 2 2 tcp 250 32 16 | all_gather 2 2 tcp 800 40 20 | "
        "all_gather 2 2 tcp 2000 64 32");
  CHECK(shown(imported(edited(log, "2.50       0", "2.50       9")), "status") ==
        "measured | failed | measured");
  CHECK(shown(imported(log.substr(0, log.find("    16000000"))), "payload_bytes status") ==
        "1000000 measured | 4000000 measured | 16000000 failed");
  CHECK(shown(imported(fixture("all_reduce_old.log")), "collective ranks busbw_gbps") ==
        "all_reduce 4 120");
}

TEST_CASE("nccl-tests names the board, the operation and how many GPUs a thread launches") {
  const auto log_of = [](const std::string& program, const std::string& gpu) {
    std::string log = "# Collective test starting: " + program + "\n# nThread 1 nGpus 8\n";
    for (const char rank : std::string("01234567")) {
      log.append("# Rank ").append(1, rank).append(" Pid 1 on a device 0 [0x10] ").append(gpu) +=
          '\n';
    }
    return imported(log +
                    "# size count type redop root time algbw busbw #wrong\n"
                    "1000000000 1000 float sum -1 5000 200 200 0\n");
  };
  constexpr std::string_view kColumns = "platform collective ranks gpus_per_thread busbw_gbps";
  CHECK(shown(log_of("sendrecv_perf", "NVIDIA H100 80GB HBM3"), kColumns) ==
        "hgx-h100 sendrecv 8 8 1600");
  CHECK(shown(log_of("reduce_perf", "NVIDIA H200"), kColumns) == "hgx-h200 reduce 8 8 1600");
}

constexpr auto kPastes = std::to_array<const char*>(
    {"write_bw.txt", "read_lat.txt", "perftest_old.json", "perftest.json", "iperf3_tcp.txt",
     "iperf3_udp.txt", "iperf3_tcp.json", "all_gather.log"});
constexpr std::string_view kFigures = "payload_bytes pairs status gbps latency_p50_us time_us";

TEST_CASE("prompts, colours, warnings and Windows line ends change nothing") {
  for (const char* name : kPastes) {
    std::string paste = "\x1b]0;me@near\a\x1b[01;32mme@near\x1b[00m:~$ ./run.sh\r\nWarning: x\r\n";
    for (const char letter : fixture(name)) {
      paste += letter == '\n' ? "\x1b[0m\r\n" : std::string(1, letter);
    }
    CAPTURE(name);
    CHECK(shown(imported(paste + "me@near:~$ "), kFigures) ==
          shown(imported(fixture(name)), kFigures));
  }
}

TEST_CASE("a forum may drop the table's first #, and newer versions write MiB") {
  CHECK(shown(imported(edited(fixture("write_bw.txt"), "#bytes", "bytes")), "gbps") == "90");
  CHECK(imported(edited(fixture("send_bw_sweep.txt"), "MB/", "MiB/")).rows[0].outcome.gbps ==
        16.7772);
}

TEST_CASE("iperf3 in both directions, and UDP before 3.2") {
  const std::string out =
      "[5][TX-C] 0.00-10.00 sec 11.6 GBytes 10.0 Gbits/sec 0 sender\n"
      "[5][TX-C] 0.00-10.00 sec 11.6 GBytes 10.0 Gbits/sec receiver\n";
  const std::string back =
      "[7][RX-C] 0.00-10.00 sec 23.3 GBytes 20.0 Gbits/sec 0 sender\n"
      "[7][RX-C] 0.00-10.00 sec 23.3 GBytes 20.0 Gbits/sec receiver\n";
  CHECK(shown(imported(out + back), "direction pairs gbps") == "both 1 15");
  CHECK(shown(imported(out), "status") == "failed");
  CHECK(shown(imported("- - - - -\n[ ID] Interval Transfer Bandwidth Jitter Lost/Total Datagrams\n"
                       "[4] 0.00-10.00 sec 954 MBytes 800 Mbits/sec 0.1 ms 100000/1000000 (10%)\n"),
              "payload_bytes tx_gbps gbps") == "1000 0.8 0.72");
}

TEST_CASE("one paste may hold several tools") {
  CHECK(shown(imported(fixture("iperf3_tcp.txt") + fixture("write_bw.txt") +
                       fixture("iperf3_tcp.json") + fixture("all_reduce_old.log")),
              "source gbps") == "iperf3 40.6 | perftest 90 | iperf3 60 | nccl-tests ?");
}

TEST_CASE("wherever a paste is cut off, no figure comes out that the whole lacks") {
  for (const char* name : kPastes) {
    const std::string text = fixture(name);
    const std::string figures = "| " + shown(imported(text), "gbps latency_p50_us time_us") + " |";
    for (std::size_t size = text.size() / 2; size < text.size(); size += 3) {
      const Plan plan = imported(text.substr(0, size));
      for (const Row& row : plan.rows) {
        CAPTURE(text.substr(0, size));
        if (!row.outcome.has_failed()) {
          CHECK_HOLDS(figures, "| " + shown({.rows = {row}}, "gbps latency_p50_us time_us") + " |");
        }
      }
    }
  }
}

TEST_CASE("other text is refused, and wiretwin's own rows stay its own") {
  CHECK_HOLDS(refusal([] { imported(""); }), "the file is empty");
  CHECK_HOLDS(refusal([] { imported("hello\n"); }), "expected results");
  CHECK(shown(imported(fixture("results.jsonl")), "source gbps") == "? 97.5");
  CHECK(shown(imported("transport,gbps,note\ntcp,1,iperf3: error - x\n"), "gbps") == "1");
}

}  // namespace
}  // namespace wiretwin
