#include <cmath>
#include <random>

#include "model/base/histogram.h"
#include "sim/core/delay_line.h"
#include "sim/core/stratified.h"
#include "sim/core/timer.h"
#include "sim/nic/descriptor_ring.h"
#include "sim/run/testbed.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin::sim {
namespace {

using namespace testing;

using namespace std::chrono_literals;

struct Mark {
  void set() const { log->push_back(letter); }

  std::string* log;
  char letter;
};

TEST_CASE("events run in order of time, and ties in order of insertion") {
  Scheduler scheduler;
  std::string log;
  std::vector<Mark> marks;
  for (const char letter : std::string("abcdefghXz")) {
    marks.push_back({&log, letter});
  }
  for (Mark& mark : marks) {
    const Duration tie = mark.letter == 'z' ? 6ns : 5ns;
    scheduler.after(mark.letter == 'X' ? Duration{4999} : tie, Callback::to<&Mark::set>(&mark));
  }
  scheduler.run_until(Instant{5ns});
  CHECK(log == "Xabcdefgh");
  CHECK(scheduler.now() == Instant{5ns});
  CHECK_THROWS_AS(scheduler.at(Instant{4ns}, Callback::to<&Mark::set>(marks.data())),
                  std::logic_error);
}

/// Poisson arrivals, one a microsecond, each offered to `serve` as a train of one.
void poisson_arrivals(int count, const std::function<void(Train&)>& serve) {
  World world({Fidelity::exact}, 7);
  Train train(Fidelity::exact);
  std::function<void(int)> arrive;
  DelayLine<int> arrivals(world, [&](const int& left) { arrive(left); });
  arrive = [&](int left) {
    train.reset(1, world.now());
    serve(train);
    if (left > 1) {
      arrivals.send(left - 1, world.now() + scaled(1us, -std::log(1 - world.uniform())));
    }
  };
  arrive(count);
  world.run_until(Instant{100s});
}

TEST_CASE("a server's mean wait is that of an M/D/1 queue") {
  constexpr int kArrivals = 400'000;
  for (const double load : {0.3, 0.6, 0.8}) {
    Server server;
    Duration waited{};
    poisson_arrivals(kArrivals, [&](Train& train) {
      const Instant arrival = train.first();
      waited += server.pass(train, scaled(1us, load)).begin - arrival;
    });
    // Pollaczek and Khinchine.
    CHECK(to_microseconds(waited) / kArrivals == within(4, load * load / (2 * (1 - load))));
  }
}

TEST_CASE("a full ring drops as M/D/1/1 and M/D/1/2 do") {
  constexpr int kArrivals = 200'000;
  constexpr double kLoad = 0.9;
  const std::array expected{kLoad / (1 + kLoad), 1 - 1 / (std::exp(-kLoad) + kLoad)};
  Cells cells;
  const Setup setup = cells.setup("pcie.read_latency=0 pcie.write_latency=0");
  for (const Count depth : {1, 2}) {
    Inputs inputs(setup);
    Testbed testbed(plan_for_cell(inputs, 2, {}, {}));
    Host& host = testbed.add_host(inputs);
    DescriptorRing ring(testbed.add_nic(host), host.cpu().pin({Stage::rx_poller}), depth);
    double dropped = 0;
    poisson_arrivals(kArrivals, [&](Train& train) {
      ring.receive(train, scaled(1us, kLoad));
      dropped += train.size() == 0 ? 1 : 0;
    });
    CHECK(dropped / kArrivals == within(2, expected.at(static_cast<std::size_t>(depth - 1))));
  }
}

TEST_CASE("a timer fires once, at its latest deadline") {
  Scheduler scheduler;
  std::string log;
  Mark mark{&log, 't'};
  Timer timer(scheduler, Callback::to<&Mark::set>(&mark));
  for (const auto deadline : {5us, 2us, 7us}) {
    timer.set(Instant{deadline});
  }
  scheduler.run_until(Instant{6us});
  CHECK(log.empty());
  scheduler.run_until(Instant{7us});
  CHECK(log == "t");
  timer.set(Instant{8us});
  timer.cancel();
  scheduler.run_until(Instant{1s});
  CHECK(log == "t");
  CHECK_FALSE(timer.has_events());
}

TEST_CASE("a train's ends leave a chain of servers when its packets, timed one by one, do") {
  std::mt19937_64 random(3);
  const auto up_to = [&](std::uint64_t most) { return static_cast<Count>(1 + random() % most); };
  std::array<Server, 4> fast_servers;
  std::array<Server, 4> exact_servers;
  Train fast(Fidelity::fast);
  Train exact(Fidelity::exact);
  Instant start;
  for (int trial = 0; trial < 2000; ++trial) {
    start += Duration{up_to(60'000)};
    const Count size = up_to(64);
    fast.reset(size, start);
    exact.reset(size, start);
    for (std::size_t i = 0; i < fast_servers.size(); ++i) {
      const Duration each{up_to(1000)};
      fast_servers.at(i).pass(fast, each);
      exact_servers.at(i).pass(exact, each);
    }
    REQUIRE(fast.first() == exact.time_of(0));
    REQUIRE(fast.last() == exact.time_of(size - 1));
  }
}

TEST_CASE("a gauge counts only the time that has passed") {
  Gauge busy(Stage::wire, info_of(Stage::wire), 0, nullptr);
  busy.add({Instant{1us}, Instant{5us}});
  CHECK(busy.total_at(Instant{2us}) == 1us);
  CHECK(busy.total_at(Instant{9us}) == 4us);
  Gauge wait(Stage::pacer, info_of(Stage::pacer), 1, nullptr);
  wait.set_waiting(true, Instant{1us});
  wait.set_waiting(true, Instant{2us});
  CHECK(wait.total_at(Instant{4us}) == 3us);
}

TEST_CASE("percentiles are within 0.4%") {
  Histogram histogram;
  CHECK_FALSE(histogram.percentile(0.5).has_value());
  for (int i = 1; i <= 1000; ++i) {
    histogram.add(i * 1us, 1);
  }
  CHECK(to_microseconds(histogram.percentile(0.5).value_or(0us)) == within(0.4, 500));
  CHECK(to_microseconds(histogram.percentile(0.99).value_or(0us)) == within(0.4, 990));
  const Histogram earlier = histogram;
  histogram.add(5ms, 100);
  CHECK(to_microseconds(histogram.mean_since(earlier)) == within(0.4, 5000));
  histogram.extend(earlier, 10);
  CHECK(to_microseconds(histogram.percentile(0.5).value_or(0us)) == within(0.4, 5000));
}

TEST_CASE("sixteen stratified draws have the mean of the whole range") {
  World world({}, 1);
  Stratified stratified(world);
  double sum = 0;
  for (int i = 0; i < 16; ++i) {
    sum += stratified.draw();
  }
  CHECK(sum == within(1e-9, 8));
}

}  // namespace
}  // namespace wiretwin::sim
