#include <fmt/format.h>

#include <atomic>
#include <set>
#include <thread>

#include "hw/control/hosts/host_file.h"
#include "hw/fleet/fleet_run.h"
#include "hw/fleet/infiniband.h"
#include "hw/fleet/start_gate.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin::hw {
namespace {

using namespace testing;
using namespace std::chrono_literals;

std::vector<Endpoint> hosts_in(const std::string& text, const LaunchOptions& options = {}) {
  return read_host_file({"hosts", text}, options);
}

TEST_CASE("a host file may hold Slurm's ranges and lists") {
  std::string names;
  for (const Endpoint& host : hosts_in("r[1-2]n[09-10] slots=8\na:4, b,c[1,3]\n'd,e'\nu@[::1]\n")) {
    names += host.name + " ";
  }
  CHECK(names == "r1n09 r1n10 r2n09 r2n10 a b c1 c3 d,e u@[::1] ");
  for (const auto& [text, problem] : {std::pair{"n[4-1]", "expected a range"},
                                      {"n[1-]", "expected a range"},
                                      {"n[1-999999999]", "limit is 4096"},
                                      {"a[1-100]b[1-100]", "limit is 4096"},
                                      {"n[1-2]\nn2", "list each host once"},
                                      {"a,b address=198.18.0.1", "names several"}}) {
    const std::string file = text;
    CHECK_HOLDS(refusal([&] { hosts_in(file); }), problem);
  }
}

TEST_CASE("a host file, as MPI writes it and as people type it") {
  const std::vector<Endpoint> hosts = hosts_in(
      "# rack 1\r\n\r\n node1\tslots=8 max-slots = 8 # first\r\nnode2:4\rlocalhost\n"
      "my host;$x workers=/a b/it's address=198.18.0.1, 198.18.1.1 rdma_device=\"mlx5_0\"\n");
  REQUIRE(hosts.size() == 4);
  CHECK(hosts[0].name == "node1");
  CHECK(hosts[0].launcher == Launcher::ssh);
  CHECK(hosts[1].name == "node2");
  CHECK(hosts[2].launcher == Launcher::local);
  CHECK(hosts[3].name == "my host;$x");
  CHECK(hosts[3].worker_folder == "/a b/it's");
  REQUIRE(hosts[3].rails.size() == 2);
  CHECK(hosts[3].rails[0].rdma_device == "mlx5_0");
  CHECK(hosts[3].rails[1].address == "198.18.1.1");
  CHECK(hosts_in("a", {.is_in_allocation = true})[0].launcher == Launcher::srun);
  CHECK(hosts_in("a", {.launcher = Launcher::netns})[0].network_namespace == "a");
  CHECK(hosts_in("'-oA=b c' slots=1")[0].name == "-oA=b c");
}

TEST_CASE("a bad host file is refused, with the line and the cause") {
  const auto why = [](const std::string& text) { return refusal([&] { hosts_in(text); }); };
  CHECK_HOLDS(why("a\nb\na slots=2"), "hosts:3: 'a' is on line 1 too");
  CHECK_HOLDS(why("# none\n\n"), "names no host");
  CHECK_HOLDS(why("a\nslots=2"), "hosts:2: host: its name is missing");
  CHECK_HOLDS(why("a adress=198.18.0.1"), "address");
  CHECK_HOLDS(why("a address=b"), "IPv4");
  CHECK_HOLDS(why("a slots=many"), "slots");
  CHECK_HOLDS(why("a interface="), "missing");
  CHECK_HOLDS(why("a slots=1 slots=2"), "twice");
  CHECK_HOLDS(why("a\033[2J"), "control characters");
  CHECK_HOLDS(why(std::string(9000, 'a')), "the limit");
  CHECK_HOLDS(refusal([] { hosts_in("'n[1-2]'", {.launcher = Launcher::srun}); }), "one node");
}

TEST_CASE("in pair-wise rounds every two hosts meet once, and nobody twice in a round") {
  CHECK(format_rounds(pair_wise(4)) == "0,3;1,2\n0,1;2,3\n0,2;3,1\n");
  CHECK(format_rounds(there_and_back(pair_wise(1))) == "0,0\n");
  for (std::size_t hosts = 2; hosts < 12; ++hosts) {
    const Rounds rounds = there_and_back(pair_wise(hosts));
    CHECK(rounds.size() == 2 * (hosts - 1 + hosts % 2));
    std::set<HostPair> met;
    for (const Round& round : rounds) {
      std::set<std::size_t> busy;
      for (const HostPair& pair : round) {
        busy.insert({pair.server, pair.client});
        met.insert(pair);
      }
      CHECK(busy.size() == hosts / 2 * 2);
      CHECK(round.size() == hosts / 2);
    }
    CHECK(met.size() == hosts * (hosts - 1));
  }
}

TEST_CASE("the other patterns, and a given plan") {
  CHECK(format_rounds(many_to_one(3)) == "0,1;0,2\n1,0;1,2\n2,0;2,1\n");
  CHECK(format_rounds(one_to_many(3)) == "1,0;2,0\n0,1;2,1\n0,2;1,2\n");
  CHECK(format_rounds(read_rounds({"p", "0, 3 ;1,2;\r\n\r\n2,0 # back\r\n"}, 4)) ==
        "0,3;1,2\n2,0\n");
  const auto why = [](const std::string& text) {
    return refusal([&] { read_rounds({"p", text}, 4); });
  };
  CHECK_HOLDS(why("0,1\n0,4"), "p:2: there is no host 4");
  CHECK_HOLDS(why("0,1;0,1"), "twice");
  CHECK_HOLDS(why("0,1\n#REF!;2,3"), "p:2: '#REF!' is no pair");
  CHECK_HOLDS(why(""), "no round");
  for (const std::string text :
       {"0", "0,1,2", "-1,2", "a,b", "0,1;;2,3", "99999999999999999999,1"}) {
    CHECK_HOLDS(why(text), "is no pair");
  }
}

/// Leaves a1 and a2 hang on the spine b1, and a3 hangs on a2. Adapter 15 has a port on a1 and on
/// a3.
TextFile fabric() {
  return {"fabric", R"(# Topology file
Switch 36 "S-00000000000000a1" # "leaf"
[1] "H-0000000000000011"[1](11) # "one"
[2] "H-0000000000000012"[1](912) # "two"
[3] "H-0000000000000015"[1](15)
[9] "S-00000000000000b1"[1]
Switch 36 "S-00000000000000a2"
[1] "H-0000000000000013"[1](13)
[8] "S-00000000000000a3"[9]
[9] "S-00000000000000b1"[2]
Switch 36 "S-00000000000000a3"
[3] "H-0000000000000015"[2](16)
sysimgguid=0x714
Ca 1 "H-0000000000000014"
[1](14) "S-00000000000000a3"[1]
)"};
}

TEST_CASE("topo-aware rounds pair hosts by the cables between them, through switches only") {
  const FabricFiles files{fabric(),
                          {"guids",
                           "VM_hostname p\n0000000000000011\nVM_hostname q\n\tPort GUID: 0x912\n"
                           "VM_hostname r\n0000000000000013\nVM_hostname s\n0x714\n"
                           "VM_hostname t\n77\n"}};
  const std::vector<std::string> hosts{"p", "q", "r", "s", "t", "u"};
  const RoundsByDistance all = rounds_by_distance(hosts, files, {});
  CHECK(format_rounds(all.rounds) == "0,1\n2,3\n0,2\n0,3\n");
  CHECK(all.warnings == std::vector<std::string>{"fabric has no GUID of 't', which is left out",
                                                 "guids has no GUID of 'u', which is left out"});
  CHECK(format_rounds(rounds_by_distance(hosts, files, {4, 4}).rounds) == "0,2\n");
  CHECK_HOLDS(refusal([&] { rounds_by_distance(hosts, files, {7, 9}); }), "no two hosts");
  CHECK_HOLDS(refusal([&] { rounds_by_distance(hosts, {files.ibstat, files.ibstat}, {}); }),
              "no adapter");
  CHECK_HOLDS(refusal([&] { rounds_by_distance(hosts, {fabric(), fabric()}, {}); }),
              "names no host");
}

TEST_CASE("a cell becomes a row for each pair, and a collective stays one") {
  Cells cells;
  const std::vector<Endpoint> hosts = hosts_in("a\nb\nc");
  const FleetRun run(cells.plan("payload_bytes=64,128"), hosts, many_to_one(3));
  CHECK(run.plan().rows.size() == 12);
  CHECK(run.plan().setups[0].cell.hosts == 2);
  CHECK(run.identity() !=
        FleetRun(cells.plan("payload_bytes=64,128"), hosts, one_to_many(3)).identity());
  CHECK(FleetRun(cells.plan("collective=all_reduce ranks=3 transport=tcp"), hosts, pair_wise(3))
            .plan()
            .rows.size() == 1);
  CHECK_HOLDS(refusal([&] { FleetRun(cells.plan("repeats=1000"), hosts, many_to_one(11)); }),
              "110000 rows");
}

TEST_CASE("only the flows that ran share a link") {
  const auto row = [](const char* from, const char* to, Status status = Status::measured) {
    return Row{.outcome = {.status = status, .src_host = from, .dst_host = to}};
  };
  std::vector round{row("a", "z"), row("b", "z", Status::failed),
                    row("c", "z"), row("d", "e"),
                    row("d", "f"), row("g", "h")};
  describe_sharing(round);
  std::string text;
  for (const Row& each : round) {
    text += fmt::format("{}/{} ", each.cell.flow, each.cell.hosts);
  }
  CHECK(text == "1/3 0/0 2/3 1/3 2/3 0/0 ");
  CHECK(round[0].cell.pattern == Pattern::incast);
  CHECK(round[3].cell.pattern == Pattern::one_to_many);
}

TEST_CASE("pairs start together, and one that fails or hangs holds up nobody") {
  StartGate gate(4, 2);
  std::atomic<int> ready = 0;
  std::atomic<int> early = 0;
  {
    const auto pair = [&] {
      StartGate::Ticket ticket(gate);
      ++ready;
      ticket.wait_for_all(60s);
      early += ready < 3 ? 1 : 0;
    };
    const std::array threads{std::jthread(pair), std::jthread(pair), std::jthread(pair)};
    const StartGate::Ticket failing(gate);
  }
  CHECK(early == 0);
  StartGate impatient(2, 2);
  StartGate::Ticket(impatient).wait_for_all(1ms);
}

TEST_CASE("another host has its own cores and addresses") {
  Cells cells;
  const Machine here{.cores = {{0}}, .allowed = {0}};
  const auto ends = [](const std::string& text) {
    Endpoints both = read_endpoints({"e.yaml", text});
    both.near.survey = {.network = "a", .addresses = {"198.18.0.1"}};
    both.far.survey = {.network = "b", .addresses = {"198.18.0.2"}};
    return both;
  };
  Endpoints plain = ends("far: {host: b}");
  const Jobs jobs = jobs_for(cells.setup("transport=tcp"), plain, here);
  CHECK(jobs.near.cell.hosts == 2);
  CHECK(jobs.near.cell.placement == Placement::unpinned);
  CHECK(jobs.far.ports[0].address == "198.18.0.2");
  CHECK(jobs_for(cells.setup("transport=roce"), plain, here).far.ports[0].address.empty());
  const Jobs pinned = jobs_for(cells.setup("transport=tcp"),
                               ends("near: {host: a, cores: 7}\nfar: {host: b, cores: 7}"), here);
  CHECK(pinned.near.sender_cores == std::vector{7});
  CHECK(pinned.far.receiver_cores == std::vector{7});
  const auto why = [&](const std::string& settings) {
    return refusal([&] { jobs_for(cells.setup(settings), plain, here); });
  };
  CHECK_HOLDS(why("transport=tcp hosts=1"), "two hosts");
  CHECK_HOLDS(why("transport=tcp placement=split"), "cores are not known here");
  CHECK_HOLDS(why("transport=dpdk"), "needs an interface");
  plain.far.survey.addresses.emplace_back("198.19.0.2");
  CHECK_HOLDS(why("transport=tcp"), "'b' has 198.18.0.2, 198.19.0.2");
}

}  // namespace
}  // namespace wiretwin::hw
