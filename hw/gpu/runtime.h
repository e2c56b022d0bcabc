// Ownership and errors for the CUDA runtime.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>

#include "hw/compute/engine.h"

namespace wiretwin::hw::gpu {

/// Throws std::runtime_error.
void check(cudaError_t status, const char* doing);

struct CudaRelease {
  void operator()(cudaEvent_t event) const { cudaEventDestroy(event); }
  /// Waits, because its work may use memory that is about to be freed.
  void operator()(cudaStream_t stream) const {
    cudaStreamSynchronize(stream);
    cudaStreamDestroy(stream);
  }
};

using CudaEvent = std::unique_ptr<CUevent_st, CudaRelease>;
using CudaStream = std::unique_ptr<CUstream_st, CudaRelease>;

CudaEvent new_event();
CudaStream new_stream();
void record(const CudaEvent& event, const CudaStream& stream);
void await(const CudaStream& stream);
/// Both must have happened.
Clock::duration elapsed(const CudaEvent& from, const CudaEvent& to);

/// The GPU reads it at the same address.
Memory pinned_pages(Bytes size);
Memory device_pages(Bytes size);

/// Returns once all streams may rely on the copy.
void copy_now(void* to, const void* from, std::size_t size);

}  // namespace wiretwin::hw::gpu
