#include "sim/devices/compute_queue.h"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "model/workload/workload.h"

namespace wiretwin::sim {

Duration cpu_call_time(const Setup& setup) {
  const Cell& cell = setup.cell;
  const WorkloadProfile& profile = setup.software.workload;
  const WorkloadShape shape = workload_shape(cell);
  const double gigaflops =
      cell.workload == Workload::fft ? profile.cpu_fft_gflops : profile.cpu_gemm_gflops;
  const double reordering =
      needs_reorder(cell) ? shape.gathered.bits() / profile.cpu_reorder.in_gbps() : 0;
  return from_seconds(std::min((shape.flops / gigaflops + reordering) / 1e9, kLongestCallSeconds));
}

ComputeQueue::ComputeQueue(World& world, const Setup& setup, Meter& meter, Cpu& cpu, Gpu* gpu,
                           Callback on_call_ended)
    : world_(world),
      setup_(setup),
      meter_(meter),
      cpu_(cpu),
      gpu_(gpu),
      on_call_ended_(on_call_ended),
      wait_gauge_(world.add_gauge(Point::overlap)),
      drains_(setup.software.workload.drains && setup.cell.transport != Transport::roce) {}

void ComputeQueue::place_thread() {
  if (gpu_ == nullptr) {
    const std::array roles{Role{Point::cpu_workload, IdleBehaviour::works}};
    thread_ = cpu_.pin(roles, Placement::split).front();
  }
}

Count ComputeQueue::room() {
  if (!is_open_) {
    return 0;
  }
  wait_gauge_.set_waiting(false, world_.now());
  return setup_.cell.workload_batch - gathered_;
}

Duration ComputeQueue::cost_of(Count messages) {
  const Cell& cell = setup_.cell;
  const WorkloadProfile& profile = setup_.software.workload;
  Duration cost{};
  if (is_socket(cell.transport)) {
    cost +=
        profile.stage_cost * messages + cpu_.copy_cost(cell.payload * messages, profile.stage_copy);
  }
  if (gpu_ != nullptr && gathered_ + messages == cell.workload_batch) {
    cost += gpu_->launch_cost();
  }
  return cost;
}

void ComputeQueue::take(Count messages) {
  if (messages > room()) {
    throw std::logic_error("the simulator overfilled a workload's buffer");
  }
  gathered_ += messages;
  if (gathered_ < setup_.cell.workload_batch) {
    return;
  }
  gathered_ = 0;
  meter_.add(Tally::call_launched, 1);
  is_open_ = ++calls_ < buffers_in_use(setup_.cell);
  wait_gauge_.set_waiting(!is_open_, world_.now());
  if (gpu_ != nullptr) {
    gpu_->copy(Callback::to<&ComputeQueue::on_copied>(this));
  } else if (++cpu_calls_ == 1) {
    start_on_cpu();
  }
}

Duration ComputeQueue::call_time() const {
  return gpu_ != nullptr ? gpu_->call_time() : thread_->time_for(cpu_call_cost());
}

/// On the reference core.
Duration ComputeQueue::cpu_call_cost() const {
  const Cell& cell = setup_.cell;
  const double slowness = to_seconds(thread_->time_for(std::chrono::seconds(1)));
  if (cell.workload_time > Duration{}) {
    // It was timed on the core that runs it.
    return scaled(cell.workload_time, 1 / slowness);
  }
  return std::min(cpu_call_time(setup_),
                  from_seconds(kLongestCallSeconds / std::max(slowness, 1.0)));
}

void ComputeQueue::start_on_cpu() {
  world_.at(thread_->run(cpu_call_cost()).end, Callback::to<&ComputeQueue::on_cpu_done>(this));
}

void ComputeQueue::on_cpu_done() {
  if (--cpu_calls_ > 0) {
    start_on_cpu();
  }
  on_computed();
}

void ComputeQueue::on_copied() { gpu_->compute(Callback::to<&ComputeQueue::on_computed>(this)); }

void ComputeQueue::on_computed() {
  const Platform& platform = setup_.platform;
  world_.after(gpu_ != nullptr ? platform.gpu.sync_latency : platform.cpu.wake_latency,
               Callback::to<&ComputeQueue::on_synchronised>(this));
}

void ComputeQueue::on_synchronised() {
  longest_gap_ = longest_gap();
  last_end_ = world_.now();
  meter_.add(Tally::call_ended, 1);
  --calls_;
  is_open_ |= !drains_ || calls_ == 0;
  on_call_ended_();
}

}  // namespace wiretwin::sim
