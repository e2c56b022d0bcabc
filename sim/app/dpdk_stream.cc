// worker → ring → poller → NIC → poller → ring → worker. Without pollers, each worker does both
// jobs.
#include <algorithm>
#include <deque>
#include <map>
#include <vector>

#include "model/network/wire.h"
#include "sim/app/pacer.h"
#include "sim/app/ring.h"
#include "sim/app/stream.h"
#include "sim/core/delay_line.h"
#include "sim/host/task.h"
#include "sim/nic/descriptor_ring.h"

namespace wiretwin::sim {
namespace {

/// A receiving worker's progress is published after this many packets.
constexpr Count kConsumeSlice = 256;

struct QueueThreads {
  Thread& poller;
  Thread& worker;
  Duration sharing_cost;  ///< The worker's, per packet.
};

QueueThreads place_queue(Inputs& inputs, Cpu& cpu, Stage poller, Stage worker) {
  const DpdkProfile& profile = inputs[&Software::dpdk];
  const std::array roles{Role{poller, IdleBehaviour::spins}, Role{worker, IdleBehaviour::spins}};
  const auto threads = cpu.pin(std::span(roles).last(profile.pollers ? 2 : 1), inputs);
  return {*threads.front(), *threads.back(),
          cpu.sharing_cost(*threads.back(), threads.front()->core().cluster, profile.shared_lines)};
}

/// Anyone who asks for large batches sizes the pool for them.
Count pool_size(Inputs& inputs, Count depth) {
  return std::max(inputs[&Software::dpdk].pool_buffers, depth + 4 * inputs[&Cell::batch]);
}

/// The descriptor ring, the poller that empties it, and the worker that takes whole batches. The
/// pool has room for a workload's buffers besides.
class ReceiveQueue final : Task {
 public:
  ReceiveQueue(Stream& stream, const Leg& first, QueueThreads threads)
      : Task(first.receiver().cpu(), threads.worker),
        profile_(stream.inputs()[&Software::dpdk]),
        batch_(stream.inputs()[&Cell::batch]),
        threads_(threads),
        compute_(stream.add_compute_queue(first, waker())),
        consumes_as_it_polls_(!profile_.pollers && compute_ == nullptr),
        handover_(profile_.pollers ? batch_ : 1),
        consume_cost_(profile_.consume_cost + threads.sharing_cost),
        buffers_(std::min(pool_size(stream.inputs(), stream.inputs()[&Cell::rx_depth]),
                          stream.inputs()[&Cell::rx_depth] + (profile_.ring_bursts + 1) * batch_)),
        descriptors_(first.ends.to.device(), threads.poller, stream.inputs()[&Cell::rx_depth]),
        polled_(world(), [this](const Run& run) { on_polled(run); }),
        consumed_(world().fidelity()) {}

  Count held() const { return held_; }

  void serve(Meter& meter) {
    meter.passes(threads_.poller.gauge());
    meter.passes(threads_.worker.gauge());
    if (compute_ != nullptr) {
      compute_->serve(meter);
    }
  }

  void receive(Meter& meter, Burst& burst) {
    Train& train = burst.train;
    const Count packets = train.size();
    Count kept = std::min(packets, buffers_ - held_);
    if (kept > 0) {
      train.truncate(kept);
      descriptors_.receive(
          train, consumes_as_it_polls_ ? profile_.fetch_cost + consume_cost_ : profile_.fetch_cost);
      kept = train.size();
    }
    if (kept < packets) {
      meter.add(Tally::dropped_at_ring, packets - kept);
    }
    if (kept == 0) {
      return;
    }
    held_ += kept;
    meter.add(Tally::landed, kept);
    if (consumes_as_it_polls_) {
      meter.record_latencies(burst.header.born, train);
    }
    polled_.send({burst.header.born, kept, &meter}, std::max(train.last(), world().now()));
  }

 private:
  void on_polled(const Run& run) {
    if (consumes_as_it_polls_) {
      free_buffers(run);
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
    return TaskStep::work(consume_cost_ * slice_ +
                          (profile_.pollers ? profile_.burst_cost * slice_ / batch_ : Duration{}) +
                          (compute_ != nullptr ? compute_->cost_of(slice_) : Duration{}));
  }

  void end() override {
    const Duration each = (work_span().end - work_span().begin) / slice_;
    Instant time = work_span().begin + each;
    ring_.pop(slice_, [&](Run run) {
      consumed_.reset(run.count, time, each);
      run.meter->record_latencies(run.born, consumed_);
      free_buffers(run);
      time += each * run.count;
    });
    if (compute_ != nullptr) {
      compute_->take(slice_);
    }
  }

  void free_buffers(const Run& run) {
    held_ -= run.count;
    run.meter->count_delivered(run.count);
  }

  const DpdkProfile& profile_;
  Count batch_;
  QueueThreads threads_;
  ComputeQueue* compute_;
  bool consumes_as_it_polls_;
  Count handover_;  ///< Packets that reach the worker together.
  Duration consume_cost_;
  Count buffers_;
  Count held_ = 0;
  DescriptorRing descriptors_;
  DelayLine<Run> polled_;
  Ring ring_;
  Count gathering_ = 0;  ///< The newest packets of the ring, which do not yet make a batch.
  Count slice_ = 0;
  Train consumed_;
};

/// The worker that builds batches, the poller that posts them, and the descriptor ring.
class SendQueue final : Flow {
 public:
  SendQueue(Stream& stream, const Leg& leg, QueueThreads threads, Rate rate,
            const std::vector<ReceiveQueue*>& receivers, std::size_t first_receiver)
      : Flow(leg.ends, Delivery::datagrams),
        profile_(stream.inputs()[&Software::dpdk]),
        batch_(stream.inputs()[&Cell::batch]),
        receivers_(receivers),
        next_receiver_(first_receiver),
        packet_(dpdk_packet(stream.inputs()[&Cell::payload])),
        largest_burst_(
            std::clamp<Count>(burst_limit().size / packet_.dma, 1, burst_limit().packets)),
        batch_cost_(profile_.burst_cost + (profile_.build_cost + threads.sharing_cost) * batch_),
        free_descriptors_(stream.inputs()[&Cell::tx_depth]),
        free_buffers_(pool_size(stream.inputs(), free_descriptors_)),
        depth_gauge_(meter().add_gauge(Stage::tx_depth)),
        ring_(profile_.ring_bursts * batch_),
        worker_(*this, leg.sender().cpu(), threads.worker),
        poller_(*this, leg.sender().cpu(), threads.poller),
        pacer_(world(), meter(), rate, stream.message_size(), batch_, worker_.waker()) {
    time_packets_for(stream.inputs()[&Cell::rx_depth]);
    meter().passes(threads.worker.gauge());
    meter().passes(threads.poller.gauge());
  }

  void start() { worker_.wake(); }
  Count queued() const { return ring_.size() + posted_.size(); }

 private:
  TaskStep begin_batch() {
    if (free_buffers_ < profile_.free_batches * batch_ || ring_.room() < batch_) {
      return TaskStep::sleep(profile_.starved_sleep);
    }
    if (pacer_.take(batch_) == 0) {
      return TaskStep::wait();
    }
    free_buffers_ -= batch_;
    return TaskStep::work(batch_cost_);
  }

  void end_batch() {
    meter().add(Tally::offered, batch_);
    ring_.push({world().now(), batch_});
    poller_.wake();
  }

  TaskStep begin_posting() {
    posting_ = std::min({ring_.size(), free_descriptors_, profile_.send_burst});
    depth_gauge_.set_waiting(posting_ == 0 && ring_.size() > 0, world().now());
    free_descriptors_ -= posting_;
    return posting_ == 0 ? TaskStep::wait() : TaskStep::work(profile_.send_cost * posting_);
  }

  void end_posting() {
    ring_.move_to(posted_, posting_);
    ring();
    worker_.wake();
  }

  bool fetch(Offer& offer, const BurstLimit& /*limit*/) override {
    if (posted_.size() == 0) {
      return false;
    }
    const Run run = posted_.pop_run(largest_burst_);
    next_receiver_ = next_receiver_ + 1 < receivers_.size() ? next_receiver_ + 1 : 0;
    offer.header = {.tag = static_cast<Count>(next_receiver_), .born = run.born};
    // The driver packs a burst's pointers into one request, and compresses its completions.
    offer.shape = {packet_ * run.count,
                   {.tx_descriptors = kWorkRequest + kDataSegment * (run.count - 1),
                    .tx_completions = kCompletion,
                    .rx_descriptors = kDataSegment * run.count,
                    .rx_completions = kCompletion + kMiniCompletion * (run.count - 1)}};
    return true;
  }

  void on_sent(Count packets) override {
    free_descriptors_ += packets;
    free_buffers_ += packets;
    poller_.wake();
    worker_.wake();
  }

  void on_arrived(Burst& burst) override {
    receivers_[static_cast<std::size_t>(burst.header.tag)]->receive(meter(), burst);
  }
  void on_lost(const Burst& burst, Tally where) override { meter().add(where, burst.train.size()); }
  Count datagrams_in(Count /*first_packet*/, Count packets) const override { return packets; }

  const DpdkProfile& profile_;
  Count batch_;
  const std::vector<ReceiveQueue*>& receivers_;
  std::size_t next_receiver_;
  Packets packet_;
  Count largest_burst_;
  Duration batch_cost_;
  Count free_descriptors_;
  Count free_buffers_;
  Gauge& depth_gauge_;
  Count posting_ = 0;
  Ring ring_;
  Ring posted_;
  Loop<&SendQueue::begin_batch, &SendQueue::end_batch> worker_;
  Loop<&SendQueue::begin_posting, &SendQueue::end_posting> poller_;
  Pacer pacer_;
};

class DpdkStream final : public Stream {
 public:
  explicit DpdkStream(StreamPlan plan) : Stream(std::move(plan)) {
    for (const bool is_forward : {true, false}) {
      for (const Leg& leg : legs()) {
        if (leg.is_forward == is_forward) {
          add_pipeline(leg);
        }
      }
    }
  }

  Count queued() const override {
    Count packets = 0;
    for (const SendQueue& queue : send_queues_) {
      packets += queue.queued();
    }
    for (const ReceiveQueue& queue : receive_queues_) {
      packets += queue.held();
    }
    return packets;
  }

 private:
  void start_sending() override {
    for (SendQueue& queue : send_queues_) {
      queue.start();
    }
  }

  /// A port has as many pipelines as the cell, however many hosts send to it.
  const std::vector<ReceiveQueue*>& receivers_of(const Leg& leg) {
    const Count pipelines = flows_of(inputs().reading(&Cell::pairs, &Cell::rails).cell);
    std::vector<ReceiveQueue*>& queues =
        pipelines_[{leg.ends.to.device().node(), leg.receiver_turn % pipelines}];
    while (std::ssize(queues) < inputs()[&Cell::rx_queues]) {
      queues.push_back(&receive_queues_.emplace_back(
          *this, leg,
          place_queue(inputs(), leg.receiver().cpu(), Stage::rx_poller, Stage::rx_worker)));
    }
    for (ReceiveQueue* const queue : queues) {
      queue->serve(leg.ends.meter);
    }
    return queues;
  }

  void add_pipeline(const Leg& leg) {
    const std::vector<ReceiveQueue*>& receivers = receivers_of(leg);
    const Count queues = inputs()[&Cell::tx_queues];
    for (Count i = 0; i < queues; ++i) {
      send_queues_.emplace_back(
          *this, leg, place_queue(inputs(), leg.sender().cpu(), Stage::tx_poller, Stage::tx_worker),
          target_each() / static_cast<double>(queues), receivers,
          static_cast<std::size_t>(i) % receivers.size());
    }
  }

  std::map<std::pair<Count, Count>, std::vector<ReceiveQueue*>> pipelines_;
  std::deque<ReceiveQueue> receive_queues_;
  std::deque<SendQueue> send_queues_;
};

}  // namespace

std::unique_ptr<Stream> make_dpdk_stream(StreamPlan plan) {
  return std::make_unique<DpdkStream>(std::move(plan));
}

}  // namespace wiretwin::sim
