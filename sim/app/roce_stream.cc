// The programs at the ends of RoCE connections. An engine thread posts requests and reaps
// completions; in some profiles a worker thread behind it turns completions into new requests.
#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "model/network/wire.h"
#include "sim/app/pacer.h"
#include "sim/app/ring.h"
#include "sim/app/stream.h"
#include "sim/host/task.h"
#include "sim/transport/queue_pair.h"

namespace wiretwin::sim {
namespace {

bool computes_on_reads(Inputs& inputs) {
  return inputs[&Cell::workload] != Workload::none && inputs[&Cell::roce_op] == RoceOp::read;
}

/// A workload must hear of each message, so its writes carry an immediate, which takes a receive.
bool needs_receives(Inputs& inputs) {
  return inputs[&Cell::roce_op] == RoceOp::send ||
         (inputs[&Cell::roce_op] == RoceOp::write && inputs[&Cell::workload] != Workload::none);
}

/// Without overlap, a program posts one buffer's reads or receives at a time.
Count buffers_posted(Inputs& inputs, bool computes, Count Cell::* depth) {
  return computes && !inputs[&Cell::overlap] ? inputs[&Cell::workload_batch] : inputs[depth];
}

Count initiator_buffers(Inputs& inputs) {
  return buffers_posted(inputs, computes_on_reads(inputs), &Cell::tx_depth);
}

/// A post waits for its whole batch, which must fit beside a workload's unfilled buffer.
Count post_batch(Inputs& inputs) {
  const Count gathering = computes_on_reads(inputs) ? inputs[&Cell::workload_batch] - 1 : 0;
  const Count most = inputs[&Software::roce].max_batch;
  return std::min(
      {most > 1 ? inputs[&Cell::batch] : 1, most, initiator_buffers(inputs) - gathering});
}

/// A sender that may fall silent, or that acts on each message, must hear of every one.
Count signal_interval(Stream& stream) {
  Inputs& inputs = stream.inputs();
  const RoceProfile& profile = inputs[&Software::roce];
  const Cell& cell = inputs.reading().cell;
  if (profile.signal_every == 1 || profile.workers || stream.payload() > profile.signal_size ||
      cell.is_paced() || cell.has_bursts() || cell.is_ping_pong() || stream.has_size() ||
      stream.until() != Instant::max() || computes_on_reads(inputs)) {
    return 1;
  }
  const Count batch = post_batch(inputs);
  return batch > 1 ? batch : std::min(profile.signal_every, inputs[&Cell::tx_depth]);
}

QueuePairSpec queue_pair_spec(Stream& stream) {
  Inputs& inputs = stream.inputs();
  const RoceProfile& profile = inputs[&Software::roce];
  const bool inlines = profile.inlines_streams || inputs.reading().cell.is_ping_pong();
  QueuePairSpec spec{.op = inputs[&Cell::roce_op],
                     .has_cold_buffers = profile.cold_buffers,
                     .inline_size = inlines ? profile.inline_size : Bytes{},
                     .signal_every = signal_interval(stream)};
  if (needs_receives(inputs)) {
    spec.receives =
        buffers_posted(inputs, inputs[&Cell::workload] != Workload::none, &Cell::rx_depth);
    spec.rnr_timer = encodable_rnr_timer(inputs[&Cell::rnr_timer]);
  }
  return spec;
}

class RoceFlow;

/// One side of a connection, as the program sees it. Its buffers go round these states; a
/// workload holds them before they are free.
struct Duty {
  /// How many of `completions` the application can take now.
  Count takes(Count completions) const {
    return compute != nullptr ? std::min(completions, compute->room()) : completions;
  }
  Duration compute_cost(Count completions) const {
    return compute != nullptr ? compute->cost_of(completions) : Duration{};
  }
  void compute_on(Count completions) const {
    if (compute != nullptr && completions > 0) {
      compute->take(completions, newest);
    }
  }

  RoceFlow& connection;
  VerbsSide side;
  Count signal_every = 1;  ///< The messages that one completion stands for.
  Count unsignalled = 0;   ///< Complete, but the program cannot know that yet.
  Count completed = 0;     ///< In the completion queue.
  Count reaped = 0;        ///< Waiting for the worker.
  Count free = 0;
  Count requested = 0;  ///< Waiting for the engine to post them.
  Instant newest;       ///< When the last message that the application saw was sent.
  Task* engine = nullptr;
  Task* application = nullptr;
  ComputeQueue* compute = nullptr;
  Pacer* pacer = nullptr;
  Gauge* depth_gauge = nullptr;
};

class RoceFlow final : QueuePair::Listener {
 public:
  RoceFlow(Stream& stream, const Leg& leg, const QueuePairSpec& spec)
      : world_(leg.sender().world()),
        leg_(leg),
        payload_(stream.payload()),
        is_read_(spec.op == RoceOp::read),
        queue_pair_(leg.ends, spec, stream.control(), *this),
        initiator_{
            .connection = *this, .side = VerbsSide::initiator, .signal_every = spec.signal_every},
        responder_{.connection = *this, .side = VerbsSide::responder} {
    receiver().compute =
        stream.add_compute_queue(leg, Callback::to<&RoceFlow::on_call_ended>(this));
    if (!leg.sender().is_only_port() || is_read_) {
      initiator_.free = initiator_buffers(stream.inputs());
      return;
    }
    port_pacer_.emplace(stream, leg, Sending{line_rate()},
                        Callback::to<&RoceFlow::start_port>(this));
    queue_pair_.send_evenly(port_pacer_->rate());
  }

  const Leg& leg() const { return leg_; }
  /// Whether a sender that is only a port posts its messages, and no program does.
  bool is_posted_by_port() const { return port_pacer_.has_value(); }
  void start_port() { queue_pair_.ring(); }
  bool is_idle() const { return queue_pair_.is_idle() && (!port_pacer_ || port_pacer_->is_idle()); }
  Rate line_rate() const { return queue_pair_.line_rate(); }
  bool has_stalled() const { return queue_pair_.has_stalled(); }
  void post(VerbsSide side, Count requests) {
    if (side == VerbsSide::initiator) {
      queue_pair_.post(payload_, requests);
    } else {
      queue_pair_.post_receives(requests);
    }
  }
  Duty& duty(VerbsSide side) { return side == VerbsSide::initiator ? initiator_ : responder_; }
  Duty& receiver() { return is_read_ ? initiator_ : responder_; }
  Count in_flight() const { return undelivered_.size(); }

  /// The application turns up to `most` free buffers into requests. Returns how many.
  Count request(Duty& duty, Count most) {
    Count count = std::min(duty.free, most);
    if (duty.side == VerbsSide::initiator) {
      count = duty.pacer->take(count);
      duty.depth_gauge->set_waiting(duty.free == count && leg_.rally == nullptr, world_.now());
      if (count > 0) {
        offer({world_.now(), count});
      }
    }
    duty.free -= count;
    return count;
  }

  /// The application has seen `count` completions.
  void complete(Duty& duty, Count count) {
    duty.free += duty.compute == nullptr ? count : 0;
    if (&duty == &receiver()) {
      deliver(count);
    }
  }

 private:
  void offer(const Run& run) {
    undelivered_.push(run);
    leg_.count_offered(run.count);
  }
  void on_starved() override {
    if (port_pacer_ && port_pacer_->take(1) > 0) {
      offer({port_pacer_->born(), 1});
      queue_pair_.post(payload_, 1);
    }
  }
  void on_call_ended() {
    receiver().free += receiver().compute->freed();
    receiver().application->wake();
  }
  void on_completion(VerbsSide side) override {
    Duty& own = duty(side);
    if (own.engine != nullptr && ++own.unsignalled == own.signal_every) {
      own.completed += std::exchange(own.unsignalled, 0);
      own.engine->wake();
    }
  }
  void on_written() override { deliver(1); }
  void deliver(Count count) {
    undelivered_.pop(count, [&](Run run) {
      receiver().newest = run.born;
      leg_.deliver(run.born, run.count);
    });
  }

  World& world_;
  const Leg& leg_;
  Bytes payload_;
  bool is_read_;
  QueuePair queue_pair_;
  Duty initiator_;
  Duty responder_;
  Ring undelivered_;
  std::optional<Pacer> port_pacer_;
};

/// The threads at one end that serve some duties in turn.
class Program : Pinned {
 public:
  Program(Stream& stream, Host& host, bool is_near, std::vector<Duty*> duties)
      : profile_(host.inputs_of(stream.inputs())[&Software::roce]),
        duties_(std::move(duties)),
        threads_(stream.threads().hold(place(stream.inputs(), host.cpu(), is_near))),
        worker_cost_(profile_.worker_cost +
                     host.cpu().sharing_cost(*threads_.back(), threads_.front()->core().cluster,
                                             profile_.shared_lines)),
        engine_(*this, host.cpu(), *threads_.front()),
        worker_(*this, host.cpu(), *threads_.back()) {
    Gauge* sleep = nullptr;
    for (Duty* duty : duties_) {
      const Leg& leg = duty->connection.leg();
      Meter& meter = leg.meter();
      for (Thread* const thread : threads_) {
        if (duty == &duty->connection.receiver()) {
          stream.receives_on(*thread, leg);
        }
      }
      meter.passes(threads_.front()->gauge());
      meter.passes(threads_.back()->gauge());
      duty->engine = &engine_;
      duty->application = &application();
      if (duty->side == VerbsSide::initiator) {
        batch_ = post_batch(stream.inputs());
        duty->pacer = &pacers_.emplace_back(
            stream, leg, Sending{duty->connection.line_rate(), batch_}, application().waker());
        duty->depth_gauge = &meter.add_gauge(Stage::tx_depth);
        sleep = sleep != nullptr ? sleep : &meter.add_gauge(Stage::worker_sleep);
        worker_.gauge_sleep(*sleep);
        meter.passes(*sleep);
      }
    }
  }

  void start() { application().wake(); }
  bool is_idle() const {
    return engine_.is_parked() && worker_.is_parked() &&
           std::ranges::all_of(pacers_, &Pacer::is_idle);
  }

 private:
  struct WorkBatch {
    Duty* duty = nullptr;
    Count completions = 0;
    Count requests = 0;
  };

  std::vector<Thread*> place(Inputs& inputs, Cpu& cpu, bool is_near) const {
    const IdleBehaviour behaviour =
        profile_.idle_sleep > Duration{} ? IdleBehaviour::works : IdleBehaviour::spins;
    const std::array roles{
        Role{is_near ? Stage::tx_engine : Stage::rx_engine, IdleBehaviour::spins},
        Role{is_near ? Stage::tx_worker : Stage::rx_worker, behaviour}};
    return cpu.pin(std::span(roles).first(profile_.workers ? 2 : 1), inputs);
  }

  Task& application() { return profile_.workers ? static_cast<Task&>(worker_) : engine_; }

  /// Asks the duties in turn, from after the last one served, until one has a job.
  template <class Claim>
  bool find_job(WorkBatch& job, std::size_t& turn, Claim claim) {
    for (std::size_t tried = 0; tried < duties_.size(); ++tried) {
      turn = turn + 1 < duties_.size() ? turn + 1 : 0;
      job = claim(*duties_[turn]);
      if (job.completions > 0 || job.requests > 0) {
        return true;
      }
    }
    return false;
  }

  WorkBatch claim_engine_job(Duty& duty) const {
    const bool initiates = duty.side == VerbsSide::initiator;
    const Count most = initiates ? batch_ : profile_.reap_batch;
    if (!profile_.workers) {
      duty.requested += duty.connection.request(duty, most - duty.requested);
    }
    const bool awaits_batch = initiates && duty.requested < most && !duty.pacer->has_paused();
    const Count posts = awaits_batch ? 0 : std::min(duty.requested, most);
    const Count reaps = std::min(duty.completed, profile_.reap_batch * duty.signal_every);
    return {&duty, profile_.workers ? reaps : duty.takes(reaps), posts};
  }

  TaskStep begin_engine() {
    if (!find_job(engine_job_, engine_turn_, [&](Duty& duty) { return claim_engine_job(duty); })) {
      return TaskStep::wait();
    }
    const auto [duty, reaps, posts] = engine_job_;
    const bool rings = posts > 0 && duty->side == VerbsSide::initiator;
    return TaskStep::work(profile_.reap_cost * (reaps / duty->signal_every) +
                          profile_.post_cost * posts +
                          (rings ? profile_.doorbell_cost : Duration{}) +
                          (profile_.workers ? Duration{} : duty->compute_cost(reaps)));
  }

  void end_engine() {
    const auto [duty, reaps, posts] = engine_job_;
    duty->completed -= reaps;
    duty->requested -= posts;
    if (posts > 0) {
      duty->connection.post(duty->side, posts);
    }
    if (!profile_.workers) {
      duty->connection.complete(*duty, reaps);
      duty->compute_on(reaps);
    } else if (reaps > 0) {
      duty->reaped += reaps;
      worker_.wake();
    }
  }

  TaskStep begin_worker() {
    const bool found = find_job(worker_job_, worker_turn_, [](Duty& duty) {
      const Count completions = duty.takes(std::min<Count>(duty.reaped, 1));
      duty.reaped -= completions;
      duty.connection.complete(duty, completions);
      return WorkBatch{&duty, completions, duty.connection.request(duty, 1)};
    });
    return found ? TaskStep::work(worker_cost_ +
                                  worker_job_.duty->compute_cost(worker_job_.completions))
                 : TaskStep::sleep(profile_.idle_sleep);
  }

  void end_worker() {
    worker_job_.duty->compute_on(worker_job_.completions);
    worker_job_.duty->requested += worker_job_.requests;
    engine_.wake();
  }

  const RoceProfile& profile_;
  Count batch_ = 1;
  std::vector<Duty*> duties_;
  std::vector<Thread*> threads_;
  Duration worker_cost_;
  WorkBatch engine_job_;
  WorkBatch worker_job_;
  std::size_t engine_turn_ = 0;
  std::size_t worker_turn_ = 0;
  Loop<&Program::begin_engine, &Program::end_engine> engine_;
  Loop<&Program::begin_worker, &Program::end_worker> worker_;
  std::deque<Pacer> pacers_;
};

/// Whether a sender at its fastest could use up all receives within one sleep of the far worker.
/// This only tells a run how long to wait for a stall; the stall itself is simulated.
bool can_outrun_receives(Inputs& inputs, const Leg& leg, Count receives, Rate link) {
  const RoceProfile& profile = inputs[&Software::roce];
  if (receives == 0 || !profile.workers || profile.idle_sleep == Duration{}) {
    return false;
  }
  const bool is_port = leg.sender().is_only_port();
  Count computing = 0;
  if (inputs[&Cell::workload] != Workload::none) {
    computing = inputs[&Cell::workload_batch] *
                (inputs[&Cell::overlap] ? inputs[&Cell::workload_buffers] : 1);
  }
  // Two receives may be on their way back to the NIC.
  const Count sends = std::max<Count>(receives - computing - 2, 0);
  const Duration posting =
      is_port ? Duration{}
              : (profile.doorbell_cost / post_batch(inputs) + profile.post_cost) * sends +
                    profile.reap_cost * std::max<Count>(sends - inputs[&Cell::tx_depth], 0);
  const CpuSpec& sender = leg.sender().cpu().spec();
  const CpuSpec& receiver = leg.receiver().cpu().spec();
  const double fastest =
      std::max(to_seconds(posting) / std::max(sender.fast_speed, sender.slow_speed),
               to_seconds(link.time_for(inputs[&Cell::payload])) * static_cast<double>(sends));
  return fastest <
         1.1 * to_seconds(profile.idle_sleep + receiver.sleep_overshoot + receiver.sleep_jitter);
}

class RoceStream final : public Stream {
 public:
  explicit RoceStream(StreamPlan plan) : Stream(std::move(plan)), spec_(queue_pair_spec(*this)) {
    const bool is_read = spec_.op == RoceOp::read;
    for (const Leg& leg : legs()) {
      RoceFlow& connection = connections_.emplace_back(*this, leg, spec_);
      can_outrun_ |= can_outrun_receives(inputs(), leg, spec_.receives, connection.line_rate());
      if (!connection.is_posted_by_port()) {
        assign_duty(leg, !is_read, connection.duty(VerbsSide::initiator));
      }
      if (spec_.receives > 0) {
        assign_duty(leg, false, connection.duty(VerbsSide::responder));
      }
    }
    for (auto& [key, served] : assignments_) {
      programs_.emplace_back(*this, *served.host, !std::get<2>(key), std::move(served.duties));
    }
  }

  Count queued() const override {
    Count messages = 0;
    for (const RoceFlow& connection : connections_) {
      messages += connection.in_flight();
    }
    return messages;
  }

  Duration possible_stall() const override {
    return can_outrun_ || has_stalled() ? spec_.rnr_timer : Duration{};
  }
  bool pushes_back() const override { return spec_.op == RoceOp::read || has_stalled(); }

 private:
  struct Assignment {
    Host* host = nullptr;
    std::vector<Duty*> duties;
  };

  bool has_stalled() const { return std::ranges::any_of(connections_, &RoceFlow::has_stalled); }

  /// A program serves one pair or all those of one rail, and one direction or both.
  void assign_duty(const Leg& leg, bool at_sender, Duty& duty) {
    const RoceProfile& profile = inputs()[&Software::roce];
    const NetDevice& device = (at_sender ? leg.ends.from : leg.ends.to).device();
    const Count turn = at_sender ? leg.sender_turn : leg.receiver_turn;
    const Count group =
        profile.thread_per_pair ? turn : turn % device.host().port_inputs(&inputs())[&Cell::rails];
    Assignment& served = assignments_[{
        group, profile.thread_per_direction && !leg.is_forward && leg.rally == nullptr,
        at_sender != leg.is_forward, device.node()}];
    served.host = &device.host();
    served.duties.push_back(&duty);
  }

  void start_sending() override {
    for (Program& program : programs_) {
      program.start();
    }
    for (RoceFlow& connection : connections_) {
      if (connection.is_posted_by_port()) {
        connection.start_port();
      }
    }
  }

  bool are_programs_idle() const override {
    return std::ranges::all_of(connections_, &RoceFlow::is_idle) &&
           std::ranges::all_of(programs_, &Program::is_idle);
  }

  QueuePairSpec spec_;
  bool can_outrun_ = false;
  std::deque<RoceFlow> connections_;
  /// By the group, whether it serves only the way back, whether it is the far end, and the port.
  std::map<std::tuple<Count, bool, bool, Count>, Assignment> assignments_;
  std::deque<Program> programs_;
};

}  // namespace

std::unique_ptr<Stream> make_roce_stream(StreamPlan plan) {
  return std::make_unique<RoceStream>(std::move(plan));
}

}  // namespace wiretwin::sim
