#include "sim/devices/gpu.h"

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
  const Kernel compute{bounded(seconds), moving / seconds};
  if (!needs_reorder(cell)) {
    return {compute};
  }
  return {{bounded(reordering), 1}, compute};
}

}  // namespace

ComputePath compute_path(const Setup& setup) {
  const GpuSpec& gpu = setup.platform.gpu;
  if (setup.cell.workload_device == WorkloadDevice::cpu) {
    return ComputePath::cpu;
  }
  if (gpu.integrated) {
    return ComputePath::in_place;
  }
  return gpu.gpudirect && !is_socket(setup.cell.transport) ? ComputePath::gpudirect
                                                           : ComputePath::copy;
}

void GpuQueue::submit(Kernel kernel, std::optional<Callback> on_done) {
  jobs_.push_back({kernel, on_done});
  if (jobs_.size() == 1) {
    start();
  }
}

void GpuQueue::start() {
  const Span span{world_.now(), world_.now() + jobs_.front().kernel.time};
  gauge_.add(span);
  world_.at(span.end, Callback::to<&GpuQueue::finish>(this));
}

void GpuQueue::finish() {
  const std::optional<Callback> on_done = jobs_.front().on_done;
  jobs_.pop_front();
  if (!jobs_.empty()) {
    start();
  }
  if (on_done) {
    (*on_done)();
  }
}

Gpu::Gpu(World& world, const Setup& setup)
    : spec_(setup.platform.gpu),
      kernels_(kernels_of(setup.cell, spec_)),
      copy_time_(bounded(seconds_for(workload_shape(setup.cell).gathered, spec_.copy))),
      dma_slowdown_(spec_.integrated ? spec_.dma_slowdown : 0),
      multiprocessors_(world, Point::gpu) {
  if (compute_path(setup) == ComputePath::copy) {
    copier_.emplace(world, Point::gpu_copy);
  }
}

Duration Gpu::launch_cost() const {
  return spec_.launch_cost * (std::ssize(kernels_) + (copier_ ? 1 : 0));
}

Duration Gpu::call_time() const {
  Duration time{};
  for (const Kernel& kernel : kernels_) {
    time += kernel.time;
  }
  return time;
}

void Gpu::copy(Callback on_done) {
  if (copier_) {
    copier_->submit({.time = copy_time_}, on_done);
  } else {
    on_done();
  }
}

void Gpu::compute(Callback on_done) {
  for (const Kernel& kernel : kernels_) {
    multiprocessors_.submit(kernel,
                            &kernel == &kernels_.back() ? std::optional(on_done) : std::nullopt);
  }
}

}  // namespace wiretwin::sim
