#include "analysis/fleet/fleet.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <random>

#include "tests/support/checks.h"

namespace wiretwin {
namespace {

/// A path's percentage of the model, by the numbers of its hosts; 0 fails.
using Shares = std::function<double(int from, int to)>;

Row path(int from, int to, double gbps) {
  Row row{.outcome = {.status = Status::failed,
                      .src_host = fmt::format("n{}", from),
                      .dst_host = fmt::format("n{}", to),
                      .note = "no route"}};
  if (gbps > 0) {
    row.outcome.status = Status::measured;
    row.outcome.gbps = gbps;
    row.judgement = {.predicted_gbps = 100, .verdict = gbps < 99 ? Verdict::slow : Verdict::ok};
  }
  return row;
}

std::vector<Row> all_paths(int hosts, const Shares& shares) {
  std::vector<Row> rows;
  for (int from = 1; from <= hosts; ++from) {
    for (int to = 1; to <= hosts; ++to) {
      if (from != to) {
        rows.push_back(path(from, to, shares(from, to)));
      }
    }
  }
  return rows;
}

std::string causes(const std::vector<Row>& rows) {
  const std::vector<Fleet> fleets = examine_fleets(rows);
  std::string text;
  for (const FleetFinding& finding : fleets.at(0).findings) {
    text += (text.empty() ? "" : "; ") + finding.cause();
  }
  return text;
}

std::string text_of(const std::vector<Row>& rows) { return format_fleets(examine_fleets(rows)); }

Shares with_host(int host, double its, double others = 100) {
  return [=](int from, int to) { return from == host || to == host ? its : others; };
}

TEST_CASE("any one slow or unreachable host is named, in a fleet of any size from three") {
  for (int hosts = 3; hosts <= 11; ++hosts) {
    CHECK(causes(all_paths(hosts, with_host(1, 100))).empty());
    for (int host = 1; host <= hosts; ++host) {
      CHECK(causes(all_paths(hosts, with_host(host, 40))) == fmt::format("host=n{}", host));
      CHECK(causes(all_paths(hosts, with_host(host, 0))) == fmt::format("host=n{}", host));
    }
  }
  CHECK_HOLDS(text_of(all_paths(4, with_host(3, 40))),
              "Host n3 is slow: 6 of 6 paths ran at about 40% of the model");
  CHECK_HOLDS(text_of(all_paths(4, with_host(3, 0))),
              "Host n3 is unreachable: 6 of 6 paths failed (no route)");
}

TEST_CASE("a side is named only where the other was measured") {
  std::vector<Row> rows = all_paths(4, [](int from, int) { return from == 1 ? 50 : 100; });
  CHECK_HOLDS(text_of(rows), "Host n1 is slow at sending: 3 of 3");
  std::erase_if(rows, [](const Row& row) { return row.outcome.dst_host == "n1"; });
  CHECK_HOLDS(text_of(rows), "Host n1 is slow: 3 of 3");
  CHECK_HOLDS(text_of(all_paths(3, [](int, int to) { return to == 2 ? 0 : 100; })),
              "Host n2 cannot receive");
}

TEST_CASE("a link, and several faults at once") {
  CHECK(causes(all_paths(3, [](int from, int to) { return from + to == 3 ? 50 : 100; })) ==
        "link=n1-n2");
  CHECK_HOLDS(
      text_of(all_paths(4, [](int from, int to) { return from == 4 && to == 2 ? 50 : 100; })),
      "The link from n4 to n2 is slow");
  CHECK(causes(all_paths(4, [](int from, int to) { return from < 3 || to < 3 ? 50 : 100; })) ==
        "host=n1; host=n2");
  CHECK(causes(all_paths(6, [](int from, int to) {
          return std::min({with_host(6, 0)(from, to), with_host(4, 50)(from, to),
                           from + to == 3 ? 50.0 : 100.0});
        })) == "host=n6; host=n4; link=n1-n2");
}

TEST_CASE("a fleet that is all below the model still has its worst host named") {
  CHECK(causes(all_paths(5, with_host(2, 48, 50))) == "fleet");
  CHECK(causes(all_paths(5, with_host(2, 10, 50))) == "fleet; host=n2");
  CHECK(causes(all_paths(4, [](int from, int to) { return from == 1 && to == 2 ? 96 : 93; })) ==
        "fleet");
  CHECK_HOLDS(text_of(all_paths(3, with_host(1, 0, 0))), "No pair ran");
}

TEST_CASE("with too few pairs it does not guess") {
  CHECK(causes(all_paths(2, with_host(1, 50))) == "host=n1 or host=n2 or link=n1-n2");
  CHECK(causes({path(1, 2, 50), path(1, 3, 100)}) == "host=n2 or link=n1-n2");
  CHECK_HOLDS(text_of(all_paths(2, with_host(1, 0))), "Too few pairs to tell");
  Row refused = path(1, 2, 0);
  add_note(refused, Note::not_reaching("n2", "no route"));
  CHECK(causes({refused}) == "host=n2");
  Row unjudged = path(1, 2, 50);
  unjudged.judgement = {};
  CHECK_HOLDS(text_of({unjudged}), "The model has no figure for 1 of 1 paths");
  CHECK(examine_fleets(std::vector<Row>(2)).empty());
}

TEST_CASE(
    "one bad repeat of three or a few percent is no fault, and each cell is judged by itself") {
  CHECK(causes({path(1, 2, 100), path(1, 2, 0), path(1, 2, 100)}).empty());
  CHECK(causes(all_paths(4, with_host(1, 97))).empty());
  std::vector<Row> rows = all_paths(3, with_host(1, 100));
  for (Row row : all_paths(3, with_host(1, 50))) {
    row.cell.batch = 8;
    rows.push_back(row);
  }
  const std::vector<Fleet> fleets = examine_fleets(rows);
  REQUIRE(fleets.size() == 2);
  CHECK(fleets[1].cell == "batch=8");
  add_fleet_causes(fleets, rows);
  std::string named;
  for (const Row& row : rows) {
    named += row.diagnosis ? row.diagnosis->cause + " " : "- ";
  }
  CHECK(named == "- - - - - - host=n1 host=n1 host=n1 - host=n1 - ");
}

TEST_CASE("the order of the rows changes nothing") {
  std::mt19937 random(
      1);  // NOLINT(bugprone-random-generator-seed,cert-msc32-c,cert-msc51-cpp): repeatable
  for (int trial = 0; trial < 30; ++trial) {
    std::vector<Row> rows = all_paths(
        5, [&](int, int) { return std::min(100.0, 30.0 * static_cast<double>(random() % 9)); });
    const std::string first = text_of(rows);
    std::ranges::shuffle(rows, random);
    CHECK(text_of(rows) == first);
  }
}

TEST_CASE("the matrix") {
  CHECK_HOLDS(text_of({path(10, 2, 50), path(2, 10, 0)}),
              "             1        2 \n"
              " 1 n2        -   failed \n"
              " 2 n10      50*       - \n");
}

}  // namespace
}  // namespace wiretwin
