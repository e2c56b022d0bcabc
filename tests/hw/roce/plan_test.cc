#include "hw/roce/plan.h"

#include <doctest/doctest.h>

#include <algorithm>

#include "hw/protocol/threads.h"
#include "tests/support/cells.h"

namespace wiretwin::hw::roce {
namespace {

using namespace std::chrono_literals;

Cell roce_cell(RoceOp op, Direction direction) {
  return {.transport = Transport::roce,
          .pairs = 3,
          .tx_queues = 1,
          .rx_queues = 1,
          .direction = direction,
          .rails = 2,
          .roce_op = op};
}

TEST_CASE("the RNR timer's code is that of the next wait that a NIC can encode") {
  CHECK(rnr_timer_code(10us) == 1);
  CHECK(rnr_timer_code(11us) == 2);
  CHECK(rnr_timer_code(640us) == 12);
  CHECK(rnr_timer_code(1ms) == 14);
  CHECK(rnr_timer_code(491520us) == 31);
  CHECK(rnr_timer_code(491521us) == 0);
  CHECK(rnr_timer_code(655360us) == 0);
}

TEST_CASE("pairs take the rails in turn, and a read starts at the far end") {
  CHECK(streams_of(roce_cell(RoceOp::read, Direction::one_way), false) ==
        std::vector<QueuePairPlan>{{0, QueuePairRole::initiator},
                                   {1, QueuePairRole::initiator},
                                   {0, QueuePairRole::initiator}});
}

void check_ends_match(const Cell& cell) {
  const std::vector<QueuePairPlan> near = streams_of(cell, true);
  const std::vector<QueuePairPlan> far = streams_of(cell, false);
  REQUIRE(near.size() == far.size());
  for (std::size_t i = 0; i < near.size(); ++i) {
    CHECK(near[i].rail == far[i].rail);
    CHECK((near[i].role == QueuePairRole::initiator) != (far[i].role == QueuePairRole::initiator));
  }
  for (const bool is_near : {true, false}) {
    const std::vector<QueuePairPlan>& streams = is_near ? near : far;
    const ThreadCounts threads = thread_counts(cell, is_near);
    CHECK(std::ranges::count(streams, QueuePairRole::initiator, &QueuePairPlan::role) ==
          threads.senders);
    CHECK(std::ranges::count(streams, QueuePairRole::receiver, &QueuePairPlan::role) ==
          threads.receivers);
  }
}

TEST_CASE(
    "each queue pair has one initiator, and each end the threads that it is given cores for") {
  for (const RoceOp op : {RoceOp::send, RoceOp::write, RoceOp::read}) {
    check_ends_match(roce_cell(op, Direction::one_way));
    check_ends_match(roce_cell(op, Direction::both));
  }
}

TEST_CASE("small messages share a completion, unless they are paced") {
  Cell cell{.payload = Bytes{64}, .batch = 1, .tx_depth = 128};
  CHECK(signal_interval(cell) > 16);
  cell.target = Rate::gbps(1);
  CHECK(signal_interval(cell) == 1);
  CHECK(signal_interval({.payload = kibibytes(64), .batch = 1, .tx_depth = 128}) == 1);
}

TEST_CASE("unsignalled requests never keep the next batch out of the queue") {
  for (Count depth = 1; depth <= 40; ++depth) {
    for (Count batch = 1; batch <= depth; ++batch) {
      const Count interval =
          signal_interval({.payload = Bytes{1}, .batch = batch, .tx_depth = depth});
      CHECK(interval >= 1);
      CHECK(interval - 1 + batch <= depth);
    }
  }
}

TEST_CASE("sends and writes go inline up to the size that the profile has") {
  const Bytes most = testing::Cells().setup("transport=roce").software.roce.inline_size;
  CHECK(wants_inline({.payload = most, .roce_op = RoceOp::write}));
  CHECK_FALSE(wants_inline({.payload = most + Bytes{1}}));
  CHECK_FALSE(wants_inline({.payload = most, .roce_op = RoceOp::read}));
}

}  // namespace
}  // namespace wiretwin::hw::roce
