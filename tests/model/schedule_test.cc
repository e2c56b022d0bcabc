#include "model/workload/schedule.h"

#include <map>
#include <utility>

#include "model/workload/collective.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin {
namespace {

using namespace testing;

/// By rank, then by block.
using Data = std::vector<std::vector<Count>>;

Count& at(Data& data, Count rank, Count block) {
  return data.at(static_cast<std::size_t>(rank)).at(static_cast<std::size_t>(block));
}

/// No sum of some equals a sum of others.
Count input(Count rank, Count block) { return (Count{1} << rank) * (block + 1000); }

struct Played {
  Data data;
  Count blocks_sent = 0;
  bool sends_meet_receives = true;
};

/// By sender and receiver.
using Messages = std::map<std::pair<Count, Count>, std::vector<Count>>;

void take_sends(Count rank, const Step& step, Messages& messages, Played& played) {
  for (const Transfer& send : step.sends) {
    for (Count i = 0; i < send.blocks; ++i) {
      messages[{rank, send.peer}].push_back(
          at(played.data, rank, (send.first + i * send.stride) % std::ssize(played.data[0])));
    }
    played.blocks_sent += send.blocks;
  }
}

void apply_receives(Count rank, const Step& step, Messages& messages, Played& played) {
  for (const Transfer& receive : step.receives) {
    const std::vector<Count> values = messages[{receive.peer, rank}];
    messages.erase({receive.peer, rank});
    played.sends_meet_receives &= std::ssize(values) == receive.blocks;
    Count block = receive.first;
    for (const Count value : values) {
      Count& own = at(played.data, rank,
                      std::exchange(block, block + receive.stride) % std::ssize(played.data[0]));
      own = value + (step.reduces ? own : 0);
    }
  }
}

Played play(const Schedule& schedule) {
  Played played;
  for (Count rank = 0; rank < schedule.ranks; ++rank) {
    played.data.emplace_back();
    for (Count block = 0; block < schedule.blocks(); ++block) {
      played.data.back().push_back(input(rank, block));
    }
  }
  Step step;
  for (Count index = 0; index < schedule.steps(); ++index) {
    Messages messages;
    for (const auto act : {take_sends, apply_receives}) {
      for (Count rank = 0; rank < schedule.ranks; ++rank) {
        schedule.fill(rank, index, step);
        act(rank, step, messages, played);
      }
    }
    played.sends_meet_receives &= messages.empty();
  }
  return played;
}

Count expected(const Schedule& schedule, Count rank, Count block) {
  switch (schedule.collective) {
    case Collective::all_gather:
      return input(block, block);
    case Collective::broadcast:
      return input(0, block);
    case Collective::all_to_all:
      return input(block, rank);  // NOLINT(readability-suspicious-call-argument)
    case Collective::sendrecv:
      return input((rank + schedule.ranks - 1) % schedule.ranks, block);
    default:
      return input(schedule.ranks, block) - input(0, block);
  }
}

void check(const Schedule& schedule) {
  INFO(static_cast<int>(schedule.collective), " by ", static_cast<int>(schedule.algorithm), " on ",
       schedule.ranks, "/", schedule.ranks_per_host, ", channel ", schedule.channel);
  Played played = play(schedule);
  REQUIRE(played.sends_meet_receives);
  Count wrong = 0;
  for (Count rank = 0; rank < schedule.ranks; ++rank) {
    for (Count block = 0; block < schedule.blocks(); ++block) {
      const bool is_kept = (schedule.collective != Collective::reduce_scatter || block == rank) &&
                           (schedule.collective != Collective::reduce || rank == 0);
      wrong += is_kept && at(played.data, rank, block) != expected(schedule, rank, block) ? 1 : 0;
    }
  }
  CHECK(wrong == 0);
  // No schedule moves more data than the collective needs.
  const Count passes = schedule.collective == Collective::all_reduce ? 2 : 1;
  const Count senders = schedule.ranks - (schedule.collective == Collective::sendrecv ? 0 : 1);
  CHECK(played.blocks_sent == passes * senders * schedule.blocks());
}

TEST_CASE("every schedule gives every rank the right values") {
  for (const auto collective :
       {Collective::all_reduce, Collective::all_gather, Collective::reduce_scatter,
        Collective::broadcast, Collective::all_to_all, Collective::sendrecv, Collective::reduce}) {
    for (const auto algorithm :
         {Algorithm::ring, Algorithm::tree, Algorithm::all_pairs, Algorithm::hierarchical,
          Algorithm::nvls, Algorithm::nvls_tree, Algorithm::pat}) {
      for (const auto& [ranks, per_host] :
           {std::pair{2, 1}, {3, 1}, {4, 1}, {7, 1}, {13, 1}, {4, 4}, {6, 2}, {15, 3}, {16, 8}}) {
        for (Count channel = 0; channel < 4 && has_schedule(collective, algorithm); ++channel) {
          check({collective, algorithm, ranks, per_host, channel});
        }
      }
    }
  }
}

TEST_CASE("the parts hold the whole size, with little padding") {
  Cells cells;
  for (const Setup& setup : cells
                                .plan("software=nccl,wiretwin collective=all_reduce,broadcast "
                                      "ranks=2,7 payload_bytes=1,1000,3MB,64GiB")
                                .setups) {
    const Cut cut = cut_of(setup, setup.cell.payload);
    const Count blocks = cut.parts * schedule_of(setup.cell, 0).blocks();
    CHECK(cut.block * blocks >= setup.cell.payload);
    CHECK((cut.block - kElement) * blocks < setup.cell.payload);
  }
}

TEST_CASE("a library chooses as it would, unless told") {
  Cells cells;
  const auto cell = [&](const std::string& settings) {
    return cells.setup("collective=all_reduce " + settings).cell;
  };
  CHECK(cell("software=nccl payload_bytes=1KiB").algorithm == Algorithm::ring);
  CHECK(cell("software=nccl payload_bytes=1KiB").protocol == Protocol::low_latency);
  CHECK(cell("software=nccl payload_bytes=1KiB").channels == 1);
  CHECK(cell("software=nccl payload_bytes=1KiB ranks=64").algorithm == Algorithm::tree);
  CHECK(cell("software=nccl payload_bytes=1GiB ranks=64").algorithm == Algorithm::ring);
  CHECK(cell("software=nccl payload_bytes=1GiB").protocol == Protocol::bulk);
  CHECK(cell("software=nccl ranks=64 algorithm=all-pairs").algorithm == Algorithm::all_pairs);
  CHECK(cell("software=mscclpp platform=ndv4").algorithm == Algorithm::all_pairs);
  CHECK(cell("software=mscclpp platform=ndv4 ranks=16").algorithm == Algorithm::hierarchical);
  CHECK(cell("").transport == Transport::roce);

  CHECK(cell("ranks=5").hosts == 5);
  CHECK(cell("hosts=5").ranks == 5);
  CHECK(cell("platform=ndv4 ranks=4").hosts == 1);
  CHECK(cell("platform=ndv4 ranks=24").hosts == 3);
  CHECK_HOLDS(refusal([&] { cell("platform=ndv4 ranks=12"); }), "use 8 or 16");
  CHECK_HOLDS(refusal([&] { cell("transport=udp"); }), "roce or tcp");
  CHECK_HOLDS(refusal([&] { cells.setup("collective=all_gather algorithm=tree"); }),
              "no tree schedule");
  CHECK_HOLDS(cells.plan("ranks=4").warnings.at(0), "without a collective");
}

std::string nccl_choice(const std::string& settings) {
  const Cell cell = Cells().setup("software=nccl " + settings).cell;
  std::string choice;
  for (const char* name : {"algorithm", "protocol", "channels"}) {
    choice += to_text(setting_named(name).read(cell)) + " ";
  }
  return choice;
}

TEST_CASE("NCCL's tuner changes protocol where its own estimates cross") {
  // With 24 GB/s, ring LL's 16.6 us meets LL128's 31 at 378 kB, and that Simple's 51 at 5.5 MB.
  const std::string sparks = "collective=all_reduce rails=2 payload_bytes=";
  CHECK(nccl_choice(sparks + "370000") == "ring low-latency 16 ");
  CHECK(nccl_choice(sparks + "390000") == "ring ll128 16 ");
  CHECK(nccl_choice(sparks + "5400000") == "ring ll128 16 ");
  CHECK(nccl_choice(sparks + "5600000") == "ring bulk 16 ");
  CHECK(nccl_choice("collective=all_reduce payload_bytes=4MiB") == "ring bulk 8 ");
  CHECK(nccl_choice("collective=all_gather ranks=64 payload_bytes=64KiB") == "pat bulk 2 ");

  const std::string hopper = "platform=hgx-h100 collective=all_reduce payload_bytes=";
  CHECK(nccl_choice(hopper + "128KiB") == "ring low-latency 4 ");
  CHECK(nccl_choice(hopper + "2MiB") == "nvls bulk 16 ");
  CHECK(nccl_choice(hopper + "1GiB ranks=2") == "ring bulk 24 ");
  CHECK(nccl_choice(hopper + "1GiB ranks=16") == "nvls-tree bulk 16 ");
  CHECK(nccl_choice(hopper + "8 ranks=16") == "tree low-latency 1 ");
  CHECK(nccl_choice(hopper + "1GiB protocol=LL128") == "ring ll128 24 ");
  CHECK(nccl_choice("platform=ndv4 collective=all_reduce payload_bytes=8MiB") == "ring ll128 24 ");
  CHECK(nccl_choice("platform=x86-cx7 gpu.gpudirect=false collective=all_reduce payload_bytes=1MiB")
            .find("ll128") == std::string::npos);
  CHECK(nccl_choice("collective=sendrecv payload_bytes=8") == "ring bulk 1 ");
  CHECK(nccl_choice("collective=all_reduce ranks=64 payload_bytes=8 topology=ring") ==
        "ring low-latency 1 ");
}

TEST_CASE("NCCL's names are read, and what it cannot do is refused") {
  Cells cells;
  CHECK(cells.setup("collective=reduce protocol=LL").cell.protocol == Protocol::low_latency);
  CHECK(cells.setup("collective=reduce protocol=Simple").cell.protocol == Protocol::bulk);
  const auto why = [&](const std::string& settings) {
    return refusal([&] { cells.setup("software=nccl " + settings); });
  };
  CHECK_HOLDS(why("collective=all_reduce platform=ndv4 algorithm=nvls"), "an NVSwitch that adds");
  CHECK_HOLDS(why("collective=all_reduce platform=hgx-h100 algorithm=nvls ranks=16"), "one host");
  CHECK_HOLDS(why("collective=all_gather algorithm=pat protocol=ll128"), "only bulk");
  CHECK_HOLDS(why("collective=all_reduce ranks=1"), "2 or more");
  CHECK_HOLDS(why("collective=all_reduce gpus_per_thread=2"), "at most 1");
}

TEST_CASE("a row's automatic choices do not follow it to another size, but the user's do") {
  Cells cells;
  const Plan plan = cells.plan_of(
      {"p.csv",
       "software,collective,payload_bytes,algorithm,protocol,channels\n"
       "nccl,all_reduce,1024,ring,low-latency,1\nnccl,all_reduce,1024,tree,low-latency,3\n"},
      "payload_bytes=1GiB");
  CHECK(plan.rows[0].cell.protocol == Protocol::bulk);
  CHECK(plan.rows[0].cell.channels == 8);
  CHECK(plan.rows[1].cell.algorithm == Algorithm::tree);
  CHECK(plan.rows[1].cell.channels == 3);
  CHECK_HOLDS(cells.plan("collective=broadcast ranks=4 hosts=2").warnings.at(0),
              "follows from ranks");
}

}  // namespace
}  // namespace wiretwin
