#include "hw/gpu/kernels.h"

#include <stdexcept>
#include <string>
#include <vector>

namespace wiretwin::hw::gpu {
namespace {

static_assert(sizeof(Entry) == sizeof(Arrival) &&
              offsetof(Entry, sequence) == offsetof(Arrival, sequence));

void check_fft(cufftResult status, const char* doing) {
  if (status != CUFFT_SUCCESS) {
    throw std::runtime_error(std::string("cuFFT failed ") + doing + ", with code " +
                             std::to_string(status));
  }
}

void check_blas(cublasStatus_t status, const char* doing) {
  if (status != CUBLAS_STATUS_SUCCESS) {
    throw std::runtime_error(std::string("cuBLAS failed ") + doing + ": " +
                             cublasGetStatusString(status));
  }
}

template <class T>
Memory upload(const ComputeTask& task, T (*value_at)(std::size_t)) {
  std::vector<T> values(task.results());
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = value_at(i);
  }
  Memory memory = device_pages(task.operand);
  copy_now(memory.get(), values.data(), size_of(task.operand));
  return memory;
}

}  // namespace

Reorderer::Reorderer(const ComputeTask& task, const CudaStream& stream)
    : stream_(stream.get()),
      claims_(device_pages(Bytes{sizeof(Claim)} * task.batch)),
      sources_(device_pages(Bytes{sizeof(void*)} * task.batch)),
      buffer_(device_pages(task.room())),
      job_{.slots = static_cast<unsigned>(task.batch),
           .size = static_cast<unsigned>(task.payload.count()),
           .claims = reinterpret_cast<Claim*>(claims_.get()),
           .sources = reinterpret_cast<const std::byte**>(sources_.get()),
           .buffer = reinterpret_cast<Vector*>(buffer_.get())} {}

void Reorderer::run(std::span<const Arrival> arrivals) {
  job_.entries = reinterpret_cast<const Entry*>(arrivals.data());
  job_.count = static_cast<unsigned>(arrivals.size());
  ++job_.call;
  launch(job_, stream_);
  check(cudaGetLastError(), "to launch the reorder kernels");
}

GpuCalculator::FftPlan::FftPlan(const ComputeTask& task) {
  check_fft(cufftPlan1d(&handle, static_cast<int>(task.length), CUFFT_C2C,
                        static_cast<int>(task.transforms)),
            "to plan the transforms");
}

GpuCalculator::GpuCalculator(const ComputeTask& task, const CudaStream& stream) : task_(task) {
  if (task.workload == Workload::fft) {
    check_fft(cufftSetStream(fft_.emplace(task).handle, stream.get()), "to take a stream");
    return;
  }
  cublasHandle_t handle = nullptr;
  check_blas(cublasCreate(&handle), "to start");
  blas_.reset(handle);
  check_blas(cublasSetStream(handle, stream.get()), "to take a stream");
  weights_ =
      task.workload == Workload::gemm_fp16 ? upload(task, half_weight) : upload(task, weight);
}

void GpuCalculator::run(const std::byte* operand, const Memory& result) const {
  if (fft_) {
    // Out of place, a complex transform leaves its input alone.
    auto* const input = reinterpret_cast<cufftComplex*>(const_cast<std::byte*>(operand));
    check_fft(cufftExecC2C(fft_->handle, input, reinterpret_cast<cufftComplex*>(result.get()),
                           CUFFT_FORWARD),
              "to transform");
    return;
  }
  const auto n = static_cast<int>(task_.length);
  const cudaDataType type = task_.workload == Workload::gemm_fp16 ? CUDA_R_16F : CUDA_R_32F;
  const float one = 1;
  const float zero = 0;
  // cuBLAS is column-major, so it sees transposes: (data × weights)ᵀ = weightsᵀ × dataᵀ.
  check_blas(cublasGemmEx(blas_.get(), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, weights_.get(),
                          type, n, operand, type, n, &zero, result.get(), CUDA_R_32F, n,
                          CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT),
             "to multiply");
}

}  // namespace wiretwin::hw::gpu
