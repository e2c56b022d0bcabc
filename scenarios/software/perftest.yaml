version: 1
description: >
  The bandwidth and latency tests of linux-rdma/perftest: one spinning thread at each end of a
  rail, which uses one buffer over and over.

defaults:
  transport: {value: roce, origin: spec}
  payload: {value: 64 KiB, origin: spec}

roce:
  tx_depth: {value: 128, origin: spec}
  rx_depth: {value: 512, origin: spec}
  queue_memory: {value: 65536 GiB, origin: spec, source: its depths never shrink}
  rnr_timer: {value: 0.64 ms, origin: spec}
  workers: {value: false, origin: spec}
  thread_per_pair: {value: false, origin: spec}
  thread_per_direction: {value: false, origin: spec}
  cold_buffers: {value: false, origin: spec}
  max_batch: {value: 32768, origin: spec, source: --post_list}
  reap_batch: {value: 16, origin: estimated, source: none}
  idle_sleep: {value: 0 us, origin: spec}
  worker_cost: {value: 0 ns, origin: spec, source: it has no worker}
  doorbell_cost: {value: 100 ns, origin: estimated, source: none}
  post_cost: {value: 25 ns, origin: estimated, source: none}
  reap_cost: {value: 15 ns, origin: estimated, source: none}
  shared_lines: {value: 0, origin: spec, source: it has no worker}
  inline_size: {value: 236 B, origin: spec, source: its latency tests on a ConnectX; a write of over 220 B misses BlueFlame and so gains nothing}
  inlines_streams: {value: false, origin: spec}
  signal_every: {value: 100, origin: spec, source: --cq-mod}
  signal_size: {value: 8 KiB, origin: spec}
