#include "sim/app/compute_call.h"

#include <algorithm>

#include "model/workload/workload.h"

namespace wiretwin::sim {
namespace {

constexpr Count kLargestTile = 128;
constexpr Count kSmallestTile = 32;

/// Each multiprocessor computes one square tile of the product at a time, so the tiles go in waves,
/// and a wave with few tiles takes as long as a full one.
double gemm_seconds(Count n, Count sms, double teraflops) {
  const auto tiles = [&](Count width) { return ceil_div(n, width) * ceil_div(n, width); };
  Count width = kLargestTile;
  while (width > kSmallestTile && tiles(width) < sms) {
    width /= 2;
  }
  const Count slots = ceil_div(tiles(width), sms) * sms;
  return static_cast<double>(2 * width * width * n * slots) / (teraflops * 1e12);
}

double arithmetic_seconds(const Cell& cell, const GpuSpec& gpu) {
  if (cell.workload == Workload::fft) {
    return workload_shape(cell).flops / (gpu.fp32_tflops * 1e12);
  }
  return gemm_seconds(cell.gemm_n, gpu.sms,
                      cell.workload == Workload::gemm ? gpu.fp32_tflops : gpu.fp16_tflops);
}

double seconds_for(Bytes size, Rate rate) { return size.bits() / (rate.in_gbps() * 1e9); }

Duration bounded(double seconds) {
  return std::max(from_seconds(std::min(seconds, kLongestCallSeconds)), Duration{1});
}

std::vector<Kernel> kernels_of(const Cell& cell, const GpuSpec& gpu) {
  const WorkloadShape shape = workload_shape(cell);
  const double reordering = needs_reorder(cell) ? seconds_for(shape.gathered * 2, gpu.memory) : 0;
  const double moving = seconds_for(shape.traffic, gpu.memory);
  if (cell.workload_time > Duration{}) {
    return {{cell.workload_time,
             std::min(1.0, (reordering + moving) / to_seconds(cell.workload_time))}};
  }
  const double seconds = std::max(arithmetic_seconds(cell, gpu), moving);
  const auto kernel = [&](double busy, double moves) {
    const double held = std::max(busy, to_seconds(gpu.shortest_kernel));
    return Kernel{bounded(held), moves / held};
  };
  const Kernel compute = kernel(seconds, moving);
  if (!needs_reorder(cell)) {
    return {compute};
  }
  return {kernel(reordering, reordering), compute};
}

/// On the reference core.
Duration cpu_call_time(const Cell& cell, const WorkloadProfile& profile) {
  const WorkloadShape shape = workload_shape(cell);
  const double gigaflops =
      cell.workload == Workload::fft ? profile.cpu_fft_gflops : profile.cpu_gemm_gflops;
  const double reordering =
      needs_reorder(cell) ? shape.gathered.bits() / profile.cpu_reorder.in_gbps() : 0;
  return from_seconds(std::min((shape.flops / gigaflops + reordering) / 1e9, kLongestCallSeconds));
}

/// The cell as one call on `data` sees it.
Cell call_cell(Inputs& inputs, std::optional<Bytes> data) {
  const bool is_timed = inputs[&Cell::workload_time] > Duration{};
  const Workload workload = inputs[&Cell::workload];
  // Even a timed kernel's shape decides what it takes from a GPU's memory.
  if (workload != Workload::none &&
      (!is_timed || inputs[&Cell::workload_device] == WorkloadDevice::gpu)) {
    inputs.reading(workload == Workload::fft ? &Cell::fft_length : &Cell::gemm_n);
  }
  Cell cell = inputs.reading(&Cell::transport, &Cell::payload).cell;
  if (data) {
    // One buffer, already in order.
    cell.transport = Transport::tcp;
    cell.payload = *data;
  }
  cell.workload_batch = data ? 1 : inputs[&Cell::workload_batch];
  return cell;
}

}  // namespace

ComputeCall::ComputeCall(Inputs& inputs, Host& host, Count gpu, std::optional<Bytes> data)
    : world_(host.world()), host_(host) {
  const Cell cell = call_cell(inputs, data);
  if (inputs[&Cell::workload_device] == WorkloadDevice::cpu) {
    is_timed_ = cell.workload_time > Duration{};
    cpu_cost_ = is_timed_ ? cell.workload_time : cpu_call_time(cell, inputs[&Software::workload]);
    return;
  }
  gpu_ = &host.gpu(gpu);
  const GpuSpec& spec = gpu_->spec();
  kernels_ = cell.has_workload() ? kernels_of(cell, spec) : std::vector{Kernel{cell.workload_time}};
  if (spec.integrated || data) {
    path_ = ComputePath::in_place;
  } else if (spec.gpudirect && !is_socket(cell.transport)) {
    path_ = ComputePath::gpudirect;
  } else {
    path_ = ComputePath::copy;
    copy_time_ = bounded(seconds_for(workload_shape(cell).gathered, spec.copy));
  }
}

void ComputeCall::place_thread(Meter& meter, ThreadGroup& group) {
  if (gpu_ != nullptr) {
    meter.passes(gpu_->multiprocessors().gauge());
    if (path_ == ComputePath::copy) {
      meter.passes(gpu_->copier().gauge());
    }
    return;
  }
  if (thread_ == nullptr) {
    thread_ = &group.hold(host_.cpu().pin({Stage::cpu_workload, IdleBehaviour::works}));
  }
  meter.passes(thread_->gauge());
}

Duration ComputeCall::launch_cost() const {
  const Count launches = std::ssize(kernels_) + (path_ == ComputePath::copy ? 1 : 0);
  return gpu_ != nullptr ? gpu_->spec().launch_cost * launches : Duration{};
}

Duration ComputeCall::sync_latency() const {
  return gpu_ != nullptr ? gpu_->spec().sync_latency : host_.cpu().spec().wake_latency;
}

Duration ComputeCall::time() const {
  Duration time = gpu_ == nullptr ? thread_->time_for(cost_on_thread()) : Duration{};
  for (const Kernel& kernel : kernels_) {
    time += kernel.time;
  }
  return time;
}

Duration ComputeCall::cost_on_thread() const {
  const double slowness = to_seconds(thread_->time_for(std::chrono::seconds(1)));
  // A timed call was timed on the core that runs it.
  return is_timed_
             ? scaled(cpu_cost_, 1 / slowness)
             : std::min(cpu_cost_, from_seconds(kLongestCallSeconds / std::max(slowness, 1.0)));
}

void ComputeCall::start(Callback on_done) {
  on_done_ = on_done;
  if (path_ == ComputePath::copy) {
    gpu_->copier().submit({.time = copy_time_}, Callback::to<&ComputeCall::run_kernels>(this));
  } else if (gpu_ != nullptr) {
    run_kernels();
  } else if (++cpu_calls_ == 1) {
    run_on_cpu();
  }
}

void ComputeCall::run_kernels() {
  for (const Kernel& kernel : kernels_) {
    gpu_->multiprocessors().submit(kernel, &kernel == &kernels_.back() ? on_done_ : std::nullopt);
  }
}

void ComputeCall::run_on_cpu() {
  world_.at(thread_->run(cost_on_thread()).end, Callback::to<&ComputeCall::on_cpu_done>(this));
}

void ComputeCall::on_cpu_done() {
  if (--cpu_calls_ > 0) {
    run_on_cpu();
  }
  if (on_done_) {
    (*on_done_)();
  }
}

}  // namespace wiretwin::sim
