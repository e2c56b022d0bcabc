#include <cmath>
#include <cstdio>

#include "hw/compute/cpu.h"
#include "hw/compute/reference.h"
#include "hw/gpu/kernels.h"
#include "tests/hw/compute/trials.h"
#include "tests/hw/gpu/check.h"

namespace wiretwin::testing {
namespace {

using namespace hw;

/// Of the largest element. Rounding stays well below it, and one lost term well above.
constexpr float kTolerance = 5e-4F;

bool reorders_exactly(const Trial& trial) {
  const Memory frames = copy_of(trial.frames, gpu::device_pages);
  const Memory table = copy_of(trial.arrivals_at(frames.get()), gpu::pinned_pages);

  const gpu::CudaStream stream = gpu::new_stream();
  gpu::Reorderer reorderer(trial.task, stream);
  reorderer.run({reinterpret_cast<const Arrival*>(table.get()), trial.sequences.size()});
  gpu::await(stream);
  std::vector<std::byte> buffer(size_of(trial.task.room()));
  gpu::copy_now(buffer.data(), reorderer.buffer(), buffer.size());
  return buffer == plain_reorder(trial.task, trial.arrivals());
}

bool agree(const std::vector<float>& found, const std::vector<float>& expected) {
  float largest = 0;
  for (const float value : expected) {
    largest = std::max(largest, std::abs(value));
  }
  return std::ranges::equal(found, expected, [&](float one, float other) {
    return std::abs(one - other) <= kTolerance * largest;
  });
}

std::vector<Trial> trials_of(bool is_small) {
  std::vector<Trial> trials = small_trials();
  if (!is_small) {
    for (const Workload workload : {Workload::fft, Workload::gemm, Workload::gemm_fp16}) {
      for (const Delivery delivery : {Delivery::missing, Delivery::duplicated}) {
        trials.emplace_back(Traffic{Transport::dpdk, Bytes{64}, Bytes{8000}, 1024, delivery},
                            workload, 1024);
      }
      trials.emplace_back(Traffic{Transport::roce, Bytes{}, mebibytes(4), 1}, workload, 1024);
    }
  }
  return trials;
}

}  // namespace

int check_results(Engine& engine, bool is_small) {
  const std::unique_ptr<Engine> cpu = open_cpu();
  int checks = 0;
  int failures = 0;
  for (const Trial& trial : trials_of(is_small)) {
    const auto expect = [&](bool holds, const char* what) {
      ++checks;
      if (!holds) {
        ++failures;
        std::printf("WRONG: %s; %s\n", trial.name().c_str(), what);
      }
    };
    expect(reorders_exactly(trial), "the reordered buffer");
    const std::vector<float> expected =
        result_of(trial, *cpu, ComputePath::cpu, trial.frames.data());
    for (const auto& [path, name] : {std::pair{ComputePath::in_place, "from pinned memory"},
                                     {ComputePath::gpudirect, "from device memory"},
                                     {ComputePath::copy, "through a copy"}}) {
      const Memory frames = copy_of(
          trial.frames, path == ComputePath::gpudirect ? gpu::device_pages : gpu::pinned_pages);
      expect(agree(result_of(trial, engine, path, frames.get()), expected), name);
    }
  }
  std::printf("%d of %d results match the CPU's\n", checks - failures, checks);
  return failures;
}

}  // namespace wiretwin::testing
