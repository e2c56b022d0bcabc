version: 1
description: >
  ESnet's iperf3, 3.16 and later: a thread for each stream at each end, one blocking call for each
  block or datagram, and no copies beyond the kernel's. None of its costs has been fitted.

defaults:
  transport: {value: tcp, origin: spec}
  payload: {value: 128 KiB, origin: spec, source: its block for TCP}

tcp:
  buffer: {value: 6 MiB, origin: spec, source: where Linux's automatic tuning stops}
  max_batch: {value: 1, origin: spec}
  reader: {value: false, origin: spec}
  read_size: {value: 128 KiB, origin: spec, source: it reads a block at a time}
  send_call_cost: {value: 426 ns, origin: estimated, source: the same system call as in the daqiri profile}
  send_segment_cost: {value: 460 ns, origin: estimated, source: the same kernel path as in the daqiri profile}
  send_copy: {value: 100 Gb/s, origin: estimated, source: the same copy as in the daqiri profile}
  softirq_packet_cost: {value: 100 ns, origin: estimated, source: none}
  softirq_segment_cost: {value: 400 ns, origin: estimated, source: none}
  read_call_cost: {value: 400 ns, origin: estimated, source: none}
  read_copy: {value: 52 Gb/s, origin: tuned, source: Spark owners report 34 to 43 Gb/s for one stream}
  worker_cost: {value: 0 ns, origin: spec, source: the reader is the worker}
  shared_lines: {value: 9, origin: estimated, source: as in the daqiri profile}

udp:
  buffer: {value: 208 KiB, origin: spec, source: Linux's default}
  rx_depth: {value: 1024, origin: spec, source: the mlx5 driver's default}
  max_batch: {value: 1, origin: spec}
  reader: {value: false, origin: spec}
  send_buffer: {value: 208 KiB, origin: spec, source: Linux's default}
  batch_size: {value: 1 B, origin: spec, source: a call for each datagram}
  offload: {value: false, origin: spec}
  read_datagrams: {value: 1, origin: spec}
  buffer_overhead: {value: 768 B, origin: estimated, source: a socket buffer's two headers}
  send_call_cost: {value: 426 ns, origin: estimated, source: as for TCP}
  send_segment_cost: {value: 460 ns, origin: estimated, source: as for TCP}
  send_copy: {value: 48.5 Gb/s, origin: estimated, source: the same copy as in the daqiri profile}
  softirq_packet_cost: {value: 100 ns, origin: estimated, source: none}
  softirq_segment_cost: {value: 400 ns, origin: estimated, source: none}
  read_call_cost: {value: 400 ns, origin: estimated, source: none}
  read_datagram_cost: {value: 500 ns, origin: estimated, source: none}
  read_copy: {value: 52 Gb/s, origin: estimated, source: as for TCP}
  worker_cost: {value: 0 ns, origin: spec, source: the reader is the worker}
  shared_lines: {value: 9, origin: estimated, source: as for TCP}
