// The programs at the ends of RoCE connections. An engine thread posts requests and reaps
// completions; in some profiles a worker thread behind it turns completions into new requests.
#include <algorithm>
#include <deque>
#include <map>
#include <vector>

#include "model/network/wire.h"
#include "model/workload/workload.h"
#include "sim/devices/pacer.h"
#include "sim/devices/ring.h"
#include "sim/devices/task.h"
#include "sim/transports/queue_pair.h"
#include "sim/transports/traffic.h"

namespace wiretwin::sim {
namespace {

bool computes_on_reads(const Cell& cell) {
  return cell.has_workload() && cell.roce_op == RoceOp::read;
}

/// Without overlap, a reader asks for one buffer's messages at a time.
Count initiator_buffers(const Cell& cell) {
  return computes_on_reads(cell) && !cell.overlap ? cell.workload_batch : cell.tx_depth;
}

/// A post waits for its whole batch, which must fit beside a workload's unfilled buffer.
Count post_batch(const Setup& setup) {
  const Cell& cell = setup.cell;
  const Count gathering = computes_on_reads(cell) ? cell.workload_batch - 1 : 0;
  return std::min({cell.batch, setup.software.roce.max_batch, initiator_buffers(cell) - gathering});
}

class RoceFlow;

/// One side of a connection, as the program sees it. Its buffers go round these four states; a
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
      compute->take(completions);
    }
  }

  RoceFlow& connection;
  VerbsSide side;
  Count completed = 0;  ///< In the completion queue.
  Count reaped = 0;     ///< Waiting for the worker.
  Count free = 0;
  Count requested = 0;  ///< Waiting for the engine to post them.
  Task* engine = nullptr;
  Task* application = nullptr;
  ComputeQueue* compute = nullptr;
  Pacer* pacer = nullptr;
  Gauge* depth_gauge = nullptr;
};

class RoceFlow final : QueuePair::Listener {
 public:
  RoceFlow(Testbed& testbed, End sender, Count pair)
      : world_(testbed.world()),
        meter_(testbed.meter()),
        cell_(testbed.setup().cell),
        queue_pair_(testbed, testbed.channel(sender, pair), *this),
        initiator_{
            .connection = *this, .side = VerbsSide::initiator, .free = initiator_buffers(cell_)},
        responder_{.connection = *this, .side = VerbsSide::responder} {
    receiver().compute =
        testbed.add_compute_queue(opposite(sender), Callback::to<&RoceFlow::on_call_ended>(this));
  }

  QueuePair& queue_pair() { return queue_pair_; }
  const QueuePair& queue_pair() const { return queue_pair_; }
  Duty& duty(VerbsSide side) { return side == VerbsSide::initiator ? initiator_ : responder_; }
  Count in_flight() const { return undelivered_.size(); }

  /// The application turns up to `most` free buffers into requests. Returns how many.
  Count request(Duty& duty, Count most) {
    Count count = std::min(duty.free, most);
    if (duty.side == VerbsSide::initiator) {
      count = duty.pacer->take(count);
      duty.depth_gauge->set_waiting(duty.free == count, world_.now());
      if (count > 0) {
        undelivered_.push({world_.now(), count});
        meter_.add(Tally::offered, count);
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
  Duty& receiver() { return cell_.roce_op == RoceOp::read ? initiator_ : responder_; }

  void on_call_ended() {
    receiver().free += cell_.workload_batch;
    receiver().application->wake();
  }
  void on_completion(VerbsSide side) override {
    ++duty(side).completed;
    duty(side).engine->wake();
  }
  void on_written() override { deliver(1); }
  void deliver(Count count) {
    undelivered_.pop(count, [&](Run run) { meter_.deliver(run.born, run.count); });
  }

  World& world_;
  Meter& meter_;
  const Cell& cell_;
  QueuePair queue_pair_;
  Duty initiator_;
  Duty responder_;
  Ring undelivered_;
};

/// The threads at one end that serve some duties in turn.
class Program : Pinned {
 public:
  Program(Testbed& testbed, End end, std::vector<Duty*> duties)
      : profile_(testbed.setup().software.roce),
        batch_(post_batch(testbed.setup())),
        duties_(std::move(duties)),
        threads_(place(testbed, end)),
        worker_cost_(profile_.worker_cost + testbed.cpu(end).sharing_cost(
                                                *threads_.back(), threads_.front()->core().cluster,
                                                profile_.shared_lines)),
        engine_(*this, testbed, *threads_.front()),
        worker_(*this, testbed, *threads_.back()) {
    const Cell& cell = testbed.setup().cell;
    for (Duty* duty : duties_) {
      duty->engine = &engine_;
      duty->application = &application();
      if (duty->side == VerbsSide::initiator) {
        duty->pacer =
            &pacers_.emplace_back(testbed.world(), cell.target / static_cast<double>(cell.pairs),
                                  cell.payload, batch_, application().waker());
        duty->depth_gauge = &testbed.world().add_gauge(Point::tx_depth);
      }
    }
    if (!pacers_.empty()) {
      worker_.gauge_sleep();
    }
  }

  void start() { application().wake(); }

 private:
  struct WorkBatch {
    Duty* duty = nullptr;
    Count completions = 0;
    Count requests = 0;
  };

  std::vector<Thread*> place(Testbed& testbed, End end) const {
    const bool is_near = end == End::near;
    const IdleBehaviour behaviour =
        profile_.idle_sleep > Duration{} ? IdleBehaviour::works : IdleBehaviour::spins;
    const std::array roles{
        Role{is_near ? Point::tx_engine : Point::rx_engine, IdleBehaviour::spins},
        Role{is_near ? Point::tx_worker : Point::rx_worker, behaviour}};
    return testbed.cpu(end).pin(std::span(roles).first(profile_.workers ? 2 : 1),
                                testbed.setup().cell.placement);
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
    const Count posts = initiates && duty.requested < most ? 0 : std::min(duty.requested, most);
    const Count reaps = std::min(duty.completed, profile_.reap_batch);
    return {&duty, profile_.workers ? reaps : duty.takes(reaps), posts};
  }

  TaskStep begin_engine() {
    if (!find_job(engine_job_, engine_turn_, [&](Duty& duty) { return claim_engine_job(duty); })) {
      return TaskStep::wait();
    }
    const auto [duty, reaps, posts] = engine_job_;
    const bool rings = posts > 0 && duty->side == VerbsSide::initiator;
    return TaskStep::work(profile_.reap_cost * reaps + profile_.post_cost * posts +
                          (rings ? profile_.doorbell_cost : Duration{}) +
                          (profile_.workers ? Duration{} : duty->compute_cost(reaps)));
  }

  void end_engine() {
    const auto [duty, reaps, posts] = engine_job_;
    duty->completed -= reaps;
    duty->requested -= posts;
    if (posts > 0) {
      duty->connection.queue_pair().post(duty->side, posts);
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
  Count batch_;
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
bool can_outrun_receives(const Setup& setup) {
  const Cell& cell = setup.cell;
  const RoceProfile& profile = setup.software.roce;
  const CpuSpec& cpu = setup.platform.cpu;
  if (!needs_receives(cell) || !profile.workers || profile.idle_sleep == Duration{}) {
    return false;
  }
  // Two receives may be on their way back to the NIC.
  const Count computing = cell.has_workload() ? cell.workload_batch * buffers_in_use(cell) : 0;
  const Count sends = std::max<Count>(receives_in_use(cell) - computing - 2, 0);
  const Duration posting = (profile.doorbell_cost / post_batch(setup) + profile.post_cost) * sends +
                           profile.reap_cost * std::max<Count>(sends - cell.tx_depth, 0);
  const double fastest =
      std::max(to_seconds(posting) / std::max(cpu.fast_speed, cpu.slow_speed),
               to_seconds(cell.link.time_for(cell.payload)) * static_cast<double>(sends));
  return fastest < 1.1 * to_seconds(profile.idle_sleep + cpu.sleep_overshoot + cpu.sleep_jitter);
}

class RoceTraffic final : public Traffic {
 public:
  explicit RoceTraffic(Testbed& testbed) : can_outrun_(can_outrun_receives(testbed.setup())) {
    const Cell& cell = testbed.setup().cell;
    const Count groups = testbed.setup().software.roce.thread_per_pair
                             ? cell.pairs
                             : std::min(cell.pairs, cell.rails);
    const std::span<const End> senders = testbed.senders();
    const std::size_t together =
        testbed.setup().software.roce.thread_per_direction ? 1 : senders.size();
    for (Count group = 0; group < groups; ++group) {
      for (std::size_t first = 0; first < senders.size(); first += together) {
        add_group(testbed, group, groups, senders.subspan(first, together));
      }
    }
  }

  void start() override {
    for (Program& program : programs_) {
      program.start();
    }
  }

  Count in_flight() const override {
    Count messages = 0;
    for (const RoceFlow& connection : connections_) {
      messages += connection.in_flight();
    }
    return messages;
  }

  Duration possible_stall() const override {
    const bool possible = can_outrun_ || std::ranges::any_of(connections_, [](auto& connection) {
                            return connection.queue_pair().has_stalled();
                          });
    return possible ? connections_.front().queue_pair().rnr_timer() : Duration{};
  }

 private:
  /// Every `stride`th pair from `first`, and the programs that serve them at both ends.
  void add_group(Testbed& testbed, Count first, Count stride, std::span<const End> senders) {
    const Cell& cell = testbed.setup().cell;
    std::map<End, std::vector<Duty*>> duties;
    for (Count pair = first; pair < cell.pairs; pair += stride) {
      for (const End sender : senders) {
        RoceFlow& connection = connections_.emplace_back(testbed, sender, pair);
        duties[cell.roce_op == RoceOp::read ? opposite(sender) : sender].push_back(
            &connection.duty(VerbsSide::initiator));
        if (needs_receives(cell)) {
          duties[opposite(sender)].push_back(&connection.duty(VerbsSide::responder));
        }
      }
    }
    for (const auto& [end, served] : duties) {
      programs_.emplace_back(testbed, end, served);
    }
  }

  bool can_outrun_;
  std::deque<RoceFlow> connections_;
  std::deque<Program> programs_;
};

}  // namespace

std::unique_ptr<Traffic> make_roce_traffic(Testbed& testbed) {
  return std::make_unique<RoceTraffic>(testbed);
}

}  // namespace wiretwin::sim
