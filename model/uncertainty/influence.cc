#include "model/uncertainty/influence.h"

#include <algorithm>
#include <ranges>

#include "model/workload/llm.h"

namespace wiretwin {
namespace {

/// A call this many times the shortest kernel no longer depends on that.
constexpr double kShortCall = 10;

double busiest(const Provenance& value, const Row& row) {
  const auto decided = [&](std::string_view stage) { return decides(value, stage); };
  if (decided(row.outcome.bottleneck) || std::ranges::any_of(row.effects, decided)) {
    return 1;
  }
  double load = 0;
  for (const StageUse& stage : row.stages) {
    if (!stage.is_wait && decided(stage.name)) {
      load = std::max(load, stage.load);
    }
  }
  return load;
}

/// Several values decide a kernel's time, but each cell's kernels use only some of them.
bool is_unused_by_kernels(const Provenance& value, const Setup& setup, const Row& row) {
  const Cell& cell = setup.cell;
  if (cell.workload_time > Duration{}) {
    return value.stages == info_of(Stage::gpu).name ||
           (value.name == "gpu.memory" && !cell.is_collective());
  }
  if (cell.is_llm_step()) {
    const bool computes = llm_kernels(setup).is_bound_by_arithmetic;
    if (value.name == "gpu.fp16_tflops" || value.name == "llm.arithmetic_share") {
      return !computes;
    }
    if (value.name == "llm.tiled_share") {
      return computes || !reads_in_tiles(cell);
    }
    return value.name.starts_with("gpu.") && value.stages == info_of(Stage::gpu).name;
  }
  if (value.name == "gpu.shortest_kernel") {
    return row.outcome.compute_us >
           kShortCall * to_microseconds(setup.platform.gpu.shortest_kernel);
  }
  return value.name ==
         (cell.workload == Workload::gemm_fp16 ? "gpu.fp32_tflops" : "gpu.fp16_tflops");
}

}  // namespace

bool decides(const Provenance& value, std::string_view stage) {
  return std::ranges::any_of(std::views::split(value.stages, ' '),
                             [&](const auto& word) { return std::ranges::equal(word, stage); });
}

std::vector<Influence> influences(const Setup& setup, const Row& simulated) {
  const Cell& cell = setup.cell;
  std::vector<Influence> found;
  const auto consider = [&](const Provenance& value) {
    const double load = busiest(value, simulated);
    if (load > 0 && !cell.overrides.contains(value.name) &&
        !is_unused_by_kernels(value, setup, simulated)) {
      found.push_back({&value, load});
    }
  };
  std::ranges::for_each(*setup.platform.provenance, consider);
  for (const Provenance& value : *setup.software.provenance) {
    if (value.name.starts_with(name_of(cell.transport)) ||
        (cell.has_workload() && value.name.starts_with("workload.")) ||
        (cell.is_llm_step() && value.name.starts_with("llm.")) ||
        (cell.is_collective() && value.name.starts_with("collective."))) {
      consider(value);
    }
  }
  return found;
}

}  // namespace wiretwin
