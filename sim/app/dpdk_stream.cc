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

const DpdkProfile& dpdk_profile(Stream& stream, const Host& host) {
  return host.inputs_of(stream.inputs())[&Software::dpdk];
}

QueueThreads place_queue(Stream& stream, Host& host, Stage poller, Stage worker) {
  const DpdkProfile& profile = dpdk_profile(stream, host);
  Cpu& cpu = host.cpu();
  const std::array roles{Role{poller, IdleBehaviour::spins}, Role{worker, IdleBehaviour::spins}};
  const auto threads = stream.threads().hold(
      cpu.pin(std::span(roles).last(profile.pollers ? 2 : 1), stream.inputs()));
  return {*threads.front(), *threads.back(),
          cpu.sharing_cost(*threads.back(), threads.front()->core().cluster, profile.shared_lines)};
}

/// Anyone who asks for large batches sizes the pool for them.
Count pool_size(Inputs& inputs, Count depth) {
  return std::max(inputs[&Software::dpdk].pool_buffers, depth + 4 * inputs[&Cell::batch]);
}

/// A poller hands over whole batches, unless that would hold back the end of a transfer or a
/// buffer that has a time-out.
Count handover_of(Stream& stream, const DpdkProfile& profile) {
  const Cell& cell = stream.inputs().reading().cell;
  const bool is_prompt =
      stream.has_size() || (cell.has_workload() && cell.workload_timeout > Duration{});
  return profile.pollers && !is_prompt ? cell.batch : 1;
}

/// The descriptor ring, the poller that empties it, and the worker that takes whole batches. The
/// pool has room for a workload's buffers besides.
class ReceiveQueue final : Task {
 public:
  ReceiveQueue(Stream& stream, const Leg& first, QueueThreads threads)
      : Task(first.receiver().cpu(), threads.worker),
        profile_(dpdk_profile(stream, first.receiver())),
        batch_(stream.inputs()[&Cell::batch]),
        threads_(threads),
        compute_(stream.add_compute_queue(first, waker())),
        consumes_as_it_polls_(!profile_.pollers && compute_ == nullptr),
        handover_(handover_of(stream, profile_)),
        consume_cost_(profile_.consume_cost + threads.sharing_cost),
        buffers_(std::min(pool_size(first.receiver().inputs_of(stream.inputs()),
                                    stream.inputs()[&Cell::rx_depth]),
                          stream.inputs()[&Cell::rx_depth] + (profile_.ring_bursts + 1) * batch_)),
        beyond_ring_(buffers_ - stream.inputs()[&Cell::rx_depth]),
        descriptors_(first.ends.to.device(), threads.poller, stream.inputs()[&Cell::rx_depth]),
        polled_(world(), [this](const Run& run) { on_polled(run); }),
        consumed_(world().fidelity()) {
    stream.receives_on(threads.poller, first);
    stream.receives_on(threads.worker, first);
  }

  const QueueThreads& threads() const { return threads_; }
  Count held() const { return held_; }
  bool is_idle() const { return held_ == 0 && is_parked(); }

  void serve(Meter& meter) {
    meter.passes(threads_.poller.gauge());
    meter.passes(threads_.worker.gauge());
    if (compute_ != nullptr) {
      compute_->serve(meter);
    }
  }

  void receive(const Leg& leg, Burst& burst) {
    Train& train = burst.train;
    const Count packets = train.size();
    Count kept = std::min(packets, buffers_ - held_);
    Count in_use = 0;
    if (kept > 0) {
      train.truncate(kept);
      in_use = descriptors_.receive(
          train, consumes_as_it_polls_ ? profile_.fetch_cost + consume_cost_ : profile_.fetch_cost);
      kept = train.size();
    }
    held_ += kept;
    leg.meter().note_ring(consumes_as_it_polls_ ? in_use : std::max(in_use, held_ - beyond_ring_));
    leg.count_dropped(Tally::dropped_at_ring, packets - kept);
    if (kept == 0) {
      return;
    }
    leg.meter().add(Tally::landed, kept);
    if (consumes_as_it_polls_) {
      leg.record_latencies(burst.header.born, train);
    }
    polled_.send({burst.header.born, kept, &leg}, std::max(train.last(), world().now()));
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
    Instant born;
    ring_.pop(slice_, [&](Run run) {
      born = run.born;
      consumed_.reset(run.count, time, each);
      run.leg->record_latencies(run.born, consumed_);
      free_buffers(run);
      time += each * run.count;
    });
    if (compute_ != nullptr) {
      compute_->take(slice_, born);
    }
  }

  void free_buffers(const Run& run) {
    held_ -= run.count;
    run.leg->count_delivered(run.count);
  }

  const DpdkProfile& profile_;
  Count batch_;
  QueueThreads threads_;
  ComputeQueue* compute_;
  bool consumes_as_it_polls_;
  Count handover_;  ///< Packets that reach the worker together.
  Duration consume_cost_;
  Count buffers_;
  Count beyond_ring_;  ///< Packets that can wait for the worker without a descriptor.
  Count held_ = 0;
  DescriptorRing descriptors_;
  DelayLine<Run> polled_;
  Ring ring_;
  Count gathering_ = 0;  ///< The newest packets of the ring, which do not yet make a batch.
  Count slice_ = 0;
  Train consumed_;
};

/// Sends a leg's packets to the receiver's queues in turn.
class PacketSource : public Flow {
 public:
  PacketSource(Stream& stream, const Leg& leg, const std::vector<ReceiveQueue*>& receivers,
               Count queue)
      : Flow(leg.ends, dpdk_profile(stream, leg.receiver()).pause_frames ? Delivery::datagrams
                                                                         : Delivery::unpaused),
        leg_(leg),
        receivers_(receivers),
        next_receiver_(static_cast<std::size_t>(queue) % receivers.size()),
        packet_(dpdk_packet(stream.payload())) {
    time_packets_for(stream.inputs()[&Cell::rx_depth]);
  }

  virtual void start() = 0;
  virtual Count queued() const = 0;
  virtual bool is_idle() const = 0;

 protected:
  const Leg& leg() const { return leg_; }
  Count largest_burst() const {
    return std::clamp<Count>(burst_limit().size / packet_.dma, 1, burst_limit().packets);
  }

  void fill(Offer& offer, const Run& run) {
    next_receiver_ = next_receiver_ + 1 < receivers_.size() ? next_receiver_ + 1 : 0;
    offer.header = {.tag = static_cast<Count>(next_receiver_), .born = run.born};
    // The driver packs a burst's pointers into one request, and compresses its completions.
    offer.shape = {packet_ * run.count,
                   {.tx_descriptors = kWorkRequest + kDataSegment * (run.count - 1),
                    .tx_completions = kCompletion,
                    .rx_descriptors = kDataSegment * run.count,
                    .rx_completions = kCompletion + kMiniCompletion * (run.count - 1)}};
  }

 private:
  void on_arrived(Burst& burst) final {
    receivers_[static_cast<std::size_t>(burst.header.tag)]->receive(leg_, burst);
  }
  void on_lost(const Burst& burst, Tally where) final {
    leg_.count_dropped(where, burst.train.size());
  }
  Count datagrams_in(Count /*first_packet*/, Count packets) const final { return packets; }

  const Leg& leg_;
  const std::vector<ReceiveQueue*>& receivers_;
  std::size_t next_receiver_;
  Packets packet_;
};

/// A sender that is only a port.
class PacketPort final : public PacketSource {
 public:
  PacketPort(Stream& stream, const Leg& leg, const std::vector<ReceiveQueue*>& receivers)
      : PacketSource(stream, leg, receivers, leg.receiver_turn),
        pacer_(stream, leg, {line_rate()}, Callback::to<&PacketPort::start>(this)) {}

  void start() override { ring(); }
  Count queued() const override { return 0; }
  bool is_idle() const override { return is_drained() && pacer_.is_idle(); }

 private:
  bool fetch(Offer& offer, const BurstLimit& /*limit*/) override {
    if (pacer_.take(1) == 0) {
      return false;
    }
    leg().count_offered(1);
    fill(offer, {pacer_.born(), 1});
    return true;
  }

  Pacer pacer_;
};

/// The worker that builds batches, the poller that posts them, and the descriptor ring.
class SendQueue final : public PacketSource {
 public:
  SendQueue(Stream& stream, const Leg& leg, const std::vector<ReceiveQueue*>& receivers,
            Count queue, QueueThreads threads)
      : PacketSource(stream, leg, receivers, queue),
        profile_(dpdk_profile(stream, leg.sender())),
        batch_(stream.inputs()[&Cell::batch]),
        largest_burst_(largest_burst()),
        build_cost_(profile_.build_cost + threads.sharing_cost),
        free_descriptors_(stream.inputs()[&Cell::tx_depth]),
        free_buffers_(pool_size(leg.sender().inputs_of(stream.inputs()), free_descriptors_)),
        depth_gauge_(meter().add_gauge(Stage::tx_depth)),
        ring_(profile_.ring_bursts * batch_),
        worker_(*this, leg.sender().cpu(), threads.worker),
        poller_(*this, leg.sender().cpu(), threads.poller),
        pacer_(stream, leg, {line_rate(), batch_, queue, stream.inputs()[&Cell::tx_queues]},
               worker_.waker()) {
    meter().passes(threads.worker.gauge());
    meter().passes(threads.poller.gauge());
  }

  void start() override { worker_.wake(); }
  Count queued() const override { return ring_.size() + posted_.size(); }
  bool is_idle() const override {
    return is_drained() && worker_.is_parked() && poller_.is_parked() && pacer_.is_idle();
  }

 private:
  TaskStep begin_batch() {
    if (free_buffers_ < profile_.free_batches * batch_ || ring_.room() < batch_) {
      return TaskStep::sleep(profile_.starved_sleep);
    }
    building_ = pacer_.take(batch_);
    if (building_ == 0) {
      return TaskStep::wait();
    }
    free_buffers_ -= building_;
    return TaskStep::work(profile_.burst_cost + build_cost_ * building_);
  }

  void end_batch() {
    leg().count_offered(building_);
    ring_.push({world().now(), building_});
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
    fill(offer, posted_.pop_run(largest_burst_));
    return true;
  }

  void on_sent(Count packets) override {
    free_descriptors_ += packets;
    free_buffers_ += packets;
    poller_.wake();
    worker_.wake();
  }

  const DpdkProfile& profile_;
  Count batch_;
  Count largest_burst_;
  Duration build_cost_;  ///< Of each packet.
  Count free_descriptors_;
  Count free_buffers_;
  Gauge& depth_gauge_;
  Count building_ = 0;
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
    for (const auto& source : sources_) {
      packets += source->queued();
    }
    for (const ReceiveQueue& queue : receive_queues_) {
      packets += queue.held();
    }
    return packets;
  }

 private:
  void start_sending() override {
    for (const auto& source : sources_) {
      source->start();
    }
  }

  bool are_programs_idle() const override {
    return std::ranges::all_of(sources_, &PacketSource::is_idle) &&
           std::ranges::all_of(receive_queues_, &ReceiveQueue::is_idle);
  }

  /// In ping-pong, the threads that receive a message also send its answer.
  static bool answers(const Leg& leg) { return leg.rally != nullptr && !leg.is_forward; }

  /// A port has as many pipelines as the cell, however many hosts send to it.
  const std::vector<ReceiveQueue*>& receivers_of(const Leg& leg) {
    const Count pipelines = flows_of(inputs().reading(&Cell::pairs, &Cell::rails).cell);
    std::vector<ReceiveQueue*>& queues =
        pipelines_[{leg.ends.to.device().node(), leg.receiver_turn % pipelines}];
    while (std::ssize(queues) < inputs()[&Cell::rx_queues]) {
      queues.push_back(&receive_queues_.emplace_back(
          *this, leg,
          answers(leg) ? rallies_.at(leg.rally).first
                       : place_queue(*this, leg.receiver(), Stage::rx_poller, Stage::rx_worker)));
    }
    for (ReceiveQueue* const queue : queues) {
      queue->serve(leg.ends.meter);
    }
    return queues;
  }

  void add_pipeline(const Leg& leg) {
    const std::vector<ReceiveQueue*>& receivers = receivers_of(leg);
    if (leg.sender().is_only_port()) {
      sources_.push_back(std::make_unique<PacketPort>(*this, leg, receivers));
      return;
    }
    for (Count i = 0; i < inputs()[&Cell::tx_queues]; ++i) {
      const QueueThreads threads =
          answers(leg) ? rallies_.at(leg.rally).second
                       : place_queue(*this, leg.sender(), Stage::tx_poller, Stage::tx_worker);
      sources_.push_back(std::make_unique<SendQueue>(*this, leg, receivers, i, threads));
      if (leg.rally != nullptr) {
        rallies_.try_emplace(leg.rally, threads, receivers.front()->threads());
      }
    }
  }

  std::map<std::pair<Count, Count>, std::vector<ReceiveQueue*>> pipelines_;
  std::map<const Rally*, std::pair<QueueThreads, QueueThreads>> rallies_;  ///< Near, and far.
  std::deque<ReceiveQueue> receive_queues_;
  std::vector<std::unique_ptr<PacketSource>> sources_;
};

}  // namespace

std::unique_ptr<Stream> make_dpdk_stream(StreamPlan plan) {
  return std::make_unique<DpdkStream>(std::move(plan));
}

}  // namespace wiretwin::sim
