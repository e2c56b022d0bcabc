// Files of format version 1 open whole. Never edit them to pass: users have files like these.
#include <doctest/doctest.h>

#include <map>
#include <sstream>

#include "analysis/rules/rule_file.h"
#include "hw/control/hosts/endpoints.h"
#include "hw/control/hosts/host_file.h"
#include "model/network/topology.h"
#include "model/rows/record.h"
#include "model/rows/row_writer.h"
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

/// Returns how many values the file's sections have. Each must be in use, as the file has it.
int check_in_use(const Setup& setup, std::span<const YamlNode> sections) {
  int count = 0;
  for (const auto& entry : read_sections(sections)) {
    CAPTURE(entry.first);
    const Provenance* const used = setup.described(entry.first);
    REQUIRE(used != nullptr);
    CHECK(used->value == used->domain.parse(entry.first, entry.second.text));
    CHECK(used->origin == entry.second.origin);
    CHECK(used->uncertainty_pct == entry.second.uncertainty_pct);
    ++count;
  }
  return count;
}

std::vector<YamlNode> sections_of(const std::string& name) {
  std::vector<YamlNode> sections = read_yaml(fixture(name)).children;
  std::erase_if(sections, [](const YamlNode& node) {
    return node.kind != YamlNode::Kind::map || node.name == "software";
  });
  return sections;
}

TEST_CASE("a platform and a profile with no base open, however many values have been added") {
  testing::Cells cells;
  const std::string settings = "platform=" + fixture("whole_platform.yaml").name +
                               " software=" + fixture("whole_profile.yaml").name;
  const Setup setup = cells.setup(settings);
  CHECK(check_in_use(setup, sections_of("whole_platform.yaml")) == 64);
  CHECK(check_in_use(setup, sections_of("whole_profile.yaml")) == 92);
  CHECK(cells.gbps(settings) > 0);
}

TEST_CASE("a platform that calibrate wrote keeps its values and its fit") {
  testing::Cells cells;
  const Setup setup = cells.setup("software=daqiri platform=" + fixture("calibrated.yaml").name);
  CHECK(check_in_use(setup, sections_of("calibrated.yaml")) == 64);
  const YamlNode file = read_yaml(fixture("calibrated.yaml"));
  CHECK(check_in_use(setup, file.find("software")->find("daqiri")->children) > 0);
  CHECK(setup.platform.fitted_cells->size() == file.find("fitted_cells")->children.size());
}

TEST_CASE("each setting takes the choices and the range that it took") {
  std::istringstream lines(fixture("settings.txt").text);
  int count = 0;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string name;
    if (words >> name && name != "#") {
      CAPTURE(name);
      const Variable& variable = variable_named(name);
      for (std::string value; words >> value;) {
        CHECK_NOTHROW(variable.parse(value));
      }
      ++count;
    }
  }
  CHECK(count == 201);
}

TEST_CASE("a topology keeps its cables") {
  const Topology topology = read_topology(fixture("topology.yaml"));
  CHECK(topology.hosts == 3);
  std::string cables;
  for (const Topology::Cable& cable : topology.cables) {
    cables += topology.names.at(static_cast<std::size_t>(cable.a)) + "-" +
              topology.names.at(static_cast<std::size_t>(cable.b)) + "@" +
              to_text(cable.rate.in_gbps()) + " ";
  }
  CHECK(cables == "a-left@0 b-left@0 c-right@25 left-right@0 ");
}

TEST_CASE("endpoints keep every key") {
  const auto text_of = [](const hw::Endpoint& end) {
    std::string text = end.name + "|" + end.network_namespace + "|" + end.worker_folder;
    for (const hw::Port& rail : end.rails) {
      text += " " + rail.interface + "|" + rail.address + "|" + std::to_string(rail.port) + "|" +
              rail.pci + "|" + rail.vdev + "|" + rail.rdma_device;
    }
    return text;
  };
  const hw::Endpoints ends = hw::read_endpoints(fixture("endpoints.yaml"));
  CHECK(text_of(ends.near) ==
        "|left| eth0|198.18.0.1|5000|0000:01:00.0||mlx5_0 "
        "eth1|198.18.1.1|0||net_memif0,role=server|");
  CHECK(ends.near.cores == std::vector{3, 1});
  CHECK(text_of(ends.far) == "node2||/opt/wiretwin eth2|198.18.0.2|0||| eth3||0|||");
  CHECK(ends.far.launcher == hw::Launcher::srun);
}

TEST_CASE("a host file keeps its hosts") {
  const std::vector<hw::Endpoint> hosts = hw::read_host_file(fixture("hosts.txt"), {});
  REQUIRE(hosts.size() == 2);
  CHECK(hosts[0].name == "node1");
  CHECK(hosts[1].rails.at(0).interface == "eth1");
}

TEST_CASE("rules keep their names and defaults, whatever else their file holds") {
  const rules::RuleFile file = rules::read_rules(fixture("rules.yaml"));
  REQUIRE(file.rules.size() == 2);
  CHECK(file.rules[0].name == "Slow-Copy");
  CHECK(file.rules[0].is_stored);
  CHECK_FALSE(file.rules[1].is_stored);
  CHECK(file.rules[1].function == rules::Function::value);
  CHECK(file.rules[1].category == "Copy");
  CHECK(file.rules[1].entries.size() == 2);
  CHECK(file.rules[1].criteria.value_or(rules::Criteria{}).text == "lambda x: x < -0.05");
}

TEST_CASE("a stray carriage return does not end a comment") {
  CHECK(read_yaml({"a.yaml", "mtu: 1500\n# was\rbatch: 64\n"}).children.size() == 1);
}

}  // namespace
}  // namespace wiretwin
