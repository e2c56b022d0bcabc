#include "hw/gpu/runtime.h"

#include <cstring>
#include <stdexcept>
#include <string>

namespace wiretwin::hw::gpu {

void check(cudaError_t status, const char* doing) {
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string("CUDA failed ") + doing + ": " +
                             cudaGetErrorString(status));
  }
}

CudaEvent new_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event), "to create an event");
  return CudaEvent(event);
}

CudaStream new_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "to create a stream");
  return CudaStream(stream);
}

void record(const CudaEvent& event, const CudaStream& stream) {
  check(cudaEventRecord(event.get(), stream.get()), "to record an event");
}

void await(const CudaStream& stream) { check(cudaStreamSynchronize(stream.get()), "in a stream"); }

Clock::duration elapsed(const CudaEvent& from, const CudaEvent& to) {
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, from.get(), to.get()), "to time a call");
  return std::chrono::round<Clock::duration>(
      std::chrono::duration<double, std::milli>(milliseconds));
}

Memory pinned_pages(Bytes size) {
  const std::size_t length = size_of(rounded_up(size, kPage) + kPage);
  void* block = nullptr;
  check(cudaHostAlloc(&block, length, cudaHostAllocMapped), "to pin the workload's buffers");
  std::memset(block, 0, length);
  return first_page_of({static_cast<std::byte*>(block), cudaFreeHost});
}

Memory device_pages(Bytes size) {
  const std::size_t length = size_of(rounded_up(size, kPage) + kPage);
  void* block = nullptr;
  check(cudaMalloc(&block, length), "to allocate the workload's buffers");
  const Memory owned(static_cast<std::byte*>(block), cudaFree);
  check(cudaMemset(block, 0, length), "to clear a buffer");
  check(cudaDeviceSynchronize(), "to clear a buffer");
  return first_page_of(owned);
}

void copy_now(void* to, const void* from, std::size_t size) {
  check(cudaMemcpy(to, from, size, cudaMemcpyDefault), "to copy");
  // From pageable memory, the call may return before the data has landed.
  check(cudaStreamSynchronize(nullptr), "to copy");
}

}  // namespace wiretwin::hw::gpu
