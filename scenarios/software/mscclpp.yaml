version: 1
base: nccl
description: >
  Microsoft's MSCCL++, with the best kernel for each size. All multiprocessors store straight into
  their peers' memory, and ask a proxy thread to reach other hosts.

collective:
  prefers_all_pairs: {value: true, origin: spec}
  channels: {value: 4, origin: estimated, source: stages that overlap NVLink with the network}
  channel_size: {value: 2 MiB, origin: tuned, source: suits its all-reduce on an NDv4}
  slice: {value: 1 GiB, origin: spec, source: it needs no staging buffer}
  window: {value: 1, origin: spec}
  low_latency_limit: {value: 256 KiB, origin: tuned, source: suits its all-reduce on an NDv4}
  low_latency_slice: {value: 1 MiB, origin: tuned, source: suits its all-reduce on an NDv4}
  launch_cost: {value: 3 us, origin: estimated, source: a kernel in a CUDA graph}
  step_cost: {value: 0.5 us, origin: tuned, source: suits its all-reduce on an NDv4}
  fence_cost: {value: 15 us, origin: estimated, source: barriers over the whole GPU and with every peer}
  copy_rate: {value: 700 GB/s, origin: estimated, source: half of an A100's memory bandwidth}
  reduce_rate: {value: 700 GB/s, origin: estimated, source: half of an A100's memory bandwidth}
  low_latency_rate: {value: 100 GB/s, origin: tuned, source: suits its all-reduce on an NDv4}
  proxy_cost: {value: 300 ns, origin: estimated, source: none}
  proxy_latency: {value: 2 us, origin: estimated, source: none}
