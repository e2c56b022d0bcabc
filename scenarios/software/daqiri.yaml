version: 1
description: >
  The benchmarks of NVIDIA DAQIRI (github.com/NVIDIA/daqiri at 1134167), which is the source of
  every `spec` value that names no other. Platforms carry the costs that were fitted on them.

defaults:
  transport: {value: dpdk, origin: spec}
  payload: {value: 8000 B, origin: spec}

dpdk:
  batch: {value: 10240, origin: spec}
  tx_depth: {value: 8192, origin: spec}
  rx_depth: {value: 8192, origin: spec}
  pollers: {value: true, origin: spec}
  pool_buffers: {value: 51200, origin: spec}
  ring_bursts: {value: 2048, origin: spec}
  free_batches: {value: 2, origin: spec}
  starved_sleep: {value: 100 us, origin: spec}
  send_burst: {value: 256, origin: spec}
  burst_cost: {value: 100 ns, origin: estimated, source: none}
  build_cost: {value: 15 ns, origin: tuned, source: one send queue fills a 100 Gb/s wire at 256 B}
  send_cost: {value: 15 ns, origin: tuned, source: one send queue fills a 100 Gb/s wire at 256 B}
  fetch_cost: {value: 20 ns, origin: estimated, source: none}
  consume_cost: {value: 50 ns, origin: tuned, source: suits its cells on a Spark}
  shared_lines: {value: 1, origin: estimated, source: the buffer's header}
  pause_frames: {value: false, origin: estimated, source: its senders fill the wire while its receivers discard}

roce:
  tx_depth: {value: 128, origin: spec}
  rx_depth: {value: 512, origin: spec}
  queue_memory: {value: 1 GiB, origin: spec}
  rnr_timer: {value: 0.64 ms, origin: spec}
  workers: {value: true, origin: spec}
  thread_per_pair: {value: true, origin: spec}
  thread_per_direction: {value: false, origin: spec}
  cold_buffers: {value: true, origin: spec}
  max_batch: {value: 1, origin: spec}
  reap_batch: {value: 1, origin: spec}
  idle_sleep: {value: 100 us, origin: spec}
  worker_cost: {value: 320 ns, origin: tuned, source: suits its cells on a Spark; those with too few receives need 300 or more}
  doorbell_cost: {value: 350 ns, origin: tuned, source: suits its cells on a Spark}
  post_cost: {value: 100 ns, origin: tuned, source: suits its cells on a Spark}
  reap_cost: {value: 100 ns, origin: tuned, source: suits its cells on a Spark}
  shared_lines: {value: 4, origin: estimated, source: a ring slot and a request each way}
  inline_size: {value: 0 B, origin: spec}
  inlines_streams: {value: false, origin: spec}
  signal_every: {value: 1, origin: spec}
  signal_size: {value: 1 GiB, origin: spec}

tcp:
  buffer: {value: 6 MiB, origin: spec, source: where Linux's automatic tuning stops}
  max_batch: {value: 1, origin: spec}
  reader: {value: true, origin: spec}
  read_size: {value: 1 MiB, origin: spec}
  send_call_cost: {value: 440 ns, origin: tuned, source: suits its cells on a Spark}
  send_segment_cost: {value: 450 ns, origin: tuned, source: suits its cells on a Spark}
  send_copy: {value: 100 Gb/s, origin: tuned, source: suits its cells on a Spark}
  softirq_packet_cost: {value: 100 ns, origin: estimated, source: none}
  softirq_segment_cost: {value: 400 ns, origin: estimated, source: none}
  read_call_cost: {value: 500 ns, origin: estimated, source: none}
  read_copy: {value: 50 Gb/s, origin: tuned, source: suits its cells on a Spark}
  worker_cost: {value: 750 ns, origin: tuned, source: suits its cells on a Spark}
  shared_lines: {value: 9, origin: tuned, source: suits its cells on a Spark}

udp:
  buffer: {value: 208 KiB, origin: spec, source: Linux's default}
  rx_depth: {value: 1024, origin: spec, source: the mlx5 driver's default}
  max_batch: {value: 1, origin: spec}
  reader: {value: true, origin: spec}
  send_buffer: {value: 208 KiB, origin: spec, source: Linux's default}
  batch_size: {value: 1 B, origin: spec}
  offload: {value: false, origin: spec}
  read_datagrams: {value: 32, origin: spec}
  buffer_overhead: {value: 768 B, origin: estimated, source: a socket buffer's two headers}
  send_call_cost: {value: 400 ns, origin: tuned, source: suits its cells on a Spark}
  send_segment_cost: {value: 450 ns, origin: tuned, source: suits its cells on a Spark}
  send_copy: {value: 50 Gb/s, origin: tuned, source: suits its cells on a Spark}
  softirq_packet_cost: {value: 100 ns, origin: estimated, source: none}
  softirq_segment_cost: {value: 400 ns, origin: estimated, source: none}
  read_call_cost: {value: 500 ns, origin: estimated, source: none}
  read_datagram_cost: {value: 1100 ns, origin: tuned, source: suits its cells on a Spark}
  read_copy: {value: 20 Gb/s, origin: tuned, source: suits its cells on a Spark}
  worker_cost: {value: 750 ns, origin: tuned, source: suits its cells on a Spark}
  shared_lines: {value: 9, origin: tuned, source: suits its cells on a Spark}

workload:
  buffer_size: {value: 8 MB, origin: estimated, source: for sockets; as large as the other transports'}
  dpdk_batch: {value: 1024, origin: spec}
  roce_batch: {value: 1, origin: spec}
  buffers: {value: 2, origin: spec}
  roce_buffers: {value: 32, origin: spec}
  drains: {value: true, origin: spec}
  stage_cost: {value: 5 us, origin: estimated, source: a copy to the device for each message}
  stage_copy: {value: 59 GB/s, origin: estimated, source: a copy to the device for each message}
