version: 1
description: Every value that a profile of version 1 has, and no base.
base: none
defaults:
  transport: dpdk
  payload: 1024 B
dpdk:
  batch: 64
  tx_depth: 4096
  rx_depth: 4096
  pollers: false
  pool_buffers: 8192
  ring_bursts: 1
  free_batches: 1
  starved_sleep: 0 us
  send_burst: 256
  burst_cost: 100 ns
  build_cost: 12 ns
  send_cost: 15 ns
  fetch_cost: 20 ns
  consume_cost: 12 ns
  shared_lines: 0
roce:
  tx_depth: 128
  rx_depth: 512
  queue_memory: 1 GiB
  rnr_timer: 0.64 ms
  workers: false
  thread_per_pair: true
  thread_per_direction: true
  cold_buffers: true
  max_batch: 32768
  reap_batch: 16
  idle_sleep: 0 us
  worker_cost: 0 ns
  doorbell_cost: 100 ns
  post_cost: 30 ns
  reap_cost: 30 ns
  shared_lines: 0
tcp:
  buffer: 6 MiB
  max_batch: 64
  reader: false
  read_size: 256 KiB
  send_call_cost: 350 ns
  send_segment_cost: 460 ns
  send_copy: 100 Gb/s
  softirq_packet_cost: 100 ns
  softirq_segment_cost: 400 ns
  read_call_cost: 400 ns
  read_copy: 52 Gb/s
  worker_cost: 0 ns
  shared_lines: 9
udp:
  buffer: 4 MiB
  rx_depth: 1024
  max_batch: 1024
  reader: false
  send_buffer: 208 KiB
  batch_size: 65507 B
  offload: true
  read_datagrams: 16
  buffer_overhead: 768 B
  send_call_cost: 350 ns
  send_segment_cost: 460 ns
  send_copy: 60 Gb/s
  softirq_packet_cost: 100 ns
  softirq_segment_cost: 400 ns
  read_call_cost: 400 ns
  read_datagram_cost: 500 ns
  read_copy: 52 Gb/s
  worker_cost: 0 ns
  shared_lines: 9
workload:
  buffer_size: 4 MiB
  dpdk_batch: 0
  roce_batch: 0
  buffers: 4
  roce_buffers: 4
  drains: false
  stage_cost: 10 ns
  stage_copy: 120 Gb/s
  cpu_gemm_gflops: 60
  cpu_fft_gflops: 4
  cpu_reorder: 100 Gb/s
collective:
  on_gpu: false
  prefers_all_pairs: false
  channels: 2
  channel_size: 256 KiB
  slice: 256 KiB
  window: 2
  low_latency_limit: 0 B
  low_latency_slice: 32 KiB
  launch_cost: 1 us
  step_cost: 0.2 us
  fence_cost: 0 us
  copy_rate: 120 Gb/s
  reduce_rate: 80 Gb/s
  low_latency_rate: 40 Gb/s
  proxy_cost: 300 ns
  proxy_latency: 0 us
