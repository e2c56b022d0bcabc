#include "analysis/report/report.h"

#include <fmt/format.h>

#include <atomic>

#include "analysis/report/plot/canvas.h"
#include "model/quoting/escape.h"
#include "model/quoting/unicode.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin::testing {
namespace {

/// Predicts 50 Gb/s for anything, give or take 5.
struct Fifty final : Backend {
  Row run(const Setup& setup) const override {
    ++runs;
    return {.cell = setup.cell,
            .outcome = {.source = "sim",
                        .status = Status::predicted,
                        .gbps = 50,
                        .gbps_low = 45,
                        .gbps_high = 55,
                        .bottleneck = "rx_worker"}};
  }

  mutable std::atomic<int> runs = 0;
};

struct Reporter {
  Report report(const std::string& csv) {
    return make_report({{"rows.csv", cells.plan_of({"rows.csv", csv})}}, options, model, {});
  }
  std::string page(const std::string& csv) { return report(csv).page; }
  /// Of a Markdown page.
  std::string section(const std::string& csv, const std::string& title) {
    const std::string text = page(csv);
    const std::size_t start = text.find("## " + title);
    return start == std::string::npos ? "" : text.substr(start, text.find("\n## ", start) - start);
  }
  std::string figure(const std::string& csv, const std::string& name) {
    const Report made = report(csv);
    const TextFile* const file = find_named(made.figures, "page-" + name + ".svg");
    return file == nullptr ? "" : file->text;
  }

  Cells cells;
  Fifty model;
  ReportOptions options{.output = "page.md"};
};

int count(std::string_view text, std::string_view part) {
  int found = 0;
  for (auto at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) {
    ++found;
  }
  return found;
}

TEST_CASE_FIXTURE(Reporter, "sections without data are left out") {
  options.no_predict = true;
  const std::string text = page("transport,gbps\nroce,90\n");
  CHECK(count(text, "\n## ") == 4);
  CHECK_HOLDS(text, "Nothing here is predicted");
  CHECK(model.runs == 0);
  CHECK_HOLDS(refusal([&] { page("transport\nroce\n"); }), "nothing to report");
  CHECK_HOLDS(refusal([] { page_format_of("page.pdf"); }), ".html or .md");
}

TEST_CASE_FIXTURE(Reporter, "only cells that have no prediction are simulated, each once") {
  CHECK_HOLDS(page("transport,gbps\nroce,48\nroce,49\n"), "**2 of 2**");
  CHECK(model.runs == 1);
  CHECK_HOLDS(page("transport,gbps,status\nroce,48,measured\nroce,96,predicted\n"), "+100.0%");
  const std::string compared =
      "transport,gbps,predicted_gbps,error_pct,verdict\nroce,48,60,25,ok\n";
  CHECK_HOLDS(page(compared), "**1 of 1**");
  options.tolerance_pct = 10;
  CHECK_HOLDS(page(compared), "**0 of 1**");
  CHECK(model.runs == 1);
}

TEST_CASE_FIXTURE(Reporter, "the best case is a mean of repeats that can be trusted") {
  CHECK_HOLDS(page("transport,payload_bytes,gbps,status\n"
                   "roce,4096,40,measured\nroce,4096,44,measured\nroce,8192,900,measured\n"
                   "roce,1024,80,pending\nroce,512,85,failed\nroce,256,90,predicted\n"),
              "**42.0 Gb/s** RoCE, best case, measured");
}

TEST_CASE_FIXTURE(Reporter, "a mean leaves out its outliers, and says so") {
  const std::string text = page("transport,gbps\nroce,48\nroce,50\nroce,480\n");
  CHECK_HOLDS(text, "**49.0 Gb/s** RoCE");
  CHECK_HOLDS(text, "1 row: far from the cell's other repeats");
  CHECK_HOLDS(text, "| 480.0 |");
}

TEST_CASE_FIXTURE(Reporter, "failed and stale figures do not count for or against the model") {
  const std::string csv =
      "transport,payload_bytes,gbps,status\nroce,4096,50,measured\nroce,8192,50,failed\n"
      "roce,1024,0.01,pending\nroce,512,0.01,deferred\n";
  CHECK_HOLDS(page(csv), "**1 of 1**");
  CHECK(count(section(csv, "Every row"), "slow") == 2);
  CHECK(count(section(csv, "Every row"), "&nbsp;ok") == 1);
}

TEST_CASE_FIXTURE(Reporter, "no hardware is shown as tested that was a guess or a default") {
  const std::string loopback =
      "platform,transport,payload_bytes,gbps,versions\n"
      "generic,tcp,1024,2,Boost.Asio 1.74 on lo\ngeneric,tcp,8000,9,Boost.Asio 1.74 on lo\n";
  const std::string text = page(loopback);
  CHECK(text.starts_with("# Performance report"));
  CHECK_HOLDS(text, "2 rows: the traffic stayed inside one machine");
  CHECK_HOLDS(text, "2 rows: the platform is generic");
  CHECK(count(text, "The hardware") + count(text, "--endpoints") == 0);
  CHECK_HOLDS(figure(loopback, "size-1"), "Payload");
  CHECK(count(figure(loopback, "size-1"), "ceiling") == 0);

  const std::string imported =
      page("source,transport,gbps,note\nperftest,roce,50,assumed mtu=1500\n");
  CHECK(imported.starts_with("# Performance report"));
  CHECK_HOLDS(imported, "Imported from perftest: assumed mtu=1500.");
  CHECK_HOLDS(imported, "| platform | dgx-spark<br><small>the default");
  CHECK_HOLDS(imported, "wiretwin measure rows.csv --endpoints ends.yaml");
}

TEST_CASE_FIXTURE(Reporter, "rows without a prediction, and runs in two files, are pointed out") {
  CHECK_HOLDS(page("transport,gbps,status\nroce,48,measured\ntcp,9,predicted\n"),
              "1 row: none of the files' predictions");
  const Plan rows = cells.plan_of({"a.csv", "transport,gbps\nroce,48\nroce,48\n"});
  CHECK(count(make_report({{"a.csv", rows}}, options, model, {}).page, "twice") == 0);
  CHECK_HOLDS(make_report({{"a.csv", rows}, {"b.csv", rows}}, options, model, {}).page,
              "2 rows: another of the files has the same run");
}

TEST_CASE_FIXTURE(Reporter, "counters, platforms and dates are shown for what they are") {
  options.no_predict = true;
  const std::string text = page(
      "platform,transport,gbps,drops_nic,drops_ring,date\ndgx-spark,dpdk,90,12345,0,12/26/2026\n"
      "igx-orin,dpdk,40,0,0,1/3/2027\nigx-orin,udp,4,0,0,9/3/2026\n");
  CHECK_HOLDS(text, "| 12345 |");
  CHECK(count(text, "Ring drops") == 0);
  CHECK_HOLDS(text, "DPDK on dgx-spark, best case");
  CHECK_HOLDS(text, "1/3/2027, 12/26/2026, 9/3/2026");
  CHECK(section("transport,latency_p50_us\nroce,1.5\n", "Summary").empty());
  CHECK(section("workload,gbps,predicted_gbps\nfft,90,91\n", "CPU and GPU").empty());
}

TEST_CASE_FIXTURE(Reporter, "a prediction never looks like a measurement") {
  const std::string csv =
      "source,status,transport,payload_bytes,gbps\nsim,measured,roce,4096,31\nsim,,roce,8192,62\n";
  CHECK_HOLDS(page(csv), "**≈ 62.0 Gb/s**");
  CHECK(count(page(csv), "Measured (Gb/s)") == 0);
  const std::string svg = figure(csv, "size-1");
  CHECK(count(svg, "class=\"hollow") == 3);
  CHECK(count(svg, "class=\"filled") + count(svg, "class=\"solid") == 0);
  CHECK_HOLDS(svg, "ceiling");
}

TEST_CASE_FIXTURE(Reporter, "the matched comparison is at 8 KB, with other things equal") {
  const std::string text = section(
      "transport,payload_bytes,pairs,gbps\ntcp,1000,1,11\nudp,1000,1,12\n"
      "tcp,8000,1,21\ntcp,8000,4,77\nroce,8192,1,23\n",
      "Matched");
  CHECK_HOLDS(text, "| 21.0 |");
  CHECK_HOLDS(text, "| 23.0 |");
  CHECK(count(text, "77.0") + count(text, "11.0") == 0);
}

TEST_CASE_FIXTURE(Reporter, "matrices grade against the best cell or the target") {
  options.no_predict = true;
  const std::string batches = section(
      "transport,payload_bytes,batch,gbps,loss_pct,status\n"
      "dpdk,8000,1,100,,\ndpdk,8000,2,90,,carried-forward\ndpdk,8000,4,89,,\n"
      "dpdk,4096,1,69,,\ndpdk,4096,2,99,1,\ndpdk,4096,4,,,deferred\n",
      "Payload by batch");
  CHECK_HOLDS(batches,
              "| 4 KiB | 🔻&nbsp;69.0 | 🔻&nbsp;99.0<br><small>drops</small> | deferred[‡](#");
  CHECK_HOLDS(batches, "| 8000 B | 🟢&nbsp;100.0 | 🟢&nbsp;90.0[†](#");
  CHECK_HOLDS(batches, "🔶&nbsp;89.0");
  const std::string targets = section(
      "transport,link_gbps,payload_bytes,target_gbps,gbps\n"
      "dpdk,100,8000,10,9.5\ndpdk,100,8000,200,98\ndpdk,100,4096,10,9.4\ndpdk,100,4096,0,50\n",
      "Payload by target");
  CHECK_HOLDS(targets, "| 4 KiB | 🔶&nbsp;9.40 |  | 🔻&nbsp;50.0 |");
  CHECK_HOLDS(targets, "| 8000 B | 🟢&nbsp;9.50 | 🟢&nbsp;98.0 |  |");
}

TEST_CASE_FIXTURE(Reporter, "a line joins only cells that differ in nothing else") {
  const std::string header = "transport,payload_bytes,pairs,host,gbps\n";
  CHECK(figure(header + "tcp,1000,1,a,10\ntcp,8000,2,a,20\n", "size-1").empty());
  CHECK(figure(header + "tcp,1000,1,a,10\ntcp,8000,1,b,20\n", "size-1").empty());
  const std::string svg = figure(
      header + "tcp,1000,1,a,10\ntcp,8000,1,a,20\ntcp,1000,2,a,15\ntcp,8000,2,a,30\n", "size-1");
  CHECK_HOLDS(svg, ">pairs 1<");
  CHECK_HOLDS(svg, ">pairs 2<");
  // The default depth falls as messages grow, which is no other set-up; a chosen one is.
  const std::string depths = "software,transport,payload_bytes,rx_depth,gbps\n";
  CHECK(!figure(depths + "daqiri,roce,4096,,30\ndaqiri,roce,64MiB,,90\n", "size-1").empty());
  CHECK(figure(depths + "daqiri,roce,4096,7,30\ndaqiri,roce,64MiB,,90\n", "size-1").empty());
}

TEST_CASE_FIXTURE(Reporter, "collectives, fleets, fabrics, latency and repeats have their parts") {
  options.no_predict = true;
  const std::string collective =
      "software,collective,ranks,payload_bytes,time_us\n"
      "nccl,all_reduce,4,1000000,200\nnccl,all_reduce,4,1000,20\n";
  CHECK_HOLDS(page(collective), "**7.50 GB/s** all_reduce, best bus bandwidth");
  CHECK_HOLDS(figure(collective, "bus-bandwidth-1"), "Bus bandwidth (GB/s)");
  CHECK_HOLDS(section(collective, "Collectives"), "| 1 MB | 7.50 | 200.0 |");
  const std::string fleet = section(
      "transport,hosts,src_host,dst_host,gbps\nroce,2,n2,n10,90\nroce,2,n10,n2,40\nroce,2,n2,n3,"
      "91\n",
      "Pairs of hosts");
  CHECK_HOLDS(fleet, "| Sender | to n2 | to n3 | to n10 |");
  CHECK_HOLDS(fleet, "| n10 | 🔻&nbsp;40.0 |  |  |");
  CHECK_HOLDS(section("transport,gbps,fairness\nroce,90,0.75\n", "Fabrics"), "| 0.75 |");
  CHECK_HOLDS(section("transport,latency_p50_us\nroce,1.5\n", "Latency"), "| 1.50 |");
  CHECK_HOLDS(section("transport,gbps,cpu_rx_pct\ntcp,9,87\n", "CPU and GPU"), "| 87.0 |");
  const std::string boxes = figure("gbps\n50\n51\n49\n50\n20\n", "spread-1");
  CHECK_HOLDS(boxes, "5 runs");
  CHECK(count(boxes, "class=\"filled s1") == 1);
}

TEST_CASE_FIXTURE(Reporter, "the top of a page says what was tested, and what qualifies a figure") {
  const std::string text = page(
      "platform,transport,link_gbps,gbps,loss_pct,date\ndgx-spark,udp,100,34.5,48,2026-07-01\n");
  const std::string top = text.substr(0, text.find("\n## "));
  for (const char* const fact : {"**Machine:** dgx-spark.", "**Link:** 100 Gb/s.", "rows.csv",
                                 "2026-07-01", "while losing 48.0% of its packets"}) {
    CHECK_HOLDS(top, fact);
  }
  CHECK(top.find("fitted") == std::string::npos);
  CHECK_HOLDS(page("software,transport,hosts,pairs,mtu,payload_bytes,gbps\nperftest,roce,2,4,1500,"
                   "65536,50\n"),
              "fitted");
}

TEST_CASE_FIXTURE(Reporter, "a few fresh cells are marked, in place of many old ones") {
  options.no_predict = true;
  std::string rows = "transport,payload_bytes,batch,gbps,status\ndpdk,64,1,10,measured\n";
  for (const char* const cell : {"64,2", "128,1", "128,2"}) {
    rows += fmt::format("dpdk,{},10,carried-forward\n", cell);
  }
  const std::string matrix = section(rows, "Payload by batch");
  CHECK(count(matrix, "10.0[★](#") == 1);
  CHECK(count(matrix, "†") == 0);
}

TEST_CASE_FIXTURE(Reporter, "an LLM's step has its tokens a second") {
  options.no_predict = true;
  CHECK_HOLDS(section("software,llm_layers,llm_hidden,llm_parameters,ranks,time_us\n"
                      "nccl,32,4096,8e9,2,50000\n",
                      "An LLM"),
              "| 20.0 |");
}

TEST_CASE_FIXTURE(Reporter, "a pair that failed stands in the matrix of its own fleet") {
  options.no_predict = true;
  const std::string fleet = section(
      "transport,payload_bytes,hosts,pattern,flow,link_gbps,src_host,dst_host,gbps,status\n"
      "tcp,1024,3,incast,1,10,b,a,4,measured\ntcp,1024,3,incast,2,10,c,a,5,measured\n"
      "tcp,1024,2,,,,d,a,,failed\ntcp,2048,2,,,,e,a,,failed\n",
      "Pairs of hosts");
  CHECK(count(fleet, "| Sender |") == 2);
  CHECK(fleet.find("| d |") < fleet.rfind("| Sender |"));
  CHECK(fleet.find("| e |") > fleet.rfind("| Sender |"));
}

TEST_CASE_FIXTURE(Reporter, "a large sweep is bounded, says so, and still lists every row") {
  std::string csv = "transport,payload_bytes,pairs,gbps\n";
  for (int pairs = 1; pairs <= 105; ++pairs) {
    csv += fmt::format("tcp,1000,{0},10\ntcp,2000,{0},20\n", pairs);
  }
  const Report made = report(csv);
  CHECK(made.figures.size() == 9);
  CHECK_HOLDS(made.page, "Left out here for space: 13 figures");
  CHECK_HOLDS(made.page, "<summary>TCP: 210 rows");
  CHECK_HOLDS(made.page, "\n| 210 | 2000 B | 105 | measured | 20.0 |");
}

TEST_CASE_FIXTURE(Reporter, "users' text stays text") {
  options.title = "<zz>";
  const std::string csv =
      "transport,payload_bytes,gbps,status,note,host,versions,date,<zz>\n"
      "tcp,1000,1,pending,<zz>,<zz>,<zz>,<zz>,<zz>\ntcp,2000,2,measured,<zz>,<zz>,<zz>,,\n"
      "tcp,1000,1,,,b,,,\ntcp,2000,2,,,b,,,\n";
  CHECK_HOLDS(figure(csv, "size-1"), "&#60;zz&#62;");
  for (const char* output : {"page.html", "page.md"}) {
    options.output = output;
    // Markdown's block of commands is verbatim.
    CHECK(count(page(csv), "<zz>") == (options.output == "page.md" ? 1 : 0));
  }
}

TEST_CASE("escapes") {
  using namespace reporting;
  CHECK(escape_xml("a\n\x1b<µ\xff\xed\xa0\x80\xc0\xaf\xe2\x82") ==
        "a  &#60;µ\uFFFD\uFFFD\uFFFD\uFFFD\uFFFD\uFFFD\uFFFD\uFFFD");
  CHECK(escape_markdown("rx_queues _a_ |[x](y)") == "rx_queues &#95;a&#95; &#124;&#91;x&#93;(y)");
  CHECK(escape_markdown("tcp/gbps:64 :+1:") == "tcp/gbps:64 :+1&#58;");
  CHECK(escape_markdown("see: http://www.a") == "see: http&#58;//www&#46;a");
  CHECK(escape_url("a b#.svg") == "a%20b%23.svg");
  CHECK(shell_word("mtu=1500") == "mtu=1500");
  CHECK(shell_word("it's $x") == R"('it'\''s $x')");
  CHECK(shell_word("a\n1") == R"($'a\0121')");
  CHECK(shortened("µµµµ", 3) == "µµ…");
  CHECK(shortened("µµµ", 3) == "µµµ");
}

TEST_CASE("any figures give a scale with a few ticks, in order") {
  using reporting::PlotAxis;
  for (const auto kind :
       {PlotAxis::Kind::linear, PlotAxis::Kind::logarithmic, PlotAxis::Kind::bytes}) {
    for (const std::vector<double>& values :
         {std::vector{97.0}, {1.0, 1.0}, {64.0, 8000.0}, {1e-300, 1e300}, {2.1, 4.9}, {3.0, 7.6}}) {
      const reporting::Scale scale(kind, values, 0, 100);
      INFO(values.front(), " to ", values.back());
      CHECK(!scale.ticks().empty());
      CHECK(scale.ticks().size() <= 10);
      CHECK(std::ranges::is_sorted(scale.ticks(), {}, &reporting::Tick::value));
      CHECK(scale(values.front()) <= scale(values.back()));
    }
  }
}

}  // namespace
}  // namespace wiretwin::testing
