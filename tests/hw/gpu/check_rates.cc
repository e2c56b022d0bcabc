#include <cstdio>
#include <functional>
#include <stdexcept>

#include "hw/gpu/kernels.h"
#include "tests/hw/compute/trials.h"
#include "tests/hw/gpu/check.h"

namespace wiretwin::testing {
namespace {

using namespace hw;

constexpr int kRounds = 5;
constexpr double kReorderTarget = 0.8;
constexpr double kPipelineTarget = 0.9;

/// Makes that many calls, and returns once they have ended.
using Work = std::function<void(Count calls)>;

struct Times {
  Clock::duration ours = Clock::duration::max();
  Clock::duration peer = Clock::duration::max();
};

/// For one call. They take turns, and each has its best round.
Times race(const Work& ours, const Work& peer, Count calls) {
  const auto time = [calls](const Work& work) {
    const Clock::time_point start = Clock::now();
    work(calls);
    return (Clock::now() - start) / calls;
  };
  Times best;
  for (int round = 0; round < kRounds; ++round) {
    best.ours = std::min(best.ours, time(ours));
    best.peer = std::min(best.peer, time(peer));
  }
  return best;
}

Work on_stream(const gpu::CudaStream& stream, std::function<void(Count call)> queue) {
  return [&stream, queue = std::move(queue)](Count calls) {
    for (Count call = 0; call < calls; ++call) {
      queue(call);
    }
    gpu::await(stream);
  };
}

Times reorder_beside_copy(const Trial& trial, Count calls) {
  const Memory frames = copy_of(trial.frames, gpu::device_pages);
  const Memory destination = gpu::device_pages(trial.task.room());
  const Memory pinned = copy_of(trial.arrivals_at(frames.get()), gpu::pinned_pages);
  const std::span table(reinterpret_cast<Arrival*>(pinned.get()), trial.sequences.size());
  const gpu::CudaStream stream = gpu::new_stream();
  gpu::Reorderer reorderer(trial.task, stream);
  const auto copy = [&](Count /*call*/) {
    gpu::check(cudaMemcpyAsync(destination.get(), frames.get(), size_of(trial.task.gathered()),
                               cudaMemcpyDeviceToDevice, stream.get()),
               "to copy");
  };
  return race(on_stream(stream, [&](Count /*call*/) { reorderer.run(table); }),
              on_stream(stream, copy), calls);
}

/// The pipeline's data lies where a NIC would put it. Both go round the same number of buffers.
Times pipeline_beside_alone(Engine& engine, const Trial& trial, Count calls) {
  const ComputeTask& task = trial.task;
  const bool is_in_place = engine.host_path() == ComputePath::in_place;
  std::vector<Memory> operands;
  std::vector<Memory> received;
  std::vector<std::vector<Arrival>> arrivals;
  for (Count buffer = 0; buffer < task.buffers; ++buffer) {
    // Without headers, which would make NaNs.
    Traffic bare = trial.traffic;
    bare.header = {};
    operands.push_back(copy_of(Trial(bare, task.workload, task.length).frames, gpu::device_pages));
    received.push_back(copy_of(trial.frames, is_in_place ? gpu::pinned_pages : gpu::device_pages));
    arrivals.push_back(trial.arrivals_at(received.back().get()));
  }
  const auto turn_of = [&](Count call) { return static_cast<std::size_t>(call % task.buffers); };

  const std::unique_ptr<Processor> processor =
      engine.open(task, is_in_place ? ComputePath::in_place : ComputePath::gpudirect);
  const Work pipeline = [&](Count total) {
    for (Count call = 0; call < total + task.buffers; ++call) {
      if (call >= task.buffers && !processor->reap(std::chrono::minutes(1))) {
        throw std::runtime_error("a call did not end within a minute");
      }
      if (call < total) {
        processor->submit(arrivals[turn_of(call)], false);
      }
    }
  };
  const Memory result = gpu::device_pages(task.result_size());
  const gpu::CudaStream stream = gpu::new_stream();
  const gpu::GpuCalculator calculator(task, stream);
  const auto calculate = [&](Count call) { calculator.run(operands[turn_of(call)].get(), result); };
  return race(pipeline, on_stream(stream, calculate), calls);
}

/// A target of 0 only informs. Returns 1 for a miss.
int report(const std::string& what, const Times& times, double target) {
  using Microseconds = std::chrono::duration<double, std::micro>;
  const double share = Microseconds(times.peer) / times.ours;
  std::printf("  %s: %.1f us beside %.1f us, %.0f%% of its rate", what.c_str(),
              Microseconds(times.ours).count(), Microseconds(times.peer).count(), 100 * share);
  if (target > 0) {
    std::printf("; the target is %.0f%%: %s", 100 * target, share >= target ? "met" : "MISSED");
  }
  std::puts("");
  return share >= target ? 0 : 1;
}

Traffic packets(Count batch) {
  return {Transport::dpdk, Bytes{64}, Bytes{8000}, batch, Delivery::shuffled};
}

}  // namespace

int check_rates(Engine& engine, bool is_small) {
  const Count calls = is_small ? 5 : 200;
  const Count length = is_small ? 16 : 1024;
  const Count usual_batch = is_small ? 2 : 1024;
  int misses = 0;

  std::puts("Reordering, beside a device-to-device copy");
  // Only a buffer that no cache holds measures bandwidth; a usual one measures launches too.
  for (const auto& [batch, target] :
       {std::pair{32 * usual_batch, kReorderTarget}, {usual_batch, 0.0}}) {
    misses += report(std::to_string(batch) + " shuffled packets of 8000 B",
                     reorder_beside_copy(Trial(packets(batch), Workload::fft, length), calls),
                     is_small ? 0 : target);
  }

  std::puts("In the pipeline, beside cuFFT or cuBLAS alone");
  const Traffic message{Transport::roce, Bytes{}, Bytes{4} * length * length, 1};
  for (const auto& [traffic, target] :
       {std::pair{message, kPipelineTarget}, {packets(usual_batch), 0.0}}) {
    for (const Workload workload : {Workload::fft, Workload::gemm, Workload::gemm_fp16}) {
      const Trial trial(traffic, workload, length);
      misses +=
          report(trial.name(), pipeline_beside_alone(engine, trial, calls), is_small ? 0 : target);
    }
  }
  return misses;
}

}  // namespace wiretwin::testing
