version: 1
base: nccl
description: >
  Microsoft's MSCCL++, with the best kernel for each size. All multiprocessors store straight into
  their peers' memory, and ask a proxy thread to reach other hosts.

collective:
  prefers_all_pairs: {value: true, origin: spec}
  nccl_tuner: {value: false, origin: spec}
  timed_calls: {value: 0, origin: spec}
  multiprocessors: {value: 4096, origin: spec, source: all that the GPU has}
  channels: {value: 4, origin: estimated, source: stages that overlap NVLink with the network}
  channel_size: {value: 2 MiB, origin: tuned, source: suits its all-reduce on an NDv4}
  slice: {value: 1 GiB, origin: spec, source: it needs no staging buffer}
  window: {value: 1, origin: spec}
  low_latency_limit: {value: 256 KiB, origin: tuned, source: suits its all-reduce on an NDv4}
  low_latency_slice: {value: 1 MiB, origin: tuned, source: suits its all-reduce on an NDv4}
  launch_cost: {value: 3 us, origin: estimated, source: a kernel in a CUDA graph}
  step_cost: {value: 0.5 us, origin: tuned, source: suits its all-reduce on an NDv4}
  fence_cost: {value: 15 us, origin: estimated, source: barriers over the whole GPU and with every peer}
  barrier_cost: {value: 0 us, origin: spec, source: &none counted with its fence or its launch}
  exchange_cost: {value: 0 us, origin: spec, source: *none}
  enqueue_cost: {value: 0 us, origin: spec, source: &graph a CUDA graph launches it}
  enqueue_channel_cost: {value: 0 us, origin: spec, source: *graph}
  enqueue_peer_cost: {value: 0 us, origin: spec, source: *graph}
  flag_cost: {value: 0 ns, origin: spec, source: only the receiver reads the flags}
  low_latency_rate: {value: 100 GB/s, origin: tuned, source: suits its all-reduce on an NDv4}
  proxy_cost: {value: 300 ns, origin: estimated, source: none}
  proxy_latency: {value: 2 us, origin: estimated, source: none}
