version: 1
description: Every value that a platform of version 1 has, and no base.
base: none
cpu:
  cluster_crossing: 50 ns
  clusters: 2
  copy_contention: 200 Gb/s
  fast_cores: 5
  fast_speed: 1
  sleep_jitter: 25 us
  sleep_overshoot: 98 us
  slow_cores: 5
  slow_speed: 0.55
  wake_latency: 5 us
dcqcn:
  additive_step: 0.2 Gb/s
  alpha_timer: 55 us
  gain: 0.00390625
  hyper_step: 1 Gb/s
  increase_bytes: 10 MB
  increase_timer: 55 us
  least_rate: 0.1 Gb/s
  notify_interval: 50 us
  recovery_steps: 5
error:
  collectives: 15 %
  link: 1.2 %
  polled: 5 %
  sockets: 15 %
  stalls: 70 %
gpu:
  copy: 59 GB/s
  dma_slowdown: 0.5
  fp16_tflops: 71.5
  fp32_tflops: 9.56
  gpudirect: false
  integrated: true
  launch_cost: 2.5 us
  memory: 238 GB/s
  sms: 48
  sync_latency: 2.5 us
nic:
  ack_timeout: 67109 us
  buffer: 512 KiB
  burst_packets: 64
  duplex_time: 24.51 ns
  interrupt_cores: 20
  latency: 350 ns
  layer: ethernet
  link: 200 Gb/s
  outstanding_reads: 16
  packet_time: 38.56 ns
  pause_frames: true
node:
  gpus: 1
  nvlink: 240 GB/s
  nvlink_latency: 1000 ns
pcie:
  cold_page_stall: 35.65 ns
  gen: 5
  lanes: 4
  max_payload: 256 B
  max_read_request: 4096 B
  rails: 2
  read_latency: 700 ns
  write_latency: 250 ns
switch:
  buffer: 12 MiB
  cable_delay: 10 ns
  ecn_max: 1500 kB
  ecn_min: 150 kB
  ecn_probability: 0.2
  latency: 700 ns
  pause_share: 0.125
  queue_share: 1
