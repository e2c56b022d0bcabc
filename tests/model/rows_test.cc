#include <filesystem>

#include "model/rows/record.h"
#include "model/rows/row_reader.h"
#include "model/rows/row_writer.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin {
namespace {

using namespace testing;

std::vector<Row> rows_of(const std::string& text, const std::string& name = "r.csv") {
  return read_results({name, text}).rows;
}

std::string as_csv(const std::string& text) { return format_rows(rows_of(text), Format::csv); }

TEST_CASE("columns are found by name; empty is unknown, or the default") {
  const Plan plan =
      Cells().plan_of({"r.csv", "gbps,mtu,transport,loss_pct\n98.8,,tcp,\n,1500,udp,0\n"});
  REQUIRE(plan.rows.size() == 2);
  CHECK(plan.rows[0].outcome.gbps == 98.8);
  CHECK(plan.rows[0].cell.mtu.count() == 9000);
  CHECK_FALSE(plan.rows[0].outcome.loss_pct.has_value());
  CHECK(plan.rows[1].outcome.loss_pct == 0);
  const std::string json = format_rows(plan.rows, Format::jsonl);
  CHECK(json.starts_with(R"({"schema_version":1,"platform":"dgx-spark")"));
  CHECK_HOLDS(json, R"("gbps":null)");
  CHECK_HOLDS(json, R"("overlap":true)");
}

TEST_CASE("every column survives both formats") {
  Cells cells;
  Row row{
      .cell = cells.setup("transport=roce payload_bytes=1GiB duration_s=0.1 target_gbps=33.3").cell,
      .outcome = cells.predict("transport=udp duration_s=0.01"),
      .judgement = {.error_pct = -1.25, .verdict = Verdict::fast},
      .extras = {{"Operator", "a \"b\", c\nd"}, {"serial", "007"}}};
  row.outcome.note = "µ; 'quoted'";
  const std::string csv = format_rows({&row, 1}, Format::csv);
  const std::string json = format_rows({&row, 1}, Format::jsonl);
  CHECK_HOLDS(csv, ",1073741824,");
  CHECK(format_rows(rows_of(json, "r.jsonl"), Format::csv) == csv);
  CHECK(format_rows(rows_of(csv), Format::jsonl) == json);
}

TEST_CASE("unknown JSON values keep their types") {
  const auto rows =
      rows_of(R"({"gbps":1,"id":12345678901234567890,"tags":["a",1],"ok":false})", "r.jsonl");
  CHECK_HOLDS(format_rows(rows, Format::jsonl),
              R"("id":12345678901234567890,"tags":["a",1],"ok":false})");
}

TEST_CASE("text never becomes a formula, and reads back unchanged") {
  for (const std::string note : {"=1+1", "+x", "-x", "@x", "\t=1", "'=1", "''-x", "'plain"}) {
    const Row row{.outcome = {.note = note}};
    CHECK(rows_of(format_rows({&row, 1}, Format::csv)).front().outcome.note == note);
  }
  CHECK(csv_field("=1+1") == "'=1+1");
  CHECK(csv_field("-1.5") == "-1.5");
  CHECK(csv_field("-inf") == "'-inf");
  CHECK(csv_field("\n=1") == "\"'\n=1\"");
}

TEST_CASE("a file as people save it gives the same rows") {
  const std::string clean = as_csv("transport,payload_bytes,gbps\ntcp,1000,14.2\nudp,8000,1.011\n");
  for (const char* saved : {
           "transport,payload_bytes,gbps\r\ntcp,1000,14.2\r\nudp,8000,1.011",
           "transport,payload_bytes,gbps\rtcp,1000,14.2\rudp,8000,1.011\r",
           "transport;payload_bytes;gbps\ntcp;1000;14,2\nudp;8000;1,011\n",
           "transport\tpayload_bytes\tgbps\ntcp\t1000\t14.2\nudp\t8000\t1.011\n",
           "Transport, Payload Bytes , GBPS\n TCP , 1000 , 14.2\n\"UDP\",8000.0,1.011 Gb/s\n",
           "July run,,\n\n# by "
           "me\ntransport,payload_bytes,gbps,\ntcp,1000,14.2,\n,,\nudp,8000,1.011,\n\n",
           "transport,payload_bytes,gbps\ntcp,1000,14.2\ntransport,payload_bytes,gbps\nudp,8000,1."
           "011\n",
       }) {
    CAPTURE(saved);
    CHECK(as_csv(saved) == clean);
  }
  const std::string marked = scratch_file("bom.csv", "\xEF\xBB\xBFgbps\n1\n");
  CHECK(read_text_file(marked, kResultsSizeLimit).text == "gbps\n1\n");
}

TEST_CASE("old Mac line ends, fences, comments and no-break spaces change nothing") {
  const auto payload_in = [](const std::string& text) {
    const TextFile file = read_text_file(scratch_file("saved", text), kResultsSizeLimit);
    return Cells().plan_of(file).rows.back().cell.payload.count();
  };
  for (const char* saved : {
           "mtu: 1500\rpayload_bytes: 77\r",
           "```yaml\r\npayload_bytes: 77\r\n```\r\n",
           "cells:\n\u00a0\u00a0- payload_bytes:\u00a077\n",
           "\n```\ngbps,payload_bytes\n1,77\n```",
           "{\"gbps\":1}\r{\"payload_bytes\":77}\r",
           "# July\n// by me\n{\"payload_bytes\":77}\n",
       }) {
    CAPTURE(saved);
    CHECK(payload_in(saved) == 77);
  }
}

TEST_CASE("unknown columns that differ only in case are one, and their number is limited") {
  const std::string csv = as_csv("{\"gbps\":1,\"Rack\":\"a\"}\n{\"gbps\":2,\" rack\":\"b\"}\n");
  CHECK_HOLDS(csv, ",network_pct,Rack\n");
  CHECK(rows_of(csv).back().extras.at(0).text == "b");
  std::string lines;
  for (int i = 0; i < 600; ++i) {
    lines += R"({"gbps":1,"key)" + std::to_string(i) + "\":1}\n";
  }
  CHECK_HOLDS(refusal([&] { rows_of(lines); }), "r.csv:513: more than the limit of 512");
}

TEST_CASE("a broken or ambiguous file is refused, with its line") {
  const auto cases = std::to_array<std::pair<const char*, const char*>>({
      {"", "r.csv: the file has no rows"},
      {"transport,gbps\n", "the file has no rows"},
      {"a,b\n1,2\n", "no CSV header"},
      {"gbps,note\n1,\"two\nlines\"\nNaN,x\n", "r.csv:4: gbps: 'NaN' is not a number"},
      {"gbps\n-1\n", "is out of range"},
      {"gbps,GBPS\n1,2\n", "duplicate column 'GBPS'"},
      {"gbps,note\n1,a,b\n", "r.csv:2: 3 fields, but the header has 2"},
      {"mtu,gbps,note\n1500,9", "cut off"},
      {"gbps,note\n1,\"open\n2,x\n", "r.csv:2: a quote opens here and never closes"},
      {"mtu;gbps\n1500;1,011\n", "r.csv:2: gbps: '1,011' is ambiguous"},
      {"mtu;gbps\n1.500;1,5\n", "mtu: '1.500' is ambiguous"},
      {"mtu;gbps\n1,500;1,5\n", "mtu: '1,500' is ambiguous"},
      {"pps;gbps\n186.157;97,6\n", "r.csv:2: pps: '186.157' is ambiguous"},
      {"[\n  {\"gbps\": 1}\n]\n", "r.csv:1: this is a JSON array"},
      {"schema_version,gbps\n2,1\n", "reads version 1"},
      {"status\nmesured\n", "did you mean 'measured'?"},
      {"{\"gbps\":1}\n{\"gbps\":", "r.csv:2: not valid JSON Lines"},
      {R"({"gbps":1,"gbps":2})", "duplicate key"},
  });
  for (const auto& each : cases) {
    CHECK_HOLDS(refusal([&] { rows_of(each.first); }), each.second);
  }
  const std::string wide = scratch_file("wide.csv", std::string("g\0b\0", 4));
  CHECK_HOLDS(refusal([&] { read_text_file(wide, kResultsSizeLimit); }), "save it as UTF-8");
}

TEST_CASE("a unit in capitals could be bits or bytes") {
  CHECK(rows_of("gbps\n12 GB/s\n")[0].outcome.gbps == 96);
  CHECK(rows_of("gbps\n12 gb/s\n")[0].outcome.gbps == 12);
  CHECK(rows_of("gbps\n12 GBIT/S\n")[0].outcome.gbps == 12);
  for (const std::string unit : {"GB/S", "GBPS", "MB/S", "gB/s"}) {
    CHECK_HOLDS(refusal([&] { rows_of("gbps\n12 " + unit + "\n"); }), "is ambiguous");
  }
}

TEST_CASE("a spreadsheet's error in the first column does not make its row a comment") {
  CHECK(read_results({"r.csv", "rack,gbps\n# none\n#REF!,5\nb,6\n"}).rows.size() == 2);
  CHECK_HOLDS(refusal([] { read_results({"r.csv", "batch,gbps\n#DIV/0!,5\n"}); }), "r.csv:2");
}

TEST_CASE("a missing figure may be spelt NA, but a setting may not") {
  CHECK_FALSE(rows_of("gbps,status\nNA,failed\n").front().outcome.gbps.has_value());
  CHECK_HOLDS(refusal([] { rows_of("mtu\nNA\n"); }), "is not a number");
}

TEST_CASE("a column that resembles a missing setting draws a warning") {
  const auto warnings = read_results({"r.csv", "payload,gbps,operator\n64,1,x\n"}).warnings;
  REQUIRE(warnings.size() == 1);
  CHECK_HOLDS(warnings[0], "did you mean 'payload_bytes'?");
}

TEST_CASE("the table shows what varies, and no control characters") {
  Plan plan = Cells().plan("mtu=1500,9000 pairs=3");
  plan.rows[0].outcome = {.rep = 1, .gbps = 1.5, .note = "red\x1b[31m"};
  const std::string table = format_table(plan.rows);
  CHECK_HOLDS(table, "pairs=3");
  CHECK_HOLDS(table, " mtu  gbps  note\n1500  1.50  [1]\n9000     -  -\n");
  CHECK_HOLDS(table, "[1] red [31m");
}

TEST_CASE("the table shows a prediction's interval, alone and beside a measurement") {
  Plan plan = Cells().plan("mtu=1500");
  Row& row = plan.rows[0];
  row.outcome = {.gbps = 20, .gbps_low = 19, .gbps_high = 21.5};
  CHECK_HOLDS(format_table(plan.rows), " gbps  gbps_low  gbps_high\n20.00     19.00      21.50\n");
  row.judgement = {.predicted_gbps = 30,
                   .predicted_gbps_low = 28,
                   .predicted_gbps_high = 31,
                   .outlier = false,
                   .verdict = Verdict::slow};
  CHECK_HOLDS(format_table(plan.rows), "30.00  28.00-31.00  slow\n");
}

TEST_CASE("an output file is replaced whole, through links, keeping its mode") {
  namespace fs = std::filesystem;
  const std::string path = scratch_file("out/rows.csv", "old");
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(path, path + ".link");
  {
    const Output output(path + ".link");
    CHECK(read_text_file(path, kResultsSizeLimit).text == "old");
    output.write("new");
  }
  CHECK(read_text_file(path, kResultsSizeLimit).text == "new");
  CHECK(fs::status(path).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  CHECK(std::distance(fs::directory_iterator(fs::path(path).parent_path()), {}) == 2);
  CHECK_HOLDS(refusal([&] { Output(path + ".none/x.csv").write(""); }), "cannot write it");
}

}  // namespace
}  // namespace wiretwin
