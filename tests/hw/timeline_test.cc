#include "hw/control/results/measured_timeline.h"
#include "hw/worker/journal_writer.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin::hw {
namespace {

using namespace testing;
using namespace std::chrono_literals;

/// A burst of ten messages every microsecond, from `first_ns`. The trace starts at 100 µs.
void keep_journal(StreamReport& report, Activity activity, Count most, std::int64_t first_ns) {
  const RunTimes times{.timed_until = Clock::time_point(1s),
                       .traced_from = Clock::time_point(100us)};
  JournalWriter journal(activity, {.journal_entries = most}, times);
  for (Count burst = 0; burst < 1000; ++burst) {
    JournalEntry entry{first_ns + burst * 1000, first_ns + burst * 1000 + 400};
    (activity == Activity::sending ? entry.sent : entry.arrived) = 10 * (burst + 1);
    journal.add(entry);
  }
  journal.hand_in(report.tallies);
}

TEST_CASE("a timeline starts after the warm-up, and ends where the first journal is full") {
  Reports reports;
  keep_journal(reports.near, Activity::sending, 201, 0);
  keep_journal(reports.far, Activity::receiving, 500, 3000);
  const Timeline timeline =
      measured_timeline(Cells().setup("transport=tcp payload_bytes=125").cell, reports, 1000);

  REQUIRE(timeline.tracks.size() == 2);
  CHECK(timeline.tracks[0].name == "tx_worker");
  CHECK(timeline.tracks[1].name == "rx_reader");
  for (const Track& track : timeline.tracks) {
    REQUIRE(track.slices.size() == 200);
    CHECK(track.slices.front().begin == 0ns);
    CHECK(track.slices.back().end == 199400ns);
  }
  REQUIRE(timeline.levels.size() == 10);
  for (const Level& level : timeline.levels) {
    CHECK(level.sent.in_gbps() == within(0.01, 10));
    CHECK(level.arrived.in_gbps() == within(0.01, 10));
    CHECK(level.queued == 30);
  }
}

TEST_CASE("without --trace there is no journal") {
  Reports reports;
  keep_journal(reports.near, Activity::sending, 0, 0);
  CHECK(reports.near.tallies.journals.empty());
}

}  // namespace
}  // namespace wiretwin::hw
