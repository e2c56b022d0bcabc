// worker → ring → poller → NIC → poller → ring → worker. Without pollers, each worker does both
// jobs.
#include <algorithm>
#include <deque>
#include <vector>

#include "model/network/wire.h"
#include "sim/core/delay_line.h"
#include "sim/devices/pacer.h"
#include "sim/devices/ring.h"
#include "sim/devices/task.h"
#include "sim/transports/traffic.h"

namespace wiretwin::sim {
namespace {

/// A receiving worker's progress is published after this many packets.
constexpr Count kConsumeSlice = 256;

struct QueueThreads {
  Thread& poller;
  Thread& worker;
  Duration sharing_cost;  ///< The worker's, per packet.
};

QueueThreads place_queue(Testbed& testbed, End end, Point poller, Point worker) {
  const DpdkProfile& profile = testbed.setup().software.dpdk;
  const std::array roles{Role{poller, IdleBehaviour::spins}, Role{worker, IdleBehaviour::spins}};
  Cpu& cpu = testbed.cpu(end);
  const auto threads =
      cpu.pin(std::span(roles).last(profile.pollers ? 2 : 1), testbed.setup().cell.placement);
  return {*threads.front(), *threads.back(),
          cpu.sharing_cost(*threads.back(), threads.front()->core().cluster, profile.shared_lines)};
}

/// Anyone who asks for large batches sizes the pool for them.
Count pool_size(const Setup& setup, Count depth) {
  return std::max(setup.software.dpdk.pool_buffers, depth + 4 * setup.cell.batch);
}

/// The descriptor ring, the poller that empties it, and the worker that takes whole batches. The
/// pool has room for a workload's buffers besides.
class ReceiveQueue final : Task {
 public:
  ReceiveQueue(Testbed& testbed, End end, QueueThreads threads)
      : Task(testbed, threads.worker),
        meter_(testbed.meter()),
        cell_(testbed.setup().cell),
        profile_(testbed.setup().software.dpdk),
        poller_(threads.poller),
        compute_(testbed.add_compute_queue(end, waker())),
        consumes_as_it_polls_(!profile_.pollers && compute_ == nullptr),
        handover_(profile_.pollers ? cell_.batch : 1),
        consume_cost_(profile_.consume_cost + threads.sharing_cost),
        buffers_(std::min(pool_size(testbed.setup(), cell_.rx_depth),
                          cell_.rx_depth + (profile_.ring_bursts + 1) * cell_.batch)),
        polled_(testbed.world(), [this](Run run) { on_polled(run); }),
        consumed_(testbed.world().fidelity()) {}

  Count held() const { return held_; }

  void receive(Burst& burst) {
    Train& train = burst.train;
    Count kept = std::min(train.size(), buffers_ - held_);
    if (kept > 0) {
      train.truncate(kept);
      poller_.pass_or_drop(
          train, consumes_as_it_polls_ ? profile_.fetch_cost + consume_cost_ : profile_.fetch_cost,
          cell_.rx_depth);
      kept = train.size();
    }
    if (kept < burst.messages) {
      meter_.add(Tally::dropped_at_ring, burst.messages - kept);
    }
    if (kept == 0) {
      return;
    }
    held_ += kept;
    meter_.add(Tally::landed, kept);
    if (consumes_as_it_polls_) {
      meter_.record_latencies(burst.born, train);
    }
    polled_.send({burst.born, kept}, std::max(train.last(), world().now()));
  }

 private:
  void on_polled(Run run) {
    if (consumes_as_it_polls_) {
      free_buffers(run.count);
      return;
    }
    ring_.push(run);
    gathering_ += run.count;
    if (gathering_ >= handover_) {
      gathering_ %= handover_;
      wake();
    }
  }

  TaskStep begin() override {
    slice_ = std::min(ring_.size() - gathering_, kConsumeSlice);
    if (compute_ != nullptr) {
      slice_ = std::min(slice_, compute_->room());
    }
    if (slice_ == 0) {
      return TaskStep::wait();
    }
    return TaskStep::work(
        consume_cost_ * slice_ +
        (profile_.pollers ? profile_.burst_cost * slice_ / cell_.batch : Duration{}) +
        (compute_ != nullptr ? compute_->cost_of(slice_) : Duration{}));
  }

  void end() override {
    const Duration each = (work_span().end - work_span().begin) / slice_;
    Instant time = work_span().begin + each;
    ring_.pop(slice_, [&](Run run) {
      consumed_.reset(run.count, time, each);
      meter_.record_latencies(run.born, consumed_);
      time += each * run.count;
    });
    free_buffers(slice_);
    if (compute_ != nullptr) {
      compute_->take(slice_);
    }
  }

  void free_buffers(Count packets) {
    held_ -= packets;
    meter_.count_delivered(packets);
  }

  Meter& meter_;
  const Cell& cell_;
  const DpdkProfile& profile_;
  Thread& poller_;
  ComputeQueue* compute_;
  bool consumes_as_it_polls_;
  Count handover_;  ///< Packets that reach the worker together.
  Duration consume_cost_;
  Count buffers_;
  Count held_ = 0;
  DelayLine<Run> polled_;
  Ring ring_;
  Count gathering_ = 0;  ///< The newest packets of the ring, which do not yet make a batch.
  Count slice_ = 0;
  Train consumed_;
};

/// The worker that builds batches, the poller that posts them, and the descriptor ring.
class SendQueue final : Flow {
 public:
  SendQueue(Testbed& testbed, QueueThreads threads, Channel& channel, Rate rate,
            std::vector<ReceiveQueue*> receivers, std::size_t first_receiver)
      : world_(testbed.world()),
        meter_(testbed.meter()),
        cell_(testbed.setup().cell),
        profile_(testbed.setup().software.dpdk),
        channel_(channel),
        receivers_(std::move(receivers)),
        next_receiver_(first_receiver),
        packet_(dpdk_packet(cell_.payload)),
        largest_burst_(std::max<Count>(1, kLargestBurst / packet_.dma)),
        batch_cost_(profile_.burst_cost +
                    (profile_.build_cost + threads.sharing_cost) * cell_.batch),
        free_buffers_(pool_size(testbed.setup(), cell_.tx_depth)),
        free_descriptors_(cell_.tx_depth),
        depth_gauge_(world_.add_gauge(Point::tx_depth)),
        ring_(profile_.ring_bursts * cell_.batch),
        worker_(*this, testbed, threads.worker),
        poller_(*this, testbed, threads.poller),
        pacer_(testbed.world(), rate, counted_bytes(cell_), cell_.batch, worker_.waker()) {}

  void start() { worker_.wake(); }
  Count queued() const { return ring_.size() + posted_.size(); }

 private:
  TaskStep begin_batch() {
    if (free_buffers_ < profile_.free_batches * cell_.batch || ring_.room() < cell_.batch) {
      return TaskStep::sleep(profile_.starved_sleep);
    }
    if (pacer_.take(cell_.batch) == 0) {
      return TaskStep::wait();
    }
    free_buffers_ -= cell_.batch;
    return TaskStep::work(batch_cost_);
  }

  void end_batch() {
    meter_.add(Tally::offered, cell_.batch);
    ring_.push({world_.now(), cell_.batch});
    poller_.wake();
  }

  TaskStep begin_posting() {
    posting_ = std::min({ring_.size(), free_descriptors_, profile_.send_burst});
    depth_gauge_.set_waiting(posting_ == 0 && ring_.size() > 0, world_.now());
    free_descriptors_ -= posting_;
    return posting_ == 0 ? TaskStep::wait() : TaskStep::work(profile_.send_cost * posting_);
  }

  void end_posting() {
    ring_.move_to(posted_, posting_);
    channel_.ring(*this);
    worker_.wake();
  }

  bool fetch(Burst& burst, Count most_packets) override {
    if (posted_.size() == 0) {
      return false;
    }
    const Run run = posted_.pop_run(std::min(most_packets, largest_burst_));
    burst.born = run.born;
    burst.messages = run.count;
    // The driver packs a burst's pointers into one request, and compresses its completions.
    burst.shape = {packet_ * run.count,
                   {.tx_descriptors = kWorkRequest + kDataSegment * (run.count - 1),
                    .tx_completions = kCompletion,
                    .rx_descriptors = kDataSegment * run.count,
                    .rx_completions = kCompletion + kMiniCompletion * (run.count - 1)}};
    return true;
  }

  void on_sent(const Burst& burst) override {
    free_descriptors_ += burst.messages;
    free_buffers_ += burst.messages;
    poller_.wake();
    worker_.wake();
  }

  void on_arrived(Burst& burst) override {
    next_receiver_ = next_receiver_ + 1 < receivers_.size() ? next_receiver_ + 1 : 0;
    receivers_[next_receiver_]->receive(burst);
  }

  bool is_lossy() const override { return true; }
  void on_discarded(const Burst& burst) override {
    meter_.add(Tally::dropped_at_nic, burst.messages);
  }

  World& world_;
  Meter& meter_;
  const Cell& cell_;
  const DpdkProfile& profile_;
  Channel& channel_;
  std::vector<ReceiveQueue*> receivers_;
  std::size_t next_receiver_;
  Packets packet_;
  Count largest_burst_;
  Duration batch_cost_;
  Count free_buffers_;
  Count free_descriptors_;
  Gauge& depth_gauge_;
  Count posting_ = 0;
  Ring ring_;
  Ring posted_;
  Loop<&SendQueue::begin_batch, &SendQueue::end_batch> worker_;
  Loop<&SendQueue::begin_posting, &SendQueue::end_posting> poller_;
  Pacer pacer_;
};

class DpdkTraffic final : public Traffic {
 public:
  explicit DpdkTraffic(Testbed& testbed) : testbed_(testbed) {
    for (const End sender : testbed.senders()) {
      for (Count flow = 0; flow < flows_of(testbed.setup().cell); ++flow) {
        add_pipeline(sender, flow);
      }
    }
  }

  void start() override {
    for (SendQueue& queue : send_queues_) {
      queue.start();
    }
  }

  Count in_flight() const override {
    Count packets = testbed_.messages_in_flight();
    for (const SendQueue& queue : send_queues_) {
      packets += queue.queued();
    }
    for (const ReceiveQueue& queue : receive_queues_) {
      packets += queue.held();
    }
    return packets;
  }

 private:
  void add_pipeline(End sender, Count flow) {
    const Cell& cell = testbed_.setup().cell;
    std::vector<ReceiveQueue*> receivers;
    receivers.reserve(static_cast<std::size_t>(cell.rx_queues));
    for (Count i = 0; i < cell.rx_queues; ++i) {
      receivers.push_back(&receive_queues_.emplace_back(
          testbed_, opposite(sender),
          place_queue(testbed_, opposite(sender), Point::rx_poller, Point::rx_worker)));
    }
    const Rate rate = cell.target / static_cast<double>(flows_of(cell) * cell.tx_queues);
    for (Count i = 0; i < cell.tx_queues; ++i) {
      send_queues_.emplace_back(testbed_,
                                place_queue(testbed_, sender, Point::tx_poller, Point::tx_worker),
                                testbed_.channel(sender, flow), rate, receivers,
                                static_cast<std::size_t>(i % cell.rx_queues));
    }
  }

  Testbed& testbed_;
  std::deque<ReceiveQueue> receive_queues_;
  std::deque<SendQueue> send_queues_;
};

}  // namespace

std::unique_ptr<Traffic> make_dpdk_traffic(Testbed& testbed) {
  return std::make_unique<DpdkTraffic>(testbed);
}

}  // namespace wiretwin::sim
