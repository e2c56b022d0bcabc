#include "tests/hw/compute/trials.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <random>
#include <stdexcept>

namespace wiretwin::testing {
namespace {

using hw::size_of;

hw::ComputeTask task_for(const Traffic& traffic, Workload workload, Count length) {
  Cell cell;
  cell.transport = traffic.transport;
  cell.payload = traffic.payload;
  cell.workload = workload;
  cell.overlap = true;
  cell.gemm_n = cell.fft_length = length;
  cell.workload_batch = traffic.batch;
  cell.workload_buffers = 4;
  return hw::ComputeTask::of(cell);
}

std::vector<std::uint64_t> sequences_for(const Traffic& traffic, std::mt19937& random) {
  std::vector<std::uint64_t> sequences(static_cast<std::size_t>(traffic.batch));
  std::iota(sequences.begin(), sequences.end(), sequences.size() << 33U);
  if (traffic.delivery != Delivery::in_order) {
    std::ranges::shuffle(sequences, random);
  }
  if (traffic.delivery == Delivery::missing) {
    sequences.resize(sequences.size() * 2 / 3);
  }
  for (std::size_t i = 2; traffic.delivery == Delivery::duplicated && i < sequences.size();
       i += 3) {
    sequences[i] = sequences[i / 2];
  }
  return sequences;
}

/// A matrix a little larger than the buffer, so that all of it and some padding count.
Count side_for(Bytes gathered, Count element_size) {
  return 1 + static_cast<Count>(std::sqrt(gathered.count() / element_size));
}

void add_workloads(std::vector<Trial>& trials, const Traffic& traffic, Count fft_length) {
  const Bytes gathered = traffic.payload * traffic.batch;
  trials.emplace_back(traffic, Workload::fft, fft_length);
  trials.emplace_back(traffic, Workload::gemm, side_for(gathered, 4));
  trials.emplace_back(traffic, Workload::gemm_fp16, side_for(gathered, 2));
}

}  // namespace

Trial::Trial(const Traffic& traffic_to_make, Workload workload, Count length)
    : traffic(traffic_to_make), task(task_for(traffic, workload, length)) {
  std::mt19937 random(static_cast<unsigned>(traffic.payload.count() + length));
  sequences = sequences_for(traffic, random);
  for (Count packet = 0; packet < traffic.batch; ++packet) {
    frames.insert(frames.end(), size_of(traffic.header), std::byte{0xff});
    // Any two or four of these bytes make a float of modest size.
    std::generate_n(std::back_inserter(frames), traffic.payload.count(),
                    [&] { return static_cast<std::byte>((random() & 0x83U) | 0x3cU); });
  }
  frames.resize(std::max(frames.size(), size_of(task.room())));
}

std::vector<hw::Arrival> Trial::arrivals_at(const std::byte* base) const {
  std::vector<hw::Arrival> arrivals;
  for (const std::uint64_t sequence : sequences) {
    arrivals.push_back({base + traffic.header.count(), sequence});
    base += (traffic.header + traffic.payload).count();
  }
  return arrivals;
}

std::string Trial::name() const {
  constexpr std::array kWorkloads{"none", "fft", "gemm", "gemm_fp16"};
  constexpr std::array kDeliveries{"in order", "shuffled", "some missing", "some duplicated"};
  return kWorkloads.at(static_cast<std::size_t>(task.workload)) +
         (" of " + std::to_string(task.length)) + " on " + std::to_string(traffic.batch) + " × (" +
         std::to_string(traffic.header.count()) + " + " + std::to_string(traffic.payload.count()) +
         ") B, " + kDeliveries.at(static_cast<std::size_t>(traffic.delivery));
}

std::vector<Trial> small_trials() {
  struct Sizes {
    Count header;
    Count payload;
    Count fft_length;
  };
  std::vector<Trial> trials;
  for (const auto [header, payload, fft_length] :
       {Sizes{42, 1, 2}, {3, 7, 5}, {64, 48, 64}, {4, 100, 12}, {42, 1301, 35}}) {
    for (const Delivery delivery :
         {Delivery::in_order, Delivery::shuffled, Delivery::missing, Delivery::duplicated}) {
      add_workloads(trials, {Transport::dpdk, Bytes{header}, Bytes{payload}, 13, delivery},
                    fft_length);
    }
  }
  // These are computed on where they lie.
  add_workloads(trials, {Transport::tcp, Bytes{}, Bytes{333}, 5}, 16);
  trials.emplace_back(Traffic{Transport::roce, Bytes{}, Bytes{1024}, 1}, Workload::gemm, 16);
  return trials;
}

std::vector<float> result_of(const Trial& trial, hw::Engine& engine, ComputePath path,
                             const std::byte* frames) {
  const std::unique_ptr<hw::Processor> processor = engine.open(trial.task, path);
  // All slots filled, and all from one payload, so that whatever is left over is wrong.
  std::vector<hw::Arrival> others = trial.arrivals_at(frames);
  if (trial.task.reorders) {
    others.assign(static_cast<std::size_t>(trial.task.batch), others.back());
    for (std::size_t i = 0; i < others.size(); ++i) {
      others[i].sequence = i;
    }
  }
  processor->submit(others, false);
  processor->submit(trial.arrivals_at(frames), true);
  processor->submit(others, false);
  for (int call = 0; call < 3; ++call) {
    if (!processor->reap(std::chrono::minutes(1))) {
      throw std::runtime_error("a call did not end within a minute: " + trial.name());
    }
  }
  return processor->kept_result();
}

}  // namespace wiretwin::testing
