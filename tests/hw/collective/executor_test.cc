#include "hw/collective/executor.h"

#include <algorithm>
#include <map>
#include <random>

#include "hw/collective/values.h"
#include "hw/control/collective_run.h"
#include "model/workload/collective.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin::hw {
namespace {

using namespace testing;

/// Like a NIC, it reads a piece's values only when the piece travels.
struct Wire {
  std::deque<Piece> posted;
  std::deque<std::pair<BlockHeader, std::vector<float>>> arrived;
};

using Wires = std::map<std::array<Count, 3>, Wire>;

class MemoryMesh final : public Mesh {
 public:
  MemoryMesh(const RankProgram& program, Wires& wires, std::size_t room) : room_(room) {
    for (const MeshRoute& route : program.routes) {
      Wire& wire = route.sends ? wires[{program.rank, route.peer, route.channel}]
                               : wires[{route.peer, program.rank, route.channel}];
      wires_.push_back(&wire);
      if (route.sends) {
        outgoing_.push_back(&wire);
      }
    }
  }

  bool send(std::size_t route, const Piece& piece) override {
    Wire& wire = *wires_[route];
    if (wire.posted.size() + wire.arrived.size() == room_) {
      return false;
    }
    wire.posted.push_back(piece);
    return true;
  }
  bool is_flushed() override {
    return std::ranges::all_of(outgoing_, [](const Wire* wire) { return wire->posted.empty(); });
  }
  std::optional<Piece> peek(std::size_t route) override {
    const auto& arrived = wires_[route]->arrived;
    return arrived.empty() ? std::nullopt
                           : std::optional(Piece{arrived.front().first, arrived.front().second});
  }
  void release(std::size_t route) override { wires_[route]->arrived.pop_front(); }

  Address address(std::size_t /*route*/) override { return {}; }
  void connect(std::span<const RouteAddress> /*peers*/, std::span<float> /*memory*/) override {}
  void poll(std::chrono::milliseconds /*patience*/) override {}
  void check_health() override {}
  DeviceCounts counts() override { return {}; }
  Facts facts() override { return {}; }

 private:
  std::size_t room_;
  std::vector<Wire*> wires_;
  std::vector<Wire*> outgoing_;
};

struct Player {
  Player(const Job& job, Wires& wires, std::size_t room)
      : program(plan_rank(job).work),
        mesh(program, wires, room),
        memory(2 * program.values()),
        executor(program, mesh, memory) {
    fill_input(program, executor.input());
  }

  /// Returns whether anything happened.
  bool play() {
    if (executor.is_done() && rounds_left > 0) {
      --rounds_left;
      std::ranges::fill(executor.output(), 0.0F);
      executor.start();
    }
    return executor.advance();
  }

  RankProgram program;
  MemoryMesh mesh;
  std::vector<float> memory;
  Executor executor;
  int rounds_left = 2;
};

using Damage = std::function<void(BlockHeader&, std::vector<float>&)>;

/// All ranks of a collective, where ranks and wires move in a random order at speeds of their own.
class World {
 public:
  World(Job job, unsigned seed) : random_(seed) {
    for (job.share.rank = 0; job.share.rank < job.cell.ranks; ++job.share.rank) {
      players_.emplace_back(job, wires_, 1 + seed % 3);
    }
  }

  /// Until nothing can move. Returns whether all ranks are done.
  bool run(const Damage& damage = nullptr) {
    std::vector<std::function<bool()>> moves;
    moves.reserve(players_.size() + wires_.size());
    for (Player& player : players_) {
      moves.emplace_back([&] { return player.play(); });
    }
    for (auto& entry : wires_) {
      moves.emplace_back([&] { return deliver(entry.second, damage); });
    }
    std::ranges::shuffle(moves, random_);
    // Those at the end move only when few others can.
    for (bool has_moved = true; has_moved;) {
      has_moved = false;
      for (std::size_t i = 0; i < moves.size() && (!has_moved || random_() % moves.size() >= 2);
           ++i) {
        has_moved = moves[i]() || has_moved;
      }
    }
    return std::ranges::all_of(players_, [](const Player& player) {
      return player.rounds_left == 0 && player.executor.is_done();
    });
  }

  Count wrong_values() const {
    Count wrong = 0;
    for (const Player& player : players_) {
      wrong += count_wrong(player.program, player.executor.output());
    }
    return wrong;
  }

  const std::deque<Player>& players() const { return players_; }

 private:
  static bool deliver(Wire& wire, const Damage& damage) {
    if (wire.posted.empty()) {
      return false;
    }
    const Piece& piece = wire.posted.front();
    auto& [label, values] = wire.arrived.emplace_back(
        piece.label, std::vector(piece.values.begin(), piece.values.end()));
    wire.posted.pop_front();
    if (damage) {
      damage(label, values);
    }
    return true;
  }

  std::mt19937 random_;
  Wires wires_;
  std::deque<Player> players_;
};

Job job_of(Collective collective, Algorithm algorithm, Count hosts, Count per_host = 1) {
  return {.cell = {.hosts = hosts,
                   .rails = 1,
                   .collective = collective,
                   .ranks = hosts * per_host,
                   .algorithm = algorithm,
                   .channels = 2},
          .share = {.parts = 6, .block = kElement * 3, .window = 2}};
}

void for_each_schedule(const std::function<void(Collective, Algorithm)>& check) {
  using enum Collective;
  for (const Collective collective :
       {all_reduce, all_gather, reduce_scatter, broadcast, all_to_all, sendrecv, reduce}) {
    for (const Algorithm algorithm : {Algorithm::ring, Algorithm::tree, Algorithm::all_pairs,
                                      Algorithm::hierarchical, Algorithm::pat}) {
      if (has_schedule(collective, algorithm)) {
        CAPTURE(collective);
        CAPTURE(algorithm);
        check(collective, algorithm);
      }
    }
  }
}

TEST_CASE("every schedule ends with the right values, however the messages overtake each other") {
  std::mt19937 random(7);
  const auto up_to = [&](unsigned most) { return static_cast<Count>(1 + random() % most); };
  for_each_schedule([&](Collective collective, Algorithm algorithm) {
    for (const auto& shape : std::vector<std::pair<Count, Count>>{
             {2, 1}, {3, 1}, {4, 1}, {5, 1}, {7, 1}, {11, 1}, {1, 3}, {2, 2}, {3, 2}, {2, 3}}) {
      Job job = job_of(collective, algorithm, shape.first, shape.second);
      job.cell.channels = up_to(3);
      job.share = {.parts = up_to(9), .block = kElement * up_to(5), .window = up_to(3)};
      CAPTURE(job.cell.hosts);
      CAPTURE(job.cell.ranks);
      World world(job, static_cast<unsigned>(random()));
      CHECK(world.run());
      CHECK(world.wrong_values() == 0);
    }
  });
}

TEST_CASE("an all-reduce gives the sums of the inputs, which differ by rank and by place") {
  World world(job_of(Collective::all_reduce, Algorithm::ring, 3), 1);
  REQUIRE(world.run());
  const auto& players = world.players();
  const auto input = [&](std::size_t rank) { return players[rank].executor.input(); };
  for (std::size_t i = 1; i < input(0).size(); ++i) {
    CHECK(players[2].executor.output()[i] == input(0)[i] + input(1)[i] + input(2)[i]);
    CHECK(input(0)[i] != input(1)[i]);
    CHECK(input(0)[i] != input(0)[i - 1]);
  }
}

TEST_CASE("the check finds damaged values and misplaced ones") {
  for_each_schedule([](Collective collective, Algorithm algorithm) {
    const Job job = job_of(collective, algorithm, 5);
    bool is_first = true;
    World raised(job, 2);
    CHECK(raised.run([&](const BlockHeader& label, std::vector<float>& values) {
      values[1] += label.part == 9 && std::exchange(is_first, false) ? 1.0F : 0.0F;
    }));
    CHECK(raised.wrong_values() > 0);
    World swapped(job, 3);
    CHECK(swapped.run(
        [](BlockHeader&, std::vector<float>& values) { std::swap(values[0], values[2]); }));
    CHECK(swapped.wrong_values() > 0);
  });
}

TEST_CASE("a message that the schedule lacks is an error") {
  for (const BlockHeader wrong : {BlockHeader{-1, 0, 0}, BlockHeader{0, 99, 0},
                                  BlockHeader{0, 0, 1}, BlockHeader{0, -1, 0}}) {
    World world(job_of(Collective::all_reduce, Algorithm::ring, 3), 4);
    CHECK_THROWS_AS(world.run([&](BlockHeader& label, std::vector<float>&) { label = wrong; }),
                    std::runtime_error);
  }
}

TEST_CASE("a rank keeps a window of parts under way on each channel") {
  Job job = job_of(Collective::all_reduce, Algorithm::ring, 3);
  job.cell.rails = 2;
  Wires wires;
  Player alone(job, wires, 100);
  while (alone.play()) {
  }
  for (const Count channel : {0, 1}) {
    const std::deque<Piece>& sent = wires[{0, 1, channel}].posted;
    REQUIRE(sent.size() == 2);
    CHECK(sent[0].label.part == channel);
    CHECK(sent[1].label.part == channel + 2);
  }
  CHECK(std::ranges::all_of(alone.program.routes,
                            [](const MeshRoute& route) { return route.rail == route.channel; }));
  CHECK(alone.executor.activity() == "receiving from rank 2");
}

TEST_CASE("a setting that a measured collective cannot honour is refused by name") {
  Cells cells;
  const auto refusal_of = [&](const std::string& settings, const Endpoints& endpoints = {}) {
    return refusal([&] {
      rank_jobs_for(cells.setup("collective=all_reduce transport=tcp ranks=3 " + settings),
                    endpoints, {.allowed = {0, 1}});
    });
  };
  for (const std::string setting :
       {"protocol=low-latency", "workload=fft", "workload_us=5", "target_gbps=1", "direction=both",
        "pattern=incast", "pairs=2", "batch=2", "tx_depth=4", "roce_op=write", "rnr_timer_ms=1",
        "topology=ring", "ranks=257", "rails=2", "placement=shared", "placement=split",
        "payload_bytes=64GiB ranks=256",
        "channels=64 ranks=9 algorithm=all-pairs payload_bytes=1MiB"}) {
    CHECK_HOLDS(refusal_of(setting), setting.substr(0, setting.find('=')) + ": ");
  }
  CHECK(refusal_of("protocol=bulk pairs=1 direction=one-way") == "accepted");
  CHECK_HOLDS(refusal_of("", {.hosts = {{"a"}, {"b"}}}), "3 need 3 hosts, but the host file has 2");
}

TEST_CASE("a row is made of all ranks' reports") {
  Cells cells;
  const Cell cell = cells.setup("collective=all_reduce ranks=4 payload_bytes=1MB").cell;
  std::vector<RankReport> reports(
      4, {.collectives = 500, .time = from_seconds(1), .device = {.retries = 3}});
  reports[2].cpu = from_seconds(0.25);
  reports[3].facts.link = Rate::gbps(10);
  const std::vector<std::string> machines{"a", "a", "b", "b"};
  Row row = collective_row(cell, reports, machines);
  CHECK(row.outcome.time_us == 2000);
  CHECK(row.outcome.algbw_gbps == 4);
  CHECK(row.outcome.busbw_gbps == 6);
  CHECK(row.outcome.cpu_tx_pct == 25);
  CHECK(row.outcome.retries == 6);
  CHECK(row.outcome.note == "the 4 ranks shared 2 machines");
  CHECK(row.cell.link.in_gbps() == 10);

  reports[1].wrong_values = 5;
  row = collective_row(cell, reports, machines);
  CHECK(row.outcome.status == Status::failed);
  CHECK(row.outcome.wrong_values == 5);
  CHECK(row.outcome.note == "5 values were wrong, at rank 1");
  CHECK_FALSE(row.outcome.time_us.has_value());
}

}  // namespace
}  // namespace wiretwin::hw
