version: 1
description: >
  NVIDIA NCCL, as nccl-tests drives it. It names the rows imported from those logs. The simulator has
  no collectives, so no verdict rests on these values, which are a plain RoCE or TCP program's.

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
  send_copy: {value: 100 Gb/s, origin: estimated}
  softirq_packet_cost: {value: 100 ns, origin: estimated}
  softirq_segment_cost: {value: 400 ns, origin: estimated}
  read_call_cost: {value: 400 ns, origin: estimated}
  read_copy: {value: 52 Gb/s, origin: estimated}
  worker_cost: {value: 0 ns, origin: estimated}
  shared_lines: {value: 9, origin: estimated}
