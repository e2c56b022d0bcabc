version: 1
description: >
  What `wiretwin measure` runs: one thread at each end of a queue or connection, batched calls, and
  no copies beyond the kernel's. None of its costs has been measured on a Spark.

defaults:
  transport: {value: dpdk, origin: spec}
  payload: {value: 1024 B, origin: spec}

dpdk:
  batch: {value: 64, origin: spec}
  tx_depth: {value: 4096, origin: spec}
  rx_depth: {value: 4096, origin: spec}
  pollers: {value: false, origin: spec}
  pool_buffers: {value: 8192, origin: spec}
  ring_bursts: {value: 1, origin: spec, source: the batch in hand}
  free_batches: {value: 1, origin: spec}
  starved_sleep: {value: 0 us, origin: spec}
  send_burst: {value: 256, origin: spec}
  burst_cost: {value: 100 ns, origin: estimated, source: none}
  build_cost: {value: 12 ns, origin: estimated, source: none}
  send_cost: {value: 15 ns, origin: estimated, source: none}
  fetch_cost: {value: 20 ns, origin: estimated, source: none}
  consume_cost: {value: 12 ns, origin: estimated, source: none}
  shared_lines: {value: 0, origin: spec, source: it has no pollers}
  pause_frames: {value: true, origin: spec, source: it leaves the port as it is}

roce:
  tx_depth: {value: 128, origin: spec}
  rx_depth: {value: 512, origin: spec}
  queue_memory: {value: 1 GiB, origin: spec}
  rnr_timer: {value: 0.64 ms, origin: spec}
  workers: {value: false, origin: spec}
  thread_per_pair: {value: true, origin: spec}
  thread_per_direction: {value: true, origin: spec}
  cold_buffers: {value: true, origin: spec}
  max_batch: {value: 32768, origin: spec}
  reap_batch: {value: 16, origin: spec}
  idle_sleep: {value: 0 us, origin: spec}
  worker_cost: {value: 0 ns, origin: spec, source: it has no worker}
  doorbell_cost: {value: 100 ns, origin: estimated, source: none}
  post_cost: {value: 30 ns, origin: estimated, source: none}
  reap_cost: {value: 30 ns, origin: estimated, source: none}
  shared_lines: {value: 0, origin: spec, source: it has no worker}
  inline_size: {value: 220 B, origin: spec}
  inlines_streams: {value: true, origin: spec}
  signal_every: {value: 1, origin: estimated, source: it signals less often but leaves three quarters of the queue free}
  signal_size: {value: 1 GiB, origin: spec}

tcp:
  buffer: {value: 6 MiB, origin: spec, source: where Linux's automatic tuning stops}
  max_batch: {value: 64, origin: spec, source: Asio's limit on a gathered write}
  reader: {value: false, origin: spec}
  read_size: {value: 256 KiB, origin: spec}
  send_call_cost: {value: 350 ns, origin: estimated, source: none}
  send_segment_cost: {value: 460 ns, origin: estimated, source: none}
  send_copy: {value: 100 Gb/s, origin: estimated, source: none}
  softirq_packet_cost: {value: 100 ns, origin: estimated, source: none}
  softirq_segment_cost: {value: 400 ns, origin: estimated, source: none}
  read_call_cost: {value: 400 ns, origin: estimated, source: none}
  read_copy: {value: 52 Gb/s, origin: tuned, source: one iperf3 stream reaches 34 to 43 Gb/s on a Spark}
  worker_cost: {value: 0 ns, origin: spec, source: the reader is the worker}
  shared_lines: {value: 9, origin: estimated, source: none}

udp:
  buffer: {value: 4 MiB, origin: spec, source: asked for; the kernel may grant less}
  rx_depth: {value: 1024, origin: spec, source: the mlx5 driver's default}
  max_batch: {value: 1024, origin: spec, source: Linux's limit on sendmmsg}
  reader: {value: false, origin: spec}
  send_buffer: {value: 208 KiB, origin: spec, source: Linux's default}
  batch_size: {value: 65507 B, origin: spec}
  offload: {value: true, origin: spec}
  read_datagrams: {value: 16, origin: spec}
  buffer_overhead: {value: 768 B, origin: estimated, source: a socket buffer's two headers}
  send_call_cost: {value: 350 ns, origin: estimated, source: none}
  send_segment_cost: {value: 460 ns, origin: estimated, source: none}
  send_copy: {value: 60 Gb/s, origin: estimated, source: none}
  softirq_packet_cost: {value: 100 ns, origin: estimated, source: none}
  softirq_segment_cost: {value: 400 ns, origin: estimated, source: none}
  read_call_cost: {value: 400 ns, origin: estimated, source: none}
  read_datagram_cost: {value: 500 ns, origin: estimated, source: none}
  read_copy: {value: 52 Gb/s, origin: estimated, source: as for TCP}
  worker_cost: {value: 0 ns, origin: spec, source: the reader is the worker}
  shared_lines: {value: 9, origin: estimated, source: none}

workload:
  buffer_size: {value: 4 MiB, origin: spec}
  dpdk_batch: {value: 0, origin: spec}
  roce_batch: {value: 0, origin: spec}
  buffers: {value: 4, origin: spec}
  roce_buffers: {value: 4, origin: spec}
  drains: {value: false, origin: spec}
  stage_cost: {value: 10 ns, origin: estimated, source: none}
  stage_copy: {value: 120 Gb/s, origin: estimated, source: none}
  cpu_gemm_gflops: {value: 60, origin: estimated, source: none}
  cpu_fft_gflops: {value: 4, origin: estimated, source: none}
  cpu_reorder: {value: 100 Gb/s, origin: estimated, source: none}

collective:
  on_gpu: {value: false, origin: spec}
  prefers_all_pairs: {value: false, origin: spec}
  channels: {value: 2, origin: spec}
  channel_size: {value: 256 KiB, origin: spec}
  slice: {value: 256 KiB, origin: spec}
  window: {value: 2, origin: spec}
  low_latency_limit: {value: 0 B, origin: spec, source: it has only the bulk protocol}
  low_latency_slice: {value: 32 KiB, origin: estimated, source: none}
  launch_cost: {value: 1 us, origin: estimated, source: none}
  step_cost: {value: 0.2 us, origin: estimated, source: none}
  fence_cost: {value: 0 us, origin: spec, source: the thread that writes the data also posts it}
  copy_rate: {value: 120 Gb/s, origin: estimated, source: none}
  reduce_rate: {value: 80 Gb/s, origin: estimated, source: none}
  low_latency_rate: {value: 40 Gb/s, origin: estimated, source: none}
  proxy_cost: {value: 300 ns, origin: estimated, source: none}
  proxy_latency: {value: 0 us, origin: spec, source: it has no proxy}
  nccl_tuner: {value: false, origin: spec}
  exchange_slice: {value: 128 KiB, origin: spec, source: &nccl only NCCL has it}
  timed_calls: {value: 0, origin: spec}
  multiprocessors: {value: 0, origin: spec}
  low_latency_slowdown: {value: 1, origin: spec, source: *nccl}
  ll128_slowdown: {value: 1, origin: spec, source: *nccl}
  barrier_cost: {value: 0 us, origin: spec, source: *nccl}
  ll128_cost: {value: 0 us, origin: spec, source: *nccl}
  nvls_cost: {value: 0 us, origin: spec, source: *nccl}
  exchange_cost: {value: 0 us, origin: spec, source: *nccl}
  flag_cost: {value: 0 ns, origin: spec, source: *nccl}
  enqueue_cost: {value: 0 us, origin: spec, source: *nccl}
  enqueue_channel_cost: {value: 0 us, origin: spec, source: *nccl}
  enqueue_peer_cost: {value: 0 us, origin: spec, source: *nccl}

llm:
  vocabulary: {value: 128256, origin: estimated, source: that of Llama 3}
  tied_embeddings: {value: false, origin: estimated, source: as in most large models}
  arithmetic_share: {value: 0.85, origin: estimated, source: none}
  tiled_share: {value: 0.9, origin: estimated, source: none}
  block_cost: {value: 24 us, origin: estimated, source: a dozen kernels of 2 us}
