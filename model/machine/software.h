// A program's threads, queues and costs, by transport. `software.cc` documents each value.
#pragma once

#include <string>
#include <vector>

#include "model/base/units.h"
#include "model/machine/description.h"
#include "model/scenario/cell.h"

namespace wiretwin {

struct SoftwareDefaults {
  Transport transport{};
  Bytes payload;
};

struct DpdkProfile {
  Count batch = 0;
  Count tx_depth = 0;
  Count rx_depth = 0;
  bool pollers = false;
  Count pool_buffers = 0;
  Count ring_bursts = 0;
  Count free_batches = 0;
  Duration starved_sleep{};
  Count send_burst = 0;
  Duration burst_cost{};
  Duration build_cost{};
  Duration send_cost{};
  Duration fetch_cost{};
  Duration consume_cost{};
  double shared_lines = 0;
  bool pause_frames = false;
};

struct RoceProfile {
  Count tx_depth = 0;
  Count rx_depth = 0;
  Bytes queue_memory;
  Duration rnr_timer{};
  bool workers = false;
  bool thread_per_pair = false;
  bool thread_per_direction = false;
  bool cold_buffers = false;
  Count max_batch = 0;
  Count reap_batch = 0;
  Duration idle_sleep{};
  Duration worker_cost{};
  Duration doorbell_cost{};
  Duration post_cost{};
  Duration reap_cost{};
  double shared_lines = 0;
  Bytes inline_size;
  bool inlines_streams = false;
  Count signal_every = 0;
  Bytes signal_size;
};

struct SocketProfile {
  Bytes buffer;
  Count max_batch = 0;
  bool reader = false;
  Duration send_call_cost{};
  Duration send_segment_cost{};
  Rate send_copy;
  Duration softirq_packet_cost{};
  Duration softirq_segment_cost{};
  Duration read_call_cost{};
  Rate read_copy;
  Duration worker_cost{};
  double shared_lines = 0;
};

struct TcpProfile : SocketProfile {
  Bytes read_size;
};

struct UdpProfile : SocketProfile {
  Count rx_depth = 0;
  Bytes send_buffer;
  Bytes batch_size;
  bool offload = false;
  Count read_datagrams = 0;
  Duration read_datagram_cost{};
  Bytes buffer_overhead;
};

struct WorkloadProfile {
  Bytes buffer_size;
  Count dpdk_batch = 0;
  Count roce_batch = 0;
  Count buffers = 0;
  Count roce_buffers = 0;
  bool drains = false;
  Duration stage_cost{};
  Rate stage_copy;
  double cpu_gemm_gflops = 0;
  double cpu_fft_gflops = 0;
  Rate cpu_reorder;
};

struct CollectiveProfile {
  bool on_gpu = false;
  bool prefers_all_pairs = false;
  Count channels = 0;
  Bytes channel_size;
  Bytes slice;
  Count window = 0;
  Bytes low_latency_limit;
  Bytes low_latency_slice;
  Duration launch_cost{};
  Duration step_cost{};
  Duration fence_cost{};
  Rate copy_rate;
  Rate reduce_rate;
  Rate low_latency_rate;
  Duration proxy_cost{};
  Duration proxy_latency{};
  bool nccl_tuner = false;
  Bytes exchange_slice;
  Count timed_calls = 0;
  Count multiprocessors = 0;
  double low_latency_slowdown = 0;
  double ll128_slowdown = 0;
  Duration barrier_cost{};
  Duration ll128_cost{};
  Duration nvls_cost{};
  Duration exchange_cost{};
  Duration flag_cost{};
  Duration enqueue_cost{};
  Duration enqueue_channel_cost{};
  Duration enqueue_peer_cost{};
};

struct LlmProfile {
  Count vocabulary = 0;
  bool tied_embeddings = false;
  double arithmetic_share = 0;
  double tiled_share = 0;
  Duration block_cost{};
};

struct Software {
  /// Only these transports' profiles hold values.
  std::vector<Transport> transports;
  SoftwareDefaults defaults;
  DpdkProfile dpdk;
  RoceProfile roce;
  TcpProfile tcp;
  UdpProfile udp;
  WorkloadProfile workload;
  CollectiveProfile collective;
  Provenances provenance;
  LlmProfile llm;
};

void visit_values(Software& software, ValueVisitor& visitor);

/// Throws InputError.
Software bind_software(const StatedValues& values, const std::string& file);

}  // namespace wiretwin
