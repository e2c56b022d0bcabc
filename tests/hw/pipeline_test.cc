#include "hw/worker/pipeline.h"

#include <deque>

#include "hw/compute/cpu.h"
#include "hw/worker/stamp.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin::hw {
namespace {

using namespace testing;
using namespace std::chrono_literals;

constexpr std::size_t kMessageSize = 64;
using PipelinePacket = std::array<std::byte, kMessageSize>;

/// Its calls end only when the test says so.
class ManualEngine final : public Engine {
 public:
  std::string version() const override { return ""; }
  ComputePath host_path() const override { return ComputePath::in_place; }
  Memory host_memory(Bytes size) override { return open_cpu()->host_memory(size); }
  std::unique_ptr<Processor> open(const ComputeTask& task, ComputePath /*path*/) override {
    return std::make_unique<Calls>(*this, task);
  }

  std::vector<std::vector<Arrival>> submitted;
  std::deque<Interval> ended;

 private:
  class Calls final : public Processor {
   public:
    Calls(ManualEngine& engine, const ComputeTask& task)
        : engine_(engine), results_(task.results()) {}

    void submit(std::span<const Arrival> arrivals, bool /*keeps_result*/) override {
      engine_.submitted.emplace_back(arrivals.begin(), arrivals.end());
    }
    std::optional<CallTiming> reap(Clock::duration /*patience*/) override {
      if (engine_.ended.empty()) {
        return std::nullopt;
      }
      const CallTiming timing{.compute = engine_.ended.front()};
      engine_.ended.pop_front();
      return timing;
    }
    std::vector<float> kept_result() override { return std::vector<float>(results_); }

   private:
    ManualEngine& engine_;
    std::size_t results_;
  };
};

class Network final : public Receiver, public Lender {
 public:
  explicit Network(bool lends) : lends_(lends) {}

  std::span<const Buffer> receive() override { return {}; }
  Lender* lender() override { return lends_ ? this : nullptr; }
  const std::byte* keep(std::size_t index) override {
    ++held;
    return packets.at(index).data();
  }
  void release(Count count) override { held -= count; }

  std::array<PipelinePacket, 16> packets{};
  Count held = 0;

 private:
  bool lends_;
};

/// Buffers of two messages, and a duration of a second.
struct Bench {
  explicit Bench(const std::string& settings, bool lends = true)
      : job{.cell = Cells()
                        .setup("transport=udp payload_bytes=64 workload=gemm gemm_n=4 "
                               "workload_batch=2 workload_buffers=3 " +
                               settings)
                        .cell},
        network(lends),
        pipeline(engine, network, job) {
    pipeline.start(times);
  }

  /// One burst. Returns whether more may be received.
  bool deliver(std::size_t messages) {
    for (std::size_t i = 0; i < messages; ++i, ++sequence) {
      const Buffer packet = network.packets.at(i);
      Stamp{.sequence = sequence}.write(packet);
      fill_pattern(packet.subspan(kStampSize), sequence);
      pipeline.offer(i, packet);
    }
    return pipeline.advance(start);
  }

  bool end_call(Clock::duration from = {}, Clock::duration until = 1ms) {
    engine.ended.push_back({start + from, start + until});
    return pipeline.advance(start);
  }

  Clock::time_point start = Clock::now();
  RunTimes times{start, start, start + 1s};
  Job job;
  ManualEngine engine;
  Network network;
  Pipeline pipeline;
  Count sequence = 0;
};

TEST_CASE("with overlap, receiving goes on until every buffer is in flight") {
  Bench bench("overlap=true");
  CHECK(bench.deliver(5));
  CHECK(bench.engine.submitted.size() == 2);
  CHECK_FALSE(bench.deliver(4));
  CHECK(bench.engine.submitted.size() == 3);
  CHECK(bench.network.held == 6);

  // The rest of the burst has waited, and goes first.
  CHECK_FALSE(bench.end_call());
  REQUIRE(bench.engine.submitted.size() == 4);
  CHECK(bench.engine.submitted[3][0].sequence == 6);
  CHECK(bench.end_call());
  CHECK(bench.network.held == 5);
}

TEST_CASE("without overlap, nothing is received during a call") {
  Bench bench("overlap=false");
  CHECK(bench.deliver(1));
  CHECK_FALSE(bench.deliver(1));
  CHECK_FALSE(bench.pipeline.advance(bench.start));
  CHECK(bench.network.held == 2);
  CHECK(bench.end_call());
  CHECK(bench.network.held == 0);
}

TEST_CASE("a copied message stays as it was until its call ends") {
  Bench bench("", false);
  for (int burst = 0; burst < 4; ++burst) {
    bench.deliver(2);
  }
  REQUIRE(bench.engine.submitted.size() == 3);
  for (const std::vector<Arrival>& call : bench.engine.submitted) {
    for (const Arrival& arrival : call) {
      CHECK(has_pattern(std::span(arrival.payload, kMessageSize).subspan(kStampSize),
                        static_cast<Count>(arrival.sequence)));
    }
  }
}

TEST_CASE("after the duration all passes, and only the time within it counts as busy") {
  Bench bench("");
  CHECK(bench.deliver(5));
  bench.end_call(-300ms, 100ms);
  const Clock::time_point late = bench.start + 2s;
  bench.pipeline.offer(0, bench.network.packets[0]);
  CHECK(bench.pipeline.advance(late));
  CHECK(bench.network.held == 3);
  bench.engine.ended.push_back({bench.start + 800ms, bench.start + 1400ms});
  CHECK(bench.pipeline.advance(late));
  CHECK(bench.network.held == 0);

  Tallies tallies;
  bench.pipeline.finish(tallies);
  CHECK(tallies.calls == 2);
  CHECK(tallies.call_time == 1s);
  CHECK(tallies.compute_busy == 300ms);
  CHECK(tallies.path == ComputePath::in_place);
}

TEST_CASE("--check-payload catches a wrong result") {
  Bench bench("");
  bench.job.check_payload = true;
  bench.deliver(2);
  CHECK_THROWS_WITH(bench.end_call(), doctest::Contains("the workload's result is wrong"));
}

}  // namespace
}  // namespace wiretwin::hw
