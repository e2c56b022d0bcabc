// The two steps of a compute call. Each queues its work on one stream, which must outlive it.
#pragma once

#include <cublas_v2.h>
#include <cufft.h>

#include <optional>

#include "hw/gpu/reorder.h"
#include "hw/gpu/runtime.h"

namespace wiretwin::hw::gpu {

class Reorderer {
 public:
  Reorderer(const ComputeTask& task, const CudaStream& stream);

  /// `arrivals` are in pinned memory, and stay until the kernels have run.
  void run(std::span<const Arrival> arrivals);
  const std::byte* buffer() const { return buffer_.get(); }

 private:
  cudaStream_t stream_;
  Memory claims_;
  Memory sources_;
  Memory buffer_;
  Reorder job_;
};

/// cuFFT or cuBLAS.
class GpuCalculator {
 public:
  GpuCalculator(const ComputeTask& task, const CudaStream& stream);

  void run(const std::byte* operand, const Memory& result) const;

 private:
  struct FftPlan {
    explicit FftPlan(const ComputeTask& task);
    FftPlan(const FftPlan&) = delete;
    FftPlan& operator=(const FftPlan&) = delete;
    ~FftPlan() { cufftDestroy(handle); }

    cufftHandle handle = 0;
  };

  ComputeTask task_;
  std::optional<FftPlan> fft_;
  std::unique_ptr<cublasContext, decltype(&cublasDestroy)> blas_{nullptr, &cublasDestroy};
  Memory weights_;
};

}  // namespace wiretwin::hw::gpu
