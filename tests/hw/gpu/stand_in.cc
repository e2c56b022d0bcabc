// A stand-in for the CUDA runtime, cuFFT and cuBLAS, so that the plugin's host code is tested
// without a GPU. A stream does its work as late as CUDA allows, which exposes a missing wait or a
// buffer that is used again too soon. It aborts if work touches memory that a GPU could not reach.
//
// STAND_IN_GPU is `integrated`, `discrete`, `none`, `old-driver` or `no-driver`.
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cufft.h>

#include <chrono>
#include <cmath>
#include <complex>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <numbers>
#include <set>
#include <string_view>
#include <vector>

#include "tests/hw/gpu/serial_launch.h"

// The names and signatures are CUDA's.
// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-*, readability-non-const-*)

struct CUstream_st {
  bool step() {
    if (work.empty()) {
      return false;
    }
    work.front()();
    work.pop_front();
    return true;
  }

  std::deque<std::function<void()>> work;
};

struct CUevent_st {
  cudaStream_t pending_on = nullptr;
  std::chrono::steady_clock::time_point time;
};

struct cublasContext {
  cudaStream_t stream = nullptr;
};

namespace {

struct Plan {
  int length;
  int batch;
  cudaStream_t stream = nullptr;
};

/// It changes only while a single thread runs.
struct Device {
  std::map<const std::byte*, std::size_t, std::greater<>> blocks;
  std::set<cudaStream_t> streams;
  std::vector<Plan> plans;
};

Device& the_device() {
  static Device device;
  return device;
}

bool is(std::string_view kind) {
  const char* const chosen = std::getenv("STAND_IN_GPU");  // NOLINT(concurrency-mt-unsafe)
  return chosen != nullptr && kind == chosen;
}

void require(bool holds, const char* what) {
  if (!holds) {
    std::fprintf(stderr, "stand-in GPU: %s\n", what);
    std::abort();
  }
}

void reach(const void* start, std::size_t size) {
  const auto* const first = static_cast<const std::byte*>(start);
  const auto block = the_device().blocks.lower_bound(first);
  require(block != the_device().blocks.end() && first + size <= block->first + block->second,
          "memory is neither the device's nor pinned");
}

cudaError_t allocate(void** block, std::size_t size) {
  auto* const bytes = new std::byte[size];
  std::memset(bytes, 0xff, size);
  the_device().blocks[bytes] = size;
  *block = bytes;
  return cudaSuccess;
}

cudaError_t release(void* block) {
  require(the_device().blocks.erase(static_cast<std::byte*>(block)) == 1, "a bad free");
  delete[] static_cast<std::byte*>(block);
  return cudaSuccess;
}

float element(const void* matrix, cudaDataType type, int index) {
  if (type == CUDA_R_16F) {
    return __half2float(static_cast<const __half*>(matrix)[index]);
  }
  return static_cast<const float*>(matrix)[index];
}

void reach_matrix(const void* matrix, cudaDataType type, int elements) {
  reach(matrix, static_cast<std::size_t>(elements) * (type == CUDA_R_16F ? 2 : 4));
}

}  // namespace

cudaError_t cudaDriverGetVersion(int* version) {
  *version = is("old-driver") ? 11040 : CUDART_VERSION;
  *version = is("no-driver") ? 0 : *version;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 1;
  if (is("no-driver") || is("old-driver")) {
    return cudaErrorInsufficientDriver;
  }
  return is("none") ? cudaErrorNoDevice : cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int /*device*/) {
  std::snprintf(properties->name, sizeof properties->name, "a stand-in");
  properties->integrated = is("integrated") ? 1 : 0;
  return cudaSuccess;
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* /*symbol*/, void** found,
                                             unsigned /*version*/, unsigned long long /*flags*/,
                                             cudaDriverEntryPointQueryResult* /*status*/) {
  *found = nullptr;
  return cudaSuccess;
}

const char* cudaGetErrorString(cudaError_t /*error*/) { return "an error of the stand-in"; }
cudaError_t cudaGetLastError() { return cudaSuccess; }

cudaError_t cudaMalloc(void** block, std::size_t size) { return allocate(block, size); }
cudaError_t cudaHostAlloc(void** block, std::size_t size, unsigned /*flags*/) {
  return allocate(block, size);
}
cudaError_t cudaFree(void* block) { return release(block); }
cudaError_t cudaFreeHost(void* block) { return release(block); }

cudaError_t cudaMemset(void* block, int value, std::size_t size) {
  reach(block, size);
  std::memset(block, value, size);
  return cudaSuccess;
}

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t size, cudaMemcpyKind /*kind*/) {
  std::memcpy(to, from, size);
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t size, cudaMemcpyKind /*kind*/,
                            cudaStream_t stream) {
  stream->work.emplace_back([=] {
    reach(to, size);
    reach(from, size);
    std::memcpy(to, from, size);
  });
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  *stream = new CUstream_st;
  the_device().streams.insert(*stream);
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  the_device().streams.erase(stream);
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  while (stream != nullptr && stream->step()) {
  }
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() {
  for (cudaStream_t stream : the_device().streams) {
    cudaStreamSynchronize(stream);
  }
  return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  stream->work.emplace_back([event] {
    while (cudaEventQuery(event) != cudaSuccess) {
    }
  });
  return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  *event = new CUevent_st;
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  require(event->pending_on == nullptr, "an event is recorded again before it has happened");
  event->pending_on = stream;
  stream->work.emplace_back([event] { *event = {nullptr, std::chrono::steady_clock::now()}; });
  return cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return event->pending_on != nullptr && event->pending_on->step() ? cudaErrorNotReady
                                                                   : cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t from, cudaEvent_t to) {
  *milliseconds = std::chrono::duration<float, std::milli>(to->time - from->time).count();
  return from->pending_on == nullptr && to->pending_on == nullptr ? cudaSuccess : cudaErrorNotReady;
}

void wiretwin::hw::gpu::launch(const Reorder& job, CUstream_st* stream) {
  stream->work.emplace_back([job] {
    reach(job.entries, job.count * sizeof(Entry));
    reach(job.buffer, std::size_t{job.slots} * job.size);
    for (unsigned i = 0; i < job.count; ++i) {
      reach(job.entries[i].payload, job.size);
    }
    testing::launch_serially(job);
  });
}

cufftResult cufftPlan1d(cufftHandle* plan, int length, cufftType type, int batch) {
  *plan = static_cast<cufftHandle>(the_device().plans.size());
  the_device().plans.push_back({length, batch});
  return type == CUFFT_C2C ? CUFFT_SUCCESS : CUFFT_INVALID_TYPE;
}

cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream) {
  the_device().plans.at(static_cast<std::size_t>(plan)).stream = stream;
  return CUFFT_SUCCESS;
}

cufftResult cufftDestroy(cufftHandle /*plan*/) { return CUFFT_SUCCESS; }

cufftResult cufftExecC2C(cufftHandle handle, cufftComplex* in, cufftComplex* out, int direction) {
  const Plan plan = the_device().plans.at(static_cast<std::size_t>(handle));
  plan.stream->work.emplace_back([=] {
    const int n = plan.length;
    const int samples = n * plan.batch;
    reach(in, sizeof *in * static_cast<std::size_t>(samples));
    reach(out, sizeof *out * static_cast<std::size_t>(samples));
    for (int i = 0; i < samples; ++i) {
      std::complex<double> sum;
      for (int k = 0; k < n; ++k) {
        const cufftComplex sample = in[i / n * n + k];
        sum += std::complex<double>(sample.x, sample.y) *
               std::polar(1.0, direction * 2 * std::numbers::pi * (i % n) * k / n);
      }
      out[i] = {static_cast<float>(sum.real()), static_cast<float>(sum.imag())};
    }
  });
  return CUFFT_SUCCESS;
}

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  *handle = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUBLAS_STATUS_SUCCESS;
}

const char* cublasGetStatusString(cublasStatus_t /*status*/) { return "not in the stand-in"; }

/// Column-major, as BLAS is.
cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t a_op, cublasOperation_t b_op,
                            int m, int n, int k, const void* alpha, const void* a,
                            cudaDataType a_type, int a_stride, const void* b, cudaDataType b_type,
                            int b_stride, const void* beta, void* c, cudaDataType c_type,
                            int c_stride, cublasComputeType_t /*precision*/,
                            cublasGemmAlgo_t /*algorithm*/) {
  if (a_op != CUBLAS_OP_N || b_op != CUBLAS_OP_N || c_type != CUDA_R_32F ||
      *static_cast<const float*>(alpha) != 1 || *static_cast<const float*>(beta) != 0) {
    return CUBLAS_STATUS_NOT_SUPPORTED;
  }
  handle->stream->work.emplace_back([=] {
    reach_matrix(a, a_type, a_stride * k);
    reach_matrix(b, b_type, b_stride * n);
    reach_matrix(c, c_type, c_stride * n);
    for (int column = 0; column < n; ++column) {
      for (int row = 0; row < m; ++row) {
        float sum = 0;
        for (int i = 0; i < k; ++i) {
          sum += element(a, a_type, row + i * a_stride) * element(b, b_type, i + column * b_stride);
        }
        static_cast<float*>(c)[row + column * c_stride] = sum;
      }
    }
  });
  return CUBLAS_STATUS_SUCCESS;
}

// NOLINTEND(readability-identifier-naming, readability-inconsistent-*, readability-non-const-*)
