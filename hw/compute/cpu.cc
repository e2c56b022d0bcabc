#include "hw/compute/cpu.h"

#include <sys/mman.h>

#include <complex>
#include <condition_variable>
#include <cstring>
#include <eigen3/Eigen/Core>
#include <eigen3/unsupported/Eigen/FFT>
#include <mutex>
#include <system_error>
#include <thread>

namespace wiretwin::hw {
namespace {

template <class T>
using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Memory map_pages(Bytes size) {
  const std::size_t length = size_of(rounded_up(size, kPage) + kPage);
  void* const block =
      mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (block == MAP_FAILED) {
    throw std::system_error(errno, std::generic_category(), "allocating a workload's buffers");
  }
  madvise(block, length, MADV_HUGEPAGE);
  std::memset(block, 0, length);  // So that no page is first touched during the run.
  return first_page_of(
      {static_cast<std::byte*>(block), [length](std::byte* start) { munmap(start, length); }});
}

class CpuCalculator {
 public:
  explicit CpuCalculator(const ComputeTask& task)
      : task_(task),
        operand_(map_pages(task.room())),
        sources_(static_cast<std::size_t>(task.batch)) {
    if (task.workload != Workload::fft) {
      weights_.resize(task.length, task.length);
      for (std::size_t i = 0; i < task.results(); ++i) {
        weights_.data()[i] = weight(i);
      }
    }
  }

  void run(std::span<const Arrival> arrivals, float* result) {
    const std::byte* const operand = task_.reorders ? reorder(arrivals) : arrivals.front().payload;
    const Eigen::Index n = task_.length;
    if (task_.workload == Workload::fft) {
      using Complex = std::complex<float>;
      for (Count i = 0; i < task_.transforms; ++i) {
        fft_.fwd(reinterpret_cast<Complex*>(result) + i * n,
                 reinterpret_cast<const Complex*>(operand) + i * n, n);
      }
      return;
    }
    const auto* data = reinterpret_cast<const float*>(operand);
    if (task_.workload == Workload::gemm_fp16) {
      using Halves = Eigen::Map<const Matrix<Eigen::half>>;
      widened_ = Halves(reinterpret_cast<const Eigen::half*>(operand), n, n).cast<float>();
      data = widened_.data();
    }
    Eigen::Map<Matrix<float>>(result, n, n).noalias() =
        Eigen::Map<const Matrix<float>>(data, n, n) * weights_;
  }

 private:
  const std::byte* reorder(std::span<const Arrival> arrivals) {
    std::ranges::fill(sources_, nullptr);
    for (const Arrival& arrival : arrivals) {
      const std::byte*& source = sources_[arrival.sequence % sources_.size()];
      source = source == nullptr ? arrival.payload : source;
    }
    const std::size_t size = size_of(task_.payload);
    std::byte* slot = operand_.get();
    for (const std::byte* const source : sources_) {
      if (source == nullptr) {
        std::memset(slot, 0, size);
      } else {
        std::memcpy(slot, source, size);
      }
      slot += size;
    }
    return operand_.get();
  }

  ComputeTask task_;
  Memory operand_;
  std::vector<const std::byte*> sources_;
  Matrix<float> weights_;
  Matrix<float> widened_;
  Eigen::FFT<float> fft_;
};

class CpuProcessor final : public Processor {
 public:
  explicit CpuProcessor(const ComputeTask& task)
      : calculator_(task),
        result_(task.results()),
        kept_(task.results()),
        calls_(static_cast<std::size_t>(task.buffers)) {
    for (CpuCall& call : calls_) {
      call.arrivals.reserve(static_cast<std::size_t>(task.batch));
    }
    thread_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
  }

  void submit(std::span<const Arrival> arrivals, bool keeps_result) override {
    CpuCall& call = calls_[submitted_ % calls_.size()];
    call.arrivals.assign(arrivals.begin(), arrivals.end());
    call.keeps_result = keeps_result;
    count(submitted_);
  }

  std::optional<CallTiming> reap(Clock::duration patience) override {
    const auto has_ended = [this] { return ended_ > reaped_; };
    if (!has_ended() && patience > Clock::duration{}) {
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, patience, has_ended);
    }
    if (!has_ended()) {
      return std::nullopt;
    }
    return CallTiming{.compute = calls_[reaped_++ % calls_.size()].time};
  }

  std::vector<float> kept_result() override { return kept_; }

 private:
  struct CpuCall {
    std::vector<Arrival> arrivals;
    bool keeps_result = false;
    Interval time;
  };

  void count(std::atomic<std::size_t>& counter) {
    {
      const std::scoped_lock lock(mutex_);
      ++counter;
    }
    changed_.notify_all();
  }

  bool await_call(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, stop, [this] { return submitted_ > ended_; });
    return !stop.stop_requested();
  }

  void work(const std::stop_token& stop) {
    while (await_call(stop)) {
      CpuCall& call = calls_[ended_ % calls_.size()];
      call.time.begin = Clock::now();
      calculator_.run(call.arrivals, (call.keeps_result ? kept_ : result_).data());
      call.time.end = Clock::now();
      count(ended_);
    }
  }

  CpuCalculator calculator_;
  std::vector<float> result_;
  std::vector<float> kept_;
  std::vector<CpuCall> calls_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::atomic<std::size_t> submitted_ = 0;
  std::atomic<std::size_t> ended_ = 0;
  std::size_t reaped_ = 0;
  std::jthread thread_;
};

class CpuEngine final : public Engine {
 public:
  std::string version() const override {
    return "Eigen " + std::to_string(EIGEN_WORLD_VERSION) + "." +
           std::to_string(EIGEN_MAJOR_VERSION) + "." + std::to_string(EIGEN_MINOR_VERSION);
  }
  ComputePath host_path() const override { return ComputePath::cpu; }
  Memory host_memory(Bytes size) override { return map_pages(size); }
  std::unique_ptr<Processor> open(const ComputeTask& task, ComputePath /*path*/) override {
    return std::make_unique<CpuProcessor>(task);
  }
};

}  // namespace

std::unique_ptr<Engine> open_cpu() { return std::make_unique<CpuEngine>(); }

}  // namespace wiretwin::hw
