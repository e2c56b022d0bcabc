version: 1
description: What ConnectX-5, 6 and 7 share

nic:
  layer: {value: ethernet, origin: spec}
  latency: {value: 700 ns, origin: estimated, source: about half of a small RDMA write's latency}
  buffer: {value: 512 KiB, origin: estimated, source: none}
  burst_packets: {value: 64, origin: estimated, source: none}
  waiting_packets: {value: 8192, origin: tuned, source: an IGX Thor takes paced batches of 10240 small packets without loss}
  turn_time: {value: 14 us, origin: tuned, source: one queue pair carries 2% less than several on a Spark and on an EPYC}
  blueflame: {value: 256 B, origin: estimated, source: perftest's inline sizes of 220 and 236 B fill just that}
  completion_time: {value: 90 ns, origin: tuned, source: the step in a Spark's send latency above 32 B}
  outstanding_reads: {value: 16, origin: spec, source: max_qp_rd_atom}
  pause_frames: {value: true, origin: estimated, source: the mlx5 driver's default}
  ack_timeout: {value: 67109 us, origin: estimated, source: the timeout of 14 that perftest asks for}
  first_timeout: {value: 4194 us, origin: tuned, source: a ConnectX-6 Dx after Yu et al. at SIGCOMM 2023; not checked against the paper}
  slow_restart: {value: true, origin: estimated, source: on by default in a ConnectX}

dcqcn:
  gain: {value: 0.00390625, origin: estimated, source: Zhu et al. at SIGCOMM 2015}
  notify_interval: {value: 50 us, origin: estimated, source: Zhu et al.}
  alpha_timer: {value: 55 us, origin: estimated, source: Zhu et al.}
  increase_timer: {value: 55 us, origin: estimated, source: Zhu et al.}
  increase_bytes: {value: 10 MB, origin: estimated, source: Zhu et al.}
  recovery_steps: {value: 5, origin: estimated, source: Zhu et al.}
  additive_step: {value: 0.2 Gb/s, origin: estimated, source: that of Zhu et al. scaled from 40 to 200 Gb/s}
  hyper_step: {value: 1 Gb/s, origin: estimated, source: none}
  least_rate: {value: 0.1 Gb/s, origin: estimated, source: none}
