# What is known of the machine before any fit. //scenarios:fit_dgx_spark starts from here.
version: 1
base: none
description: NVIDIA DGX Spark (GB10), with a ConnectX-7 on two PCIe links

cpu:
  clusters: {value: 2, origin: spec, source: GB10}
  fast_cores: {value: 5, origin: spec, source: Cortex-X925 at 3.9 GHz}
  slow_cores: {value: 5, origin: spec, source: Cortex-A725 at 2.8 GHz}
  fast_speed: {value: 1, origin: spec, source: the reference core}
  slow_speed: {value: 0.55, origin: estimated, source: a slower clock and a narrower core}
  cluster_crossing: {value: 50 ns, origin: estimated, source: DAQIRI says that it about halves the small-packet rate}
  wake_latency: {value: 5 us, origin: estimated}
  sleep_overshoot: {value: 98 us, origin: estimated, source: timer slack and leaving the idle state; suits July's small RoCE cells}
  sleep_jitter: {value: 25 us, origin: estimated, source: half of Linux's timer slack}
  copy_contention: {value: 200 Gb/s, origin: estimated}

pcie:
  rails: {value: 2, origin: spec}
  gen: {value: 5, origin: spec}
  lanes: {value: 4, origin: spec}
  max_payload: {value: 256 B, origin: estimated, source: the only size that allows perftest's 111.7 Gb/s on one rail}
  max_read_request: {value: 4096 B, origin: spec, source: as DAQIRI sets it}
  read_latency: {value: 700 ns, origin: estimated, source: a share of the 1.47 us that a small RDMA write takes}
  write_latency: {value: 250 ns, origin: estimated, source: a share of the same}
  cold_page_stall: {value: 25 ns, origin: estimated}

nic:
  duplex_time: {value: 24 ns, origin: estimated, source: NCCL on both rails stops short of the wire at MTU 1500}
  layer: {value: ethernet, origin: spec}
  ack_timeout: {value: 67109 us, origin: estimated, source: the timeout of 14 that perftest asks for}
  first_timeout: {value: 4194 us, origin: estimated, source: a ConnectX-6 Dx after Yu et al. at SIGCOMM 2023; not checked against the paper}
  slow_restart: {value: true, origin: estimated, source: on by default in a ConnectX}
  link: {value: 200 Gb/s, origin: spec}
  latency: {value: 350 ns, origin: estimated, source: a share of the 1.47 us that a small RDMA write takes}
  packet_time: {value: 40 ns, origin: estimated}
  buffer: {value: 512 KiB, origin: estimated}
  burst_packets: {value: 64, origin: estimated}
  pause_frames: {value: true, origin: estimated, source: the mlx5 driver's default}
  interrupt_cores: {value: 20, origin: estimated, source: a receive queue on each core}
  outstanding_reads: {value: 16, origin: estimated, source: usual on a ConnectX}

gpu:
  sms: {value: 48, origin: spec}
  fp32_tflops: {value: 9.56, origin: estimated, source: 337 us for a GEMM at n = 1024 whose 64 tiles take two waves}
  fp16_tflops: {value: 71.5, origin: estimated, source: 47.7 TFLOP/s in BF16 at n = 1024 in the same way}
  memory: {value: 238 GB/s, origin: spec, source: published read bandwidth; the memory's peak is 273}
  integrated: {value: true, origin: spec}
  gpudirect: {value: false, origin: spec}
  copy: {value: 59 GB/s, origin: spec, source: published host-to-device bandwidth}
  launch_cost: {value: 2.5 us, origin: estimated, source: half of the 5 us to launch and synchronise}
  sync_latency: {value: 2.5 us, origin: estimated, source: the other half}
  shortest_kernel: {value: 2 us, origin: estimated, source: an empty CUDA kernel runs for 1 to 3 us}
  dma_slowdown: {value: 0.5, origin: estimated}

node:
  gpus: {value: 1, origin: spec}
  nvlink: {value: 240 GB/s, origin: estimated, source: unused with one GPU}
  nvlink_latency: {value: 1000 ns, origin: estimated, source: unused with one GPU}
  port_only: {value: false, origin: spec}

switch:
  latency: {value: 700 ns, origin: estimated, source: a small RDMA write takes 2.1 to 2.4 us through one and 1.47 without}
  cable_delay: {value: 10 ns, origin: estimated, source: two metres}
  buffer: {value: 12 MiB, origin: estimated, source: a small data-centre switch}
  queue_share: {value: 1, origin: estimated}
  pause_share: {value: 0.125, origin: estimated}
  ecn_min: {value: 150 kB, origin: estimated, source: usual for RoCE}
  ecn_max: {value: 1500 kB, origin: estimated, source: usual for RoCE}
  ecn_probability: {value: 0.2, origin: estimated}

dcqcn:
  gain: {value: 0.00390625, origin: estimated, source: Zhu et al. at SIGCOMM 2015}
  notify_interval: {value: 50 us, origin: estimated, source: the same}
  alpha_timer: {value: 55 us, origin: estimated, source: the same}
  increase_timer: {value: 55 us, origin: estimated, source: the same}
  increase_bytes: {value: 10 MB, origin: estimated, source: the same}
  recovery_steps: {value: 5, origin: estimated, source: the same}
  additive_step: {value: 0.2 Gb/s, origin: estimated, source: theirs scaled from 40 to 200 Gb/s}
  hyper_step: {value: 1 Gb/s, origin: estimated}
  least_rate: {value: 0.1 Gb/s, origin: estimated}

error:
  collectives: {value: 15 %, origin: estimated}
  link: {value: 1.5 %, origin: estimated}
  polled: {value: 5 %, origin: estimated}
  sockets: {value: 15 %, origin: estimated}
  stalls: {value: 70 %, origin: estimated}
