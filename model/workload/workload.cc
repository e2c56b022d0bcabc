#include "model/workload/workload.h"

#include <cmath>

namespace wiretwin {

WorkloadShape workload_shape(const Cell& cell) {
  WorkloadShape shape{.gathered = cell.payload * cell.workload_batch};
  if (cell.workload == Workload::fft) {
    const Bytes transform = Bytes{2 * sizeof(float)} * cell.fft_length;
    const auto length = static_cast<double>(cell.fft_length);
    shape.transforms = std::max<Count>(1, shape.gathered / transform);
    shape.operand = transform * shape.transforms;
    shape.flops = 5 * length * std::log2(length) * static_cast<double>(shape.transforms);
    shape.traffic = shape.operand * 2;
    return shape;
  }
  const Count elements = cell.gemm_n * cell.gemm_n;
  shape.operand = Bytes{cell.workload == Workload::gemm_fp16 ? 2 : 4} * elements;
  shape.flops = 2 * static_cast<double>(elements * cell.gemm_n);
  // The data and the weights in, and an FP32 product out.
  shape.traffic = shape.operand * 2 + Bytes{sizeof(float)} * elements;
  return shape;
}

}  // namespace wiretwin
