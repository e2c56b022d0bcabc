version: 1
description: >
  NVIDIA NCCL, as nccl-tests drives it: a kernel for each channel, and a proxy thread for the NIC. Its
  stream values are a plain RoCE or TCP program's.

defaults:
  transport: {value: roce, origin: estimated}
  payload: {value: 32 MiB, origin: spec, source: the default size of nccl-tests}

roce:
  tx_depth: {value: 128, origin: estimated}
  rx_depth: {value: 512, origin: estimated}
  queue_memory: {value: 65536 GiB, origin: estimated}
  rnr_timer: {value: 0.64 ms, origin: estimated}
  workers: {value: false, origin: estimated}
  thread_per_pair: {value: false, origin: estimated}
  thread_per_direction: {value: false, origin: estimated}
  cold_buffers: {value: false, origin: estimated}
  max_batch: {value: 32768, origin: estimated}
  reap_batch: {value: 16, origin: estimated}
  idle_sleep: {value: 0 us, origin: estimated}
  worker_cost: {value: 0 ns, origin: estimated}
  doorbell_cost: {value: 100 ns, origin: estimated}
  post_cost: {value: 25 ns, origin: estimated}
  reap_cost: {value: 15 ns, origin: estimated}
  shared_lines: {value: 0, origin: estimated}

tcp:
  buffer: {value: 6 MiB, origin: estimated}
  max_batch: {value: 1, origin: estimated}
  reader: {value: false, origin: estimated}
  read_size: {value: 128 KiB, origin: estimated}
  send_call_cost: {value: 426 ns, origin: estimated}
  send_segment_cost: {value: 460 ns, origin: estimated}
  send_copy: {value: 100 Gb/s, origin: estimated, source: Spark owners report about 3 GB/s over sockets}
  softirq_packet_cost: {value: 100 ns, origin: estimated}
  softirq_segment_cost: {value: 400 ns, origin: estimated}
  read_call_cost: {value: 400 ns, origin: estimated}
  read_copy: {value: 45 Gb/s, origin: estimated, source: the same}
  worker_cost: {value: 0 ns, origin: estimated}
  shared_lines: {value: 9, origin: estimated}

collective:
  on_gpu: {value: true, origin: spec}
  prefers_all_pairs: {value: false, origin: spec}
  channels: {value: 8, origin: estimated}
  channel_size: {value: 64 KiB, origin: estimated, source: a low-latency slice for each of two ranks}
  slice: {value: 1 MiB, origin: spec, source: a quarter of its 4 MiB buffer}
  window: {value: 4, origin: spec, source: that buffer}
  low_latency_limit: {value: 1 MiB, origin: estimated, source: two Sparks change protocol between 2 and 4 MiB}
  low_latency_slice: {value: 32 KiB, origin: spec, source: the data in an eighth of its 512 KiB buffer}
  launch_cost: {value: 6 us, origin: estimated}
  step_cost: {value: 1 us, origin: estimated}
  fence_cost: {value: 3 us, origin: estimated}
  copy_rate: {value: 25 GB/s, origin: estimated}
  reduce_rate: {value: 20 GB/s, origin: estimated}
  low_latency_rate: {value: 3 GB/s, origin: estimated}
  proxy_cost: {value: 500 ns, origin: estimated}
  proxy_latency: {value: 6 us, origin: estimated}
