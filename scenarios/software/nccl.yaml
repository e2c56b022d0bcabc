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
  channels: {value: 8, origin: tuned, source: suits an all-reduce on two Sparks}
  channel_size: {value: 64 KiB, origin: estimated, source: a low-latency slice for each of two ranks}
  slice: {value: 1 MiB, origin: spec, source: a quarter of its 4 MiB buffer}
  window: {value: 4, origin: spec, source: that buffer}
  low_latency_limit: {value: 1 MiB, origin: tuned, source: two Sparks change protocol between 2 and 4 MiB}
  low_latency_slice: {value: 32 KiB, origin: spec, source: the data in an eighth of its 512 KiB buffer}
  launch_cost: {value: 6 us, origin: tuned, source: suits an all-reduce on two Sparks}
  step_cost: {value: 1 us, origin: tuned, source: suits an all-reduce on two Sparks}
  fence_cost: {value: 3 us, origin: tuned, source: suits an all-reduce on two Sparks}
  copy_rate: {value: 25 GB/s, origin: tuned, source: suits an all-reduce on two Sparks}
  reduce_rate: {value: 20 GB/s, origin: tuned, source: suits an all-reduce on two Sparks}
  low_latency_rate: {value: 3 GB/s, origin: tuned, source: suits an all-reduce on two Sparks}
  proxy_cost: {value: 500 ns, origin: tuned, source: suits an all-reduce on two Sparks}
  proxy_latency: {value: 6 us, origin: tuned, source: suits an all-reduce on two Sparks}
