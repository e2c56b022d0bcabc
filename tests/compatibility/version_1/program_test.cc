// A program of version 1 that includes and links as little as it could then. Never edit it to pass.
#include <doctest/doctest.h>

#include "scenarios/built_in.h"
#include "sim/simulator.h"

TEST_CASE("the simulator's header brings all that a prediction needs") {
  using namespace wiretwin;
  Catalog catalog(built_in_descriptions());
  const TextFile file{std::filesystem::path("a/b.yaml").filename(),
                      "transport:\u00a0roce\r\nlink_gbps: 10\r\npayload_bytes: 1MiB\r\n"};
  CHECK(read_yaml(file).children.size() == 3);
  const std::vector<Row> rows = run_plan(plan_file(file, {}, catalog), sim::Simulator(), {});
  REQUIRE(rows.size() == 1);
  CHECK(tidy(rows[0].outcome.gbps.value_or(0)) == doctest::Approx(9.8).epsilon(0.02));
}
