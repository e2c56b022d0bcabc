#include "sim/host/gpu.h"

namespace wiretwin::sim {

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

GpuQueue& Gpu::copier() { return copier_ ? *copier_ : copier_.emplace(world_, Stage::gpu_copy); }

}  // namespace wiretwin::sim
