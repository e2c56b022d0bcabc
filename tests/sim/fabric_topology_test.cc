#include <set>

#include "model/network/topology.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin::testing {
namespace {

std::string complaint(const std::string& settings) {
  return refusal([&] { Cells().plan(settings); });
}

/// Checks that the route joins the two hosts, and returns its length.
Count hops(const Topology& topology, Router& router, Count from, Count to) {
  const auto route = router.route(from, to, 7);
  Count node = from;
  for (const Count link : route) {
    CHECK(topology.source_of(link) == node);
    node = topology.target_of(link);
  }
  CHECK(node == to);
  return std::ssize(route);
}

TEST_CASE("only a fabric has a fabric's settings") {
  Cells cells;
  for (const char* name : {"topology", "pattern", "pfc", "ecn"}) {
    CHECK_FALSE(is_known(setting_named(name).read(cells.setup("hosts=2").cell)));
    CHECK(is_known(setting_named(name).read(cells.setup("hosts=3").cell)));
  }
  const Cell asked = cells.setup("pfc=false").cell;
  CHECK(asked.hosts == 2);
  CHECK(asked.topology == "switch");
  CHECK(cells.setup("hosts=8 topology=Leaf_Spine").cell.spines == 4);
  CHECK(cells.setup("collective=all_reduce ranks=4").cell.pfc);
  CHECK(cells.setup("collective=all_reduce ranks=4 node.gpus=2").cell.topology == "switch");
  CHECK(cells.setup("collective=all_reduce ranks=4 node.gpus=4").cell.topology.empty());
}

TEST_CASE("settings that do not fit the cabling are refused") {
  CHECK_HOLDS(complaint("hosts=3 topology=direct"), "cannot join 3");
  CHECK_HOLDS(complaint("topology=direct pfc=false"), "pfc: a direct cable");
  CHECK_HOLDS(complaint("hosts=1 pattern=incast"), "pattern needs 2 or more");
  CHECK_HOLDS(complaint("hosts=5 pattern=incast flow=5"), "use at most 4");
  CHECK_HOLDS(complaint("collective=broadcast pattern=incast"), "only a stream");
  CHECK_HOLDS(complaint("topology=swich"), "did you mean");
  CHECK_HOLDS(complaint("hosts=65536 hosts_per_leaf=1 spines=256"), "the limit is");
}

TEST_CASE("built-in routes are as short as those that a search finds") {
  Cells cells;
  for (const char* settings : {"hosts=2", "hosts=2 topology=ring", "hosts=6 topology=ring",
                               "hosts=5", "hosts=7 hosts_per_leaf=2 spines=3"}) {
    const Cell cell = cells.setup(settings).cell;
    const Topology built_in = topology_of(cell, cell.hosts);
    Topology searched = built_in;
    searched.shape = Topology::Shape::file;
    Router quick(built_in);
    Router search(searched);
    for (Count from = 0; from < cell.hosts; ++from) {
      for (Count to = 0; to < cell.hosts; ++to) {
        CHECK(hops(built_in, quick, from, to) == hops(searched, search, from, to));
      }
    }
  }
}

TEST_CASE("ECMP spreads flows over every spine, and never through a host") {
  const Topology built_in = topology_of(Cells().setup("hosts=4 spines=2").cell, 4);
  const Topology twice_cabled =
      read_topology({"net.yaml",
                     "hosts: [a, b, both, d]\nswitches: [left, right, up, down]\n"
                     "cables: [[a, left], [b, left], [d, right], [both, left], [both, right],\n"
                     "  [left, up], [left, down], [right, up], [right, down]]\n"});
  for (const Topology* topology : {&built_in, &twice_cabled}) {
    Router router(*topology);
    std::set<Count> middles;
    for (std::uint64_t flow = 0; flow < 32; ++flow) {
      middles.insert(topology->target_of(router.route(0, 3, flow)[1]));
    }
    CHECK(middles == std::set<Count>{6, 7});
  }
}

TEST_CASE("a topology file gives the hosts and the rates") {
  const std::string path = scratch_file(
      "three.yaml",
      "\xEF\xBB\xBF# Saved on Windows\r\nhosts: [a, b, c]\r\nswitches: [s]\r\n\r\ncables:\r\n"
      "  - [a, s]\r\n  - [b, s]\r\n  - {from: c, to: s, gbps: 25 Gb/s}\r\n");
  Cells cells;
  const Cell cell = cells.setup("link_gbps=100 topology=" + path).cell;
  CHECK(cell.hosts == 3);
  CHECK(topology_of(cell, 3).cables[0].rate == Rate::gbps(100));
  CHECK(topology_of(cell, 3).cables[2].rate == Rate::gbps(25));
  CHECK(cells.setup("collective=all_reduce topology=" + path).cell.ranks == 3);
  CHECK_HOLDS(complaint("hosts=4 topology=" + path), "4 is not the 3 hosts");

  const std::string scenario = scratch_file("beside.yaml", "topology: three.yaml\n");
  CHECK(cells.plan_of(read_text_file(scenario, kibibytes(1))).setups[0].cell.topology == path);
}

TEST_CASE("a bad topology file is refused at its line") {
  const auto fault = [](const std::string& text) {
    return refusal([&] { read_topology({"net.yaml", text}); });
  };
  const std::string two = "hosts: [left, right]\ncables:\n";
  CHECK_HOLDS(fault("hosts: [a]\n"), "two hosts or more");
  CHECK_HOLDS(fault("hosts: 4\n"), "net.yaml:1: hosts: expected a list");
  CHECK_HOLDS(fault("hosts: [a, b]\nswitches: [a]\n"), "net.yaml:2: 'a' is named twice");
  CHECK_HOLDS(fault("hosts: [a, b]\ncable: []\n"), "did you mean");
  CHECK_HOLDS(fault(two), "no cables lead from 'left' to 'right'");
  CHECK_HOLDS(fault(two + "- [left, rigt]\n"), "net.yaml:3: 'rigt' is not among");
  CHECK_HOLDS(fault(two + "- [left, left]\n"), "ends are the same");
  CHECK_HOLDS(fault(two + "- [left, right, 100]\n"), "a cable is");
  CHECK_HOLDS(fault(two + "- {from: left, to: right, gbps: 0}\n"), "net.yaml:3: gbps");
}

}  // namespace
}  // namespace wiretwin::testing
