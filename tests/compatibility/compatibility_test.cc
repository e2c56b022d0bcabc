// Files of format version 1 open whole. Never edit them to pass: users have files like these.
#include <doctest/doctest.h>

#include <map>

#include "model/record.h"
#include "model/row_writer.h"
#include "tests/support/cells.h"

namespace wiretwin {
namespace {

TextFile fixture(const std::string& name) {
  return read_text_file("tests/compatibility/version_1/" + name, kResultsSizeLimit);
}

/// Each row's text by column, with no meaning given to it.
std::vector<std::map<std::string, std::string>> texts_of(const TextFile& file, Format format) {
  std::vector<std::map<std::string, std::string>> rows;
  const auto add = [&](const Record& record) {
    rows.emplace_back();
    for (const ExtraColumn& field : record.fields) {
      rows.back()[field.name] = field.text;
    }
  };
  if (format == Format::csv) {
    read_csv(file, [](std::string_view name) { return name == "gbps"; }, add);
  } else {
    read_json_lines(file, add);
  }
  return rows;
}

void check_results(const TextFile& file, Format format) {
  const ResultsFile results = read_results(file);
  const auto before = texts_of(file, format);
  const auto after = texts_of({"again", format_rows(results.rows, format)}, format);
  REQUIRE(before.size() == 3);
  REQUIRE(after.size() == 3);
  for (std::size_t row = 0; row < before.size(); ++row) {
    for (const auto& column : before[row]) {
      CAPTURE(column.first);
      CHECK(after[row].at(column.first) == column.second);
    }
    // A column that had lost its meaning would still be carried along.
    for (const ExtraColumn& extra : results.rows[row].extras) {
      CHECK(extra.name == "rack");
    }
  }
  CHECK(testing::Cells().plan_of(file).rows.size() == 3);
}

TEST_CASE("results keep every value") {
  check_results(fixture("results.csv"), Format::csv);
  check_results(fixture("results.jsonl"), Format::jsonl);
}

TEST_CASE("a scenario gives the same cells") {
  testing::Cells cells;
  const Plan plan = cells.plan_of(fixture("scenario.yaml"));
  std::string seen;
  for (const Setup& setup : plan.setups) {
    for (const char* const name : {"transport", "pairs", "payload_bytes"}) {
      seen += to_text(variable_named(name).read(setup)) + " ";
    }
    seen += "#" + std::to_string(setup.rep) + ", ";
    CHECK(setup.cell.software == "daqiri");
    CHECK(setup.cell.link == Rate::gbps(100));
    CHECK(setup.cell.duration == from_seconds(0.25));
    CHECK(setup.platform.pcie.max_payload == Bytes{512});
    CHECK(setup.platform.nic.buffer == mebibytes(1));
  }
  CHECK(seen ==
        "tcp 1 1000 #1, tcp 1 1000 #2, tcp 1 65536 #1, tcp 1 65536 #2, tcp 2 1000 #1, "
        "tcp 2 1000 #2, tcp 2 65536 #1, tcp 2 65536 #2, roce 1 8000000 #1, ");
  CHECK(plan.setups.back().cell.roce_op == RoceOp::write);
  CHECK_FALSE(plan.setups.back().cell.overlap);
}

TEST_CASE("a platform keeps its values, their origins and its fit") {
  testing::Cells cells;
  const Setup setup = cells.plan_of(fixture("scenario.yaml")).setups.front();
  const auto described = [&](std::string_view name) {
    const Provenance* const value = setup.described(name);
    REQUIRE(value != nullptr);
    return to_text(value->value) + "|" +
           std::string(kOriginNames.at(static_cast<std::size_t>(value->origin))) + "|" +
           value->source + "|" + to_text(value->uncertainty_pct.value_or(0));
  };
  CHECK(described("cpu.fast_cores") == "12|spec|the data sheet|0");
  CHECK(described("cpu.fast_speed") == "0.81|fitted|results.csv|7.5");
  CHECK(described("pcie.read_latency") == "900|estimated||0");
  CHECK(described("gpu.integrated") == "true|estimated||0");
  CHECK(described("dpdk.consume_cost") == "61|fitted|results.csv|12");
  CHECK(described("pcie.lanes").starts_with("16|"));  // From its base.

  REQUIRE(setup.platform.fitted_cells->size() == 1);
  const FittedCells& fitted = setup.platform.fitted_cells->front();
  CHECK(fitted.software == "daqiri");
  CHECK(fitted.transport == Transport::dpdk);
  CHECK(fitted.error_pct == 4.5);
  CHECK(fitted.settings.at("payload_bytes") == std::vector<Value>{64.0, 8000.0});
  CHECK(fitted.settings.at("placement") == std::vector<Value>{"split"});
}

}  // namespace
}  // namespace wiretwin
