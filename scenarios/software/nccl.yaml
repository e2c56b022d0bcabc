version: 1
description: >
  NVIDIA NCCL, as nccl-tests drives it: a kernel for each channel, and a proxy thread for the NIC. Its
  stream values are a plain RoCE or TCP program's.

defaults:
  transport: {value: roce, origin: estimated, source: none}
  payload: {value: 32 MiB, origin: spec, source: the default size of nccl-tests}

roce:
  tx_depth: {value: 128, origin: estimated, source: none}
  rx_depth: {value: 512, origin: estimated, source: none}
  queue_memory: {value: 65536 GiB, origin: estimated, source: none}
  rnr_timer: {value: 0.64 ms, origin: estimated, source: none}
  workers: {value: false, origin: estimated, source: none}
  thread_per_pair: {value: false, origin: estimated, source: none}
  thread_per_direction: {value: false, origin: estimated, source: none}
  cold_buffers: {value: false, origin: estimated, source: none}
  max_batch: {value: 32768, origin: estimated, source: none}
  reap_batch: {value: 16, origin: estimated, source: none}
  idle_sleep: {value: 0 us, origin: estimated, source: none}
  worker_cost: {value: 0 ns, origin: estimated, source: none}
  doorbell_cost: {value: 100 ns, origin: estimated, source: none}
  post_cost: {value: 25 ns, origin: estimated, source: none}
  reap_cost: {value: 15 ns, origin: estimated, source: none}
  shared_lines: {value: 0, origin: estimated, source: none}
  inline_size: {value: 0 B, origin: estimated, source: none}
  inlines_streams: {value: false, origin: estimated, source: none}
  signal_every: {value: 1, origin: estimated, source: none}
  signal_size: {value: 1 GiB, origin: estimated, source: none}

tcp:
  buffer: {value: 6 MiB, origin: estimated, source: none}
  max_batch: {value: 1, origin: estimated, source: none}
  reader: {value: false, origin: estimated, source: none}
  read_size: {value: 128 KiB, origin: estimated, source: none}
  send_call_cost: {value: 426 ns, origin: estimated, source: none}
  send_segment_cost: {value: 460 ns, origin: estimated, source: none}
  send_copy: {value: 100 Gb/s, origin: tuned, source: Spark owners report about 3 GB/s over sockets}
  softirq_packet_cost: {value: 100 ns, origin: estimated, source: none}
  softirq_segment_cost: {value: 400 ns, origin: estimated, source: none}
  read_call_cost: {value: 400 ns, origin: estimated, source: none}
  read_copy: {value: 45 Gb/s, origin: tuned, source: Spark owners report about 3 GB/s over sockets}
  worker_cost: {value: 0 ns, origin: estimated, source: none}
  shared_lines: {value: 9, origin: estimated, source: none}

collective:
  on_gpu: {value: true, origin: spec}
  prefers_all_pairs: {value: false, origin: spec}
  nccl_tuner: {value: true, origin: spec}
  timed_calls: {value: 20, origin: spec, source: the default of nccl-tests}
  channels: {value: 64, origin: spec}
  channel_size: {value: 32 KiB, origin: spec, source: since 2.29}
  slice: {value: 1 MiB, origin: spec, source: a quarter of its 4 MiB buffer}
  window: {value: 4, origin: spec, source: that buffer}
  exchange_slice: {value: 128 KiB, origin: spec, source: twice that between Sparks since 2.29}
  low_latency_limit: {value: 64 GiB, origin: spec, source: only its tuner decides}
  low_latency_slice: {value: 32 KiB, origin: spec, source: the data in an eighth of its 512 KiB buffer}
  multiprocessors: {value: 1, origin: spec}
  copy_rate: {value: 100000 Gb/s, origin: spec, source: &gpu the GPU decides}
  reduce_rate: {value: 100000 Gb/s, origin: spec, source: *gpu}
  low_latency_rate: {value: 100000 Gb/s, origin: spec, source: *gpu}
  low_latency_slowdown: {value: 2.6, origin: tuned, source: &hgx suits eight A100s and eight H100s}
  ll128_slowdown: {value: 1.4, origin: tuned, source: *hgx}
  launch_cost: {value: 4.7 us, origin: tuned, source: *hgx}
  step_cost: {value: 0.3 us, origin: tuned, source: *hgx}
  barrier_cost: {value: 1.2 us, origin: tuned, source: *hgx}
  ll128_cost: {value: 1.7 us, origin: tuned, source: *hgx}
  fence_cost: {value: 2 us, origin: tuned, source: *hgx}
  nvls_cost: {value: 5 us, origin: tuned, source: suits an all-reduce on eight H100s}
  exchange_cost: {value: 1.7 us, origin: tuned, source: suits an all-to-all on eight H100s}
  enqueue_cost: {value: 4.3 us, origin: tuned, source: &thread suits one thread that launches for eight A100s}
  enqueue_channel_cost: {value: 0.2 us, origin: tuned, source: *thread}
  enqueue_peer_cost: {value: 0.8 us, origin: tuned, source: *thread}
  proxy_cost: {value: 200 ns, origin: estimated, source: a post and a completion}
  flag_cost: {value: 16 ns, origin: tuned, source: suits an all-reduce on two Sparks}
  proxy_latency: {value: 4 us, origin: estimated, source: none}
