// What each compute call of a run does. Matrices are row-major, and results are FP32.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "model/scenario/cell.h"
#include "model/workload/workload.h"

namespace wiretwin::hw {

constexpr std::size_t size_of(Bytes size) { return static_cast<std::size_t>(size.count()); }
constexpr Bytes rounded_up(Bytes size, Bytes step) { return step * pieces(size, step); }

struct ComputeTask {
  static ComputeTask of(const Cell& cell) {
    const WorkloadShape shape = workload_shape(cell);
    // Only a buffer of the workload's own can be padded with zeros.
    const bool is_short = cell.transport == Transport::roce && shape.operand > shape.gathered;
    return {.workload = cell.workload,
            .length = cell.workload == Workload::fft ? cell.fft_length : cell.gemm_n,
            .transforms = shape.transforms,
            .payload = cell.payload,
            .batch = cell.workload_batch,
            .buffers = buffers_in_use(cell),
            .operand = shape.operand,
            .reorders = needs_reorder(cell) || is_short};
  }

  Bytes gathered() const { return payload * batch; }
  /// A buffer's size, in whole vectors. It is zeros after what was gathered.
  Bytes room() const { return rounded_up(std::max(gathered(), operand), Bytes{16}); }
  /// The floats in a result.
  std::size_t results() const {
    return static_cast<std::size_t>(length * (workload == Workload::fft ? 2 * transforms : length));
  }
  Bytes result_size() const { return Bytes{sizeof(float)} * static_cast<Count>(results()); }

  Workload workload{};
  Count length = 0;  ///< Of a transform, or of a matrix's side.
  Count transforms = 0;
  Bytes payload;
  Count batch = 0;
  Count buffers = 0;
  Bytes operand;
  bool reorders = false;
};

/// A GEMM's fixed weights are ±1, ±1.25, ±1.5 and ±1.75, which FP16 holds exactly.
constexpr std::uint16_t half_weight(std::size_t index) {
  const std::uint64_t mixed = (index + 1) * 0x9e3779b97f4a7c15;
  return static_cast<std::uint16_t>(
      (((mixed ^ mixed >> 29U) * 0x2545f4914f6cdd1d) >> 48U & 0x8300U) | 0x3c00U);
}

constexpr float weight(std::size_t index) {
  const unsigned bits = half_weight(index);
  const float magnitude = 1 + static_cast<float>(bits >> 8U & 3U) / 4;
  return (bits & 0x8000U) != 0 ? -magnitude : magnitude;
}

}  // namespace wiretwin::hw
