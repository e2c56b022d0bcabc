// A Hugging Face model's config.json.
#include "tests/import/imports.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin {
namespace {

using namespace testing;

Imported config_with(std::string_view from, std::string_view to) {
  static Cells cells;
  const TextFile file{"config.json", edited(fixture("llm_config.json"), from, to)};
  return import_files({&file, 1}, {}, cells.catalog());
}

Imported config_and(const std::string& member) { return config_with("{", "{" + member + ","); }

std::string scenario_of(const Imported& imported) { return imported.scenario.value_or(""); }

TEST_CASE("a config gives a scenario, with the weights counted from its shapes") {
  constexpr Count kBlock = 1024L * (2 * 64 * (16 + 4) + 3 * 4096 + 2);
  constexpr Count kTable = 32000L * 1024;
  const Imported plain = config_and(R"("other": 1)");
  CHECK(plain.rows.at(0).cell.llm_parameters == 10 * kBlock + 2 * kTable + 1024);
  CHECK_HOLDS(scenario_of(plain), "llm_layers: 10\nllm_hidden: 1024\n");
  CHECK_HOLDS(scenario_of(plain), "llm_precision: bf16");
  CHECK(Cells().plan_of({"s.yaml", scenario_of(plain)}).rows.at(0).cell.is_llm_step());
  CHECK(config_with("false", "true").rows.at(0).cell.llm_parameters == 10 * kBlock + kTable + 1024);
}

TEST_CASE("its quantisation sets the precision") {
  const auto precision = [](const std::string& members) {
    return scenario_of(config_and(R"("quantization_config": {)" + members + "}"));
  };
  CHECK_HOLDS(precision(R"("quant_method": "fp8")"), "llm_precision: fp8");
  CHECK_HOLDS(precision(R"("quant_method": "modelopt", "quant_algo": "NVFP4")"), "nvfp4");
  CHECK_HOLDS(precision(R"("quant_method": "awq", "bits": 4)"), "nvfp4");
  CHECK_HOLDS(refusal([&] { precision(R"("bits": 3)"); }), "neither 4 nor 8 bits");
}

TEST_CASE("what is no dense transformer, or does not fit, gets a plain message") {
  CHECK_HOLDS(refusal([] { config_and(R"("num_local_experts": 8)"); }), "a mixture of 8 experts");
  CHECK_HOLDS(refusal([] { config_and(R"("layer_types": ["mamba"])"); }), "state-space");
  CHECK_HOLDS(refusal([] { config_with("num_hidden_layers", "depth"); }), "num_hidden_layers");
  CHECK_HOLDS(refusal([] { config_with("}", ""); }), "not whole JSON");
  CHECK_HOLDS(config_with("4096", "9000000").warnings.back(), "do not fit");
}

}  // namespace
}  // namespace wiretwin
