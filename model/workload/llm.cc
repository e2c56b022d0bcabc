#include "model/workload/llm.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace wiretwin {
namespace {

/// Activations, the embedding and the output head stay in BF16 whatever the blocks' precision.
constexpr Bytes kBf16{2};

struct WeightFormat {
  double bytes = 0;
  double speed = 0;       ///< Of its arithmetic, beside BF16's.
  GpuGeneration since{};  ///< Earlier GPUs unpack it, and compute in BF16.
};

/// In the order of `Precision`. NVFP4 has a byte of scale for every 16 weights.
constexpr auto kWeightFormats =
    std::to_array<WeightFormat>({{2, 1, GpuGeneration::ampere},
                                 {1, 2, GpuGeneration::hopper},
                                 {0.5625, 4, GpuGeneration::blackwell}});

/// How often a block's small kernels read or write its activations: in two norms with their
/// residuals, and in what the ranks share out, above all the feed-forward network's wide middle.
constexpr double kWholePasses = 8;
constexpr double kSharedPasses = 24;

const WeightFormat& format_of(const Cell& cell) {
  return kWeightFormats.at(static_cast<std::size_t>(cell.llm_precision));
}

/// Counts of weights.
struct LlmWeights {
  explicit LlmWeights(const Setup& setup) : tables(setup.software.llm.tied_embeddings ? 1 : 2) {
    const auto all = static_cast<double>(setup.cell.llm_parameters);
    // A small model that keeps the usual vocabulary would be nothing but its tables.
    head = std::min(static_cast<double>(setup.software.llm.vocabulary * setup.cell.llm_hidden),
                    0.7 * all / tables);
    blocks = all - tables * head;
  }

  double tables;  ///< The embedding and the output head.
  double head = 0;
  double blocks = 0;
};

}  // namespace

void complete_llm_step(Cell& cell) {
  if (!cell.is_llm_step()) {
    return;
  }
  for (const char* const name : {"llm_layers", "llm_hidden", "llm_parameters"}) {
    if (!has_setting(cell, name)) {
      throw SettingError(name,
                         "an LLM needs llm_layers, llm_hidden and llm_parameters; `import "
                         "config.json` gives them");
    }
  }
  if (cell.has_workload() || cell.has_traffic_file()) {
    throw SettingError(cell.has_workload() ? "workload" : "traffic",
                       "an LLM's step has none; leave it out");
  }
  default_to(cell, "llm_precision", Precision::bf16);
  default_to(cell, "llm_parallel", Parallelism::tensor);
  default_to(cell, "llm_tokens", Count{1});
  const bool is_pipeline = cell.llm_parallel == Parallelism::pipeline;
  if (is_pipeline && cell.ranks > cell.llm_layers) {
    throw SettingError("ranks", fmt::format("a pipeline of {} blocks has at most that many stages",
                                            cell.llm_layers));
  }
  assign(cell, "collective", is_pipeline ? Collective::sendrecv : Collective::all_reduce);
  assign(cell, "payload_bytes", kBf16 * (cell.llm_tokens * cell.llm_hidden));
}

std::string lack_of_gpu_memory(const Setup& setup) {
  const Cell& cell = setup.cell;
  const LlmWeights weights(setup);
  const double needed = weights.blocks * format_of(cell).bytes +
                        weights.tables * weights.head * static_cast<double>(kBf16.count());
  const auto each = static_cast<double>(setup.platform.gpu.capacity.count());
  if (needed <= each * static_cast<double>(cell.ranks)) {
    return {};
  }
  return fmt::format(
      "the weights take {:.1f} GB, and do not fit the {:.0f} GB of memory of {} {}; use at least "
      "{:.0f} ranks{}",
      needed / 1e9, each * static_cast<double>(cell.ranks) / 1e9, cell.ranks,
      cell.ranks == 1 ? "GPU" : "GPUs", std::ceil(needed / each),
      cell.llm_precision == Precision::nvfp4 ? "" : ", or a smaller llm_precision");
}

LlmKernels llm_kernels(const Setup& setup) {
  const Cell& cell = setup.cell;
  if (cell.workload_time > Duration{}) {
    return {to_seconds(cell.workload_time)};
  }
  const GpuSpec& gpu = setup.platform.gpu;
  const LlmProfile& server = setup.software.llm;
  const WeightFormat& format = format_of(cell);
  const LlmWeights weights(setup);
  const auto sharers =
      static_cast<double>(cell.llm_parallel == Parallelism::tensor ? cell.ranks : 1);
  const double memory = gpu.memory.in_gbps() * 1e9 / 8;

  const double reading =
      weights.blocks * format.bytes / (memory * (reads_in_tiles(cell) ? server.tiled_share : 1));
  const double flops = gpu.fp16_tflops * 1e12 * server.arithmetic_share *
                       (gpu.generation >= format.since ? format.speed : 1);
  const double arithmetic = 2 * weights.blocks * static_cast<double>(cell.llm_tokens) / flops;
  // Only rows of the embedding are read, and only a sequence's last token passes the head.
  const double head = weights.head * static_cast<double>(kBf16.count()) / memory;
  const double small_kernels =
      to_seconds(server.block_cost) +
      (kWholePasses + kSharedPasses / sharers) * cell.payload.bits() / 8 / memory;
  return {(std::max(reading, arithmetic) + head) / sharers +
              small_kernels * static_cast<double>(cell.llm_layers),
          arithmetic > reading};
}

}  // namespace wiretwin
