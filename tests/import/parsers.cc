#include "tests/import/parsers.h"

#include <stdexcept>

#include "analysis/import/import.h"
#include "analysis/rules/format.h"
#include "analysis/rules/superbench.h"
#include "hw/control/hosts/host_file.h"
#include "hw/fleet/infiniband.h"
#include "model/base/text.h"
#include "model/base/yaml_tree.h"
#include "model/machine/description.h"
#include "model/network/topology.h"
#include "model/rows/row_writer.h"
#include "scenarios/built_in.h"

namespace wiretwin::testing {
namespace {

void check_reads_back(const std::vector<Row>& rows) {
  const std::string csv = format_rows(rows, Format::csv);
  try {
    if (format_rows(read_results({"written.csv", csv}).rows, Format::csv) != csv) {
      throw std::logic_error("these rows read back changed:\n" + csv);
    }
    read_results({"written.jsonl", format_rows(rows, Format::jsonl)});
  } catch (const InputError& error) {
    throw std::logic_error(error.what() + (", in these rows:\n" + csv));
  }
  format_rows(rows, Format::table);
}

void import_text(const TextFile& file) {
  // These could name a file, and made-up input should open none.
  const std::string lower = lower_case(file.text);
  for (const char* word : {"platform", "software", "topology"}) {
    if (lower.find(word) != std::string::npos) {
      throw InputError("not planned");
    }
  }
  static Catalog catalog(built_in_descriptions());
  check_reads_back(import_files({&file, 1}, {}, catalog).rows);
}

constexpr const char* kNodes = R"({"node": "a", "copy/return_code": 1, "copy/rate:0": 0})";
constexpr const char* kRules = R"(superbench: {rules: {slow: {
  function: variance, criteria: "lambda x: x < 0", categories: Copy, metrics: copy/rate}}})";
constexpr const char* kBaseline = R"({"copy/rate": 25})";

void check_fleet(const std::string& nodes, const std::string& rule_file,
                 const std::string& baseline) {
  using namespace rules;
  is_superbench_file({"nodes", nodes});
  const Verdicts verdicts =
      judge(read_superbench_results({"nodes", nodes}), read_rules({"rules", rule_file}),
            read_superbench_baseline({"baseline", baseline}), Listing::defective);
  for (const char* format : {"table", "json", "csv", "md"}) {
    format_verdicts(verdicts, verdict_format(format, ""));
  }
}

constexpr const char* kSwitch = R"(Switch 36 "S-01"
[1] "H-0a"[1](a)
[2] "H-0b"[1](b)
)";
constexpr const char* kGuids = "VM_hostname a\n0x0a\nVM_hostname b\n0x0b\n";

void pair_by_distance(const std::string& fabric, const std::string& guids) {
  hw::rounds_by_distance({"a", "b"}, {{"fabric", fabric}, {"guids", guids}}, {});
}

template <class Parse>
int takes(Parse parse) {
  try {
    parse();
    return 1;
  } catch (const InputError&) {
    return 0;
  }
}

}  // namespace

int run_parsers(const std::string& text) {
  // As `read_text_file` would.
  if (text.find('\0') != std::string::npos) {
    return 0;
  }
  const TextFile file{"input", text};
  return takes([&] { import_text(file); }) +
         takes([&] { check_reads_back(read_results(file).rows); }) +
         takes([&] { check_fleet(text, kRules, kBaseline); }) +
         takes([&] { check_fleet(kNodes, text, kBaseline); }) +
         takes([&] { check_fleet(kNodes, kRules, text); }) + takes([&] { read_scenario(file); }) +
         takes([&] { read_overrides({text}); }) +
         takes([&] { read_sections(read_yaml(file).children); }) +
         takes([&] { read_topology(file); }) + takes([&] { hw::read_endpoints(file); }) +
         takes([&] { hw::read_host_file(file, {}); }) + takes([&] { hw::read_rounds(file, 8); }) +
         takes([&] { pair_by_distance(text, kGuids); }) +
         takes([&] { pair_by_distance(kSwitch, text); });
}

}  // namespace wiretwin::testing
