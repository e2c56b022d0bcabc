// One forward step of a dense transformer: its weights, its kernels and its messages.
#pragma once

#include <string>

#include "model/scenario/setup.h"

namespace wiretwin {

/// For `make_setup`. Gives an LLM's step its defaults, and the `collective` and `payload_bytes`
/// that it repeats. Throws SettingError.
void complete_llm_step(Cell& cell);

/// One after the embedding, and one after each block's attention and feed-forward network.
inline Count all_reduces_of(const Cell& cell) { return 2 * cell.llm_layers + 1; }
/// A pipeline's stage hands on the hidden states and the residual.
inline constexpr Count kTensorsHandedOn = 2;

/// One token in BF16 is a matrix times a vector, which reads the weights straight through.
inline bool reads_in_tiles(const Cell& cell) {
  return cell.llm_tokens > 1 || cell.llm_precision != Precision::bf16;
}

/// Why the weights do not fit the ranks' GPUs; empty if they do.
std::string lack_of_gpu_memory(const Setup& setup);

/// The kernels that run one after another in a step: a rank's, or in a pipeline all ranks'.
struct LlmKernels {
  double seconds = 0;
  bool is_bound_by_arithmetic = false;  ///< Otherwise by reading the weights.
};

LlmKernels llm_kernels(const Setup& setup);

}  // namespace wiretwin
