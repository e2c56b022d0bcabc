#include "hw/worker/loops.h"

#include <malloc.h>

#include "hw/worker/stamp.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin::hw {
namespace {

using namespace testing;

using namespace std::chrono_literals;

constexpr std::size_t kSize = 40;
using Packet = std::array<std::byte, kSize>;

/// Takes one message a call, as a congested network would, and aborts the run after `most`.
class Recorder final : public Sender {
 public:
  Recorder(RunTimes& times, std::size_t most) : times_(times), most_(most) { sent.reserve(most); }

  std::span<const Buffer> prepare(Count most) override {
    next_ = 0;
    return std::span(buffers_).first(std::min<std::size_t>(2, static_cast<std::size_t>(most)));
  }
  Count send() override {
    sent.push_back(packets_.at(next_++));
    heap_use.at(sent.size() == 1 ? 0 : 1) = mallinfo2().uordblks;
    times_.is_aborted = sent.size() == most_;
    return 1;
  }

  std::vector<Packet> sent;
  std::array<std::size_t, 2> heap_use{};

 private:
  RunTimes& times_;
  std::size_t most_;
  std::array<Packet, 2> packets_{};
  std::array<Buffer, 2> buffers_{packets_[0], packets_[1]};
  std::size_t next_ = 0;
};

class Player final : public Receiver {
 public:
  explicit Player(std::vector<Buffer> buffers) : buffers_(std::move(buffers)) {}
  std::span<const Buffer> receive() override {
    return std::exchange(has_played_, true) ? std::span<const Buffer>{} : buffers_;
  }

 private:
  std::vector<Buffer> buffers_;
  bool has_played_ = false;
};

TEST_CASE("the receiver tells its own packets from stray, late and damaged ones") {
  Cells cells;
  Job job{.cell = cells.setup("transport=udp payload_bytes=40 batch=5").cell,
          .is_near = true,
          .run_id = 77,
          .check_payload = true};
  RunTimes times{Clock::now(), Clock::now(), Clock::now() + 1h};
  Recorder recorder(times, 1000);
  CHECK(send_loop(recorder, job, times, 0).sent == 1000);
  CHECK(Stamp::read(recorder.sent.back()).sequence == 999);
  CHECK(recorder.heap_use[0] == recorder.heap_use[1]);

  std::vector<Packet>& packets = recorder.sent;
  std::swap(packets[10], packets[11]);
  packets[20].back() ^= std::byte{1};
  Stamp{.run_id = 78}.write(packets[30]);
  std::vector<Buffer> arrivals(packets.begin(), packets.end());
  arrivals[40] = arrivals[40].first(kSize - 1);
  Player player(arrivals);
  job.is_near = false;
  times.is_aborted = false;
  times.is_draining = true;
  const Tallies tallies = receive_loop(player, job, times);
  CHECK(tallies.received == 998);
  CHECK(tallies.received_timed == 998);
  CHECK(tallies.strays == 2);
  CHECK(tallies.out_of_order == 1);
  CHECK(tallies.corrupt == 1);
  CHECK(tallies.latencies.percentile(0.5).has_value());
}

TEST_CASE("the warm-up is sent but not timed, and a pacer holds the next batch back") {
  Cells cells;
  // A batch is due every 100 s, so only the first may go.
  const Job job{
      .cell = cells.setup("transport=udp payload_bytes=12500 batch=100 target_gbps=0.0001").cell,
      .is_near = true};
  RunTimes times{Clock::now(), Clock::now() + 1s, Clock::now() + 1s};
  Recorder recorder(times, 1000);
  const Tallies tallies = send_loop(recorder, job, times, 0);
  CHECK(tallies.sent == 100);
  CHECK(tallies.sent_timed == 0);
}

}  // namespace
}  // namespace wiretwin::hw
