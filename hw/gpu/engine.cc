// The GPU's engine: a stream of kernels for each receiving thread, and one of copies that feeds it.
#include "hw/compute/engine.h"

#include <cuda.h>

#include <algorithm>
#include <string>

#include "hw/gpu/kernels.h"
#include "model/base/error.h"

namespace wiretwin::hw::gpu {
namespace {

/// Payloads that lie closer than this go in one copy, and each copy lands on a multiple of it.
constexpr Bytes kCacheLine{64};

class GpuProcessor final : public Processor {
 public:
  GpuProcessor(const ComputeTask& task, ComputePath path)
      : task_(task),
        copies_(path == ComputePath::copy),
        calculator_(task, stream_),
        result_(device_pages(task.result_size())),
        kept_(device_pages(task.result_size())),
        calls_(static_cast<std::size_t>(task.buffers) + 1) {
    if (task.reorders) {
      reorderer_.emplace(task, stream_);
    }
    for (GpuCall& call : calls_) {
      call.table = pinned_pages(Bytes{sizeof(Arrival)} * task.batch);
      if (copies_) {
        call.landing =
            device_pages(std::max(task.room(), (task.payload + kCacheLine) * task.batch));
      }
    }
    warm_up();
  }
  GpuProcessor(const GpuProcessor&) = delete;
  GpuProcessor& operator=(const GpuProcessor&) = delete;
  ~GpuProcessor() override { cudaDeviceSynchronize(); }

  void submit(std::span<const Arrival> arrivals, bool keeps_result) override {
    const GpuCall& call = calls_[++submitted_ % calls_.size()];
    const std::span table(reinterpret_cast<Arrival*>(call.table.get()), arrivals.size());
    std::ranges::copy(arrivals, table.begin());
    if (copies_) {
      record(call.copy_begun, copy_stream_);
      copy_in(table, call.landing.get());
      record(call.copied, copy_stream_);
      check(cudaStreamWaitEvent(stream_.get(), call.copied.get(), 0), "to join its streams");
    }
    record(call.begun, stream_);
    if (reorderer_) {
      reorderer_->run(table);
    }
    calculator_.run(reorderer_ ? reorderer_->buffer() : table.front().payload,
                    keeps_result ? kept_ : result_);
    record(call.ended, stream_);
  }

  std::optional<CallTiming> reap(Clock::duration patience) override {
    const GpuCall& before = calls_[reaped_ % calls_.size()];
    const GpuCall& call = calls_[(reaped_ + 1) % calls_.size()];
    const Clock::time_point deadline = Clock::now() + patience;
    cudaError_t status = cudaEventQuery(call.ended.get());
    while (status == cudaErrorNotReady && Clock::now() < deadline) {
      status = cudaEventQuery(call.ended.get());
    }
    cudaGetLastError();  // Lest the next launch take "not ready" for a failure of its own.
    if (status == cudaErrorNotReady) {
      return std::nullopt;
    }
    check(status, "in a compute call");
    ++reaped_;
    // From the call before, because a float of milliseconds is too coarse for a whole run.
    const Clock::time_point begin = last_end_ + elapsed(before.ended, call.begun);
    last_end_ = begin + elapsed(call.begun, call.ended);
    CallTiming timing{.compute = {begin, last_end_}};
    if (copies_) {
      timing.copy = {begin - elapsed(call.copy_begun, call.begun),
                     begin - elapsed(call.copied, call.begun)};
    }
    return timing;
  }

  std::vector<float> kept_result() override {
    std::vector<float> result(task_.results());
    copy_now(result.data(), kept_.get(), result.size() * sizeof(float));
    return result;
  }

 private:
  struct GpuCall {
    Memory table;
    Memory landing;
    CudaEvent copy_begun = new_event();
    CudaEvent copied = new_event();
    CudaEvent begun = new_event();
    CudaEvent ended = new_event();
  };

  /// Kernels are loaded at their first launch. This call's end also ties the GPU's clock to ours.
  void warm_up() {
    const Memory zeros = device_pages(task_.room());
    if (reorderer_) {
      auto* const table = reinterpret_cast<Arrival*>(calls_.front().table.get());
      *table = {zeros.get(), 0};
      reorderer_->run({table, 1});
    }
    calculator_.run(zeros.get(), result_);
    record(calls_.front().ended, stream_);
    await(stream_);
    last_end_ = Clock::now();
  }

  /// Points the table at the copies.
  void copy_in(std::span<Arrival> table, std::byte* landing) const {
    const auto follows = [this](const Arrival& one, const Arrival& next) {
      // Unsigned, so that one that lies earlier is far away.
      return reinterpret_cast<std::uintptr_t>(next.payload) -
                 reinterpret_cast<std::uintptr_t>(one.payload) - size_of(task_.payload) <
             size_of(kCacheLine);
    };
    while (!table.empty()) {
      std::size_t count = 1;
      while (count < table.size() && follows(table[count - 1], table[count])) {
        ++count;
      }
      const std::byte* const start = table.front().payload;
      const Bytes size = Bytes{table[count - 1].payload - start} + task_.payload;
      check(cudaMemcpyAsync(landing, start, size_of(size), cudaMemcpyHostToDevice,
                            copy_stream_.get()),
            "to copy a buffer");
      for (Arrival& arrival : table.first(count)) {
        arrival.payload = landing + (arrival.payload - start);
      }
      landing += rounded_up(size, kCacheLine).count();
      table = table.subspan(count);
    }
  }

  ComputeTask task_;
  bool copies_;
  CudaStream stream_ = new_stream();
  CudaStream copy_stream_ = new_stream();
  GpuCalculator calculator_;
  std::optional<Reorderer> reorderer_;
  Memory result_;
  Memory kept_;
  /// One more than may be in flight, because the last one reaped is needed to time the next.
  std::vector<GpuCall> calls_;
  std::size_t submitted_ = 0;
  std::size_t reaped_ = 0;
  Clock::time_point last_end_;
};

std::string dotted(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

cudaDeviceProp first_gpu() {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
    throw HostError("this host has no NVIDIA driver. Install one");
  }
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    throw HostError("the NVIDIA driver is for CUDA " + dotted(driver) + ". Install one for " +
                    dotted(CUDART_VERSION));
  }
  if (status == cudaErrorNoDevice || (status == cudaSuccess && count == 0)) {
    throw HostError("the NVIDIA driver finds no GPU. See nvidia-smi and CUDA_VISIBLE_DEVICES");
  }
  if (status != cudaSuccess) {
    throw HostError(std::string("the NVIDIA driver does not work (") + cudaGetErrorString(status) +
                    "). See nvidia-smi");
  }
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, 0), "to describe the GPU");
  return properties;
}

class GpuEngine final : public Engine {
 public:
  std::string version() const override {
    return "CUDA " + dotted(CUDART_VERSION) + " on " + properties_.name;
  }

  ComputePath host_path() const override {
    return properties_.integrated != 0 ? ComputePath::in_place : ComputePath::copy;
  }
  Memory host_memory(Bytes size) override { return pinned_pages(size); }
  Memory device_memory(Bytes size) override { return device_pages(size); }

  int export_dmabuf(const Memory& memory, Bytes size) override {
    // The runtime has no such call, and linking the driver would hide the cause of its absence.
    constexpr unsigned kSince = 11070;
    void* found = nullptr;
    check(cudaGetDriverEntryPointByVersion("cuMemGetHandleForAddressRange", &found, kSince,
                                           cudaEnableDefault, nullptr),
          "to look for dma-buf");
    const auto get_handle = reinterpret_cast<decltype(&cuMemGetHandleForAddressRange)>(found);
    int descriptor = -1;
    const bool is_given = get_handle != nullptr &&
                          get_handle(&descriptor, reinterpret_cast<CUdeviceptr>(memory.get()),
                                     size_of(rounded_up(size, kPage)),
                                     CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD, 0) == CUDA_SUCCESS;
    return is_given ? descriptor : -1;
  }

  std::unique_ptr<Processor> open(const ComputeTask& task, ComputePath path) override {
    return std::make_unique<GpuProcessor>(task, path);
  }

 private:
  cudaDeviceProp properties_ = first_gpu();
};

}  // namespace
}  // namespace wiretwin::hw::gpu

wiretwin::hw::Engine* wiretwin_open_gpu() { return new wiretwin::hw::gpu::GpuEngine(); }
