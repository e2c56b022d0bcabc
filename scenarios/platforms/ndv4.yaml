version: 1
description: Written by wiretwin calibrate, from priors/ndv4.yaml and the cells of ndv4-mscclpp.csv
cpu:
  cluster_crossing: {value: 50 ns, origin: estimated, source: DAQIRI says that it about halves the small-packet rate}
  clusters: {value: 4, origin: estimated}
  copy_contention: {value: 200 Gb/s, origin: estimated}
  fast_cores: {value: 24, origin: estimated}
  fast_speed: {value: 0.6, origin: estimated}
  sleep_jitter: {value: 25 us, origin: estimated, source: half of Linux's timer slack}
  sleep_overshoot: {value: 98 us, origin: estimated, source: timer slack and leaving the idle state; suits July's small RoCE cells}
  slow_cores: {value: 0, origin: estimated}
  slow_speed: {value: 0.55, origin: estimated, source: a slower clock and a narrower core}
  wake_latency: {value: 5 us, origin: estimated}
dcqcn:
  additive_step: {value: 0.2 Gb/s, origin: estimated, source: theirs scaled from 40 to 200 Gb/s}
  alpha_timer: {value: 55 us, origin: estimated, source: the same}
  gain: {value: 0.00390625, origin: estimated, source: Zhu et al. at SIGCOMM 2015}
  hyper_step: {value: 1 Gb/s, origin: estimated}
  increase_bytes: {value: 10 MB, origin: estimated, source: the same}
  increase_timer: {value: 55 us, origin: estimated, source: the same}
  least_rate: {value: 0.1 Gb/s, origin: estimated}
  notify_interval: {value: 50 us, origin: estimated, source: the same}
  recovery_steps: {value: 5, origin: estimated, source: the same}
error:
  collectives: {value: 15 %, origin: estimated}
  link: {value: 1.2 %, origin: estimated, source: "spark-2026-07.csv, spark-perftest.csv, spark-shared-core.csv, spark-2026-06-03.csv"}
  polled: {value: 5 %, origin: estimated}
  sockets: {value: 15 %, origin: estimated}
  stalls: {value: 70 %, origin: estimated}
gpu:
  copy: {value: 25 GB/s, origin: estimated}
  dma_slowdown: {value: 0.5, origin: estimated}
  fp16_tflops: {value: 280, origin: estimated}
  fp32_tflops: {value: 18, origin: estimated}
  gpudirect: {value: true, origin: estimated}
  integrated: {value: false, origin: estimated}
  launch_cost: {value: 2.5 us, origin: estimated, source: half of the 5 us to launch and synchronise}
  memory: {value: 1400 GB/s, origin: estimated}
  shortest_kernel: {value: 2 us, origin: estimated, source: an empty CUDA kernel runs for 1 to 3 us}
  sms: {value: 108, origin: estimated}
  sync_latency: {value: 2.5 us, origin: estimated, source: the other half}
nic:
  ack_timeout: {value: 67109 us, origin: estimated, source: the timeout of 14 that perftest asks for}
  first_timeout: {value: 4194 us, origin: estimated, source: a ConnectX-6 Dx after Yu et al. at SIGCOMM 2023; not checked against the paper}
  slow_restart: {value: true, origin: estimated, source: on by default in a ConnectX}
  buffer: {value: 512 KiB, origin: estimated}
  burst_packets: {value: 64, origin: estimated}
  duplex_time: {value: 5 ns, origin: estimated}
  interrupt_cores: {value: 20, origin: estimated, source: a receive queue on each core}
  latency: {value: 350 ns, origin: estimated, source: a share of the 1.47 us that a small RDMA write takes}
  layer: {value: infiniband, origin: estimated}
  link: {value: 200 Gb/s, origin: estimated}
  outstanding_reads: {value: 16, origin: estimated, source: usual on a ConnectX}
  packet_time: {value: 38.56 ns, origin: estimated, source: "spark-2026-07.csv, spark-perftest.csv, spark-shared-core.csv, spark-2026-06-03.csv"}
  pause_frames: {value: true, origin: estimated, source: the mlx5 driver's default}
node:
  gpus: {value: 8, origin: spec}
  nvlink: {value: 2025 Gb/s, origin: fitted, uncertainty: 3.3 %, source: ndv4-mscclpp.csv}
  nvlink_latency: {value: 1000 ns, origin: estimated}
  port_only: {value: false, origin: estimated}
pcie:
  cold_page_stall: {value: 0 ns, origin: estimated}
  gen: {value: 4, origin: estimated}
  lanes: {value: 16, origin: estimated}
  max_payload: {value: 256 B, origin: estimated, source: the only size that allows perftest's 111.7 Gb/s on one rail}
  max_read_request: {value: 4096 B, origin: estimated, source: as DAQIRI sets it}
  rails: {value: 1, origin: estimated}
  read_latency: {value: 700 ns, origin: estimated, source: a share of the 1.47 us that a small RDMA write takes}
  write_latency: {value: 250 ns, origin: estimated, source: a share of the same}
switch:
  buffer: {value: 12 MiB, origin: estimated, source: a small data-centre switch}
  cable_delay: {value: 10 ns, origin: estimated, source: two metres}
  ecn_max: {value: 1500 kB, origin: estimated, source: usual for RoCE}
  ecn_min: {value: 150 kB, origin: estimated, source: usual for RoCE}
  ecn_probability: {value: 0.2, origin: estimated}
  latency: {value: 150 ns, origin: estimated}
  pause_share: {value: 0.125, origin: estimated}
  queue_share: {value: 1, origin: estimated}
software:
  daqiri:
    dpdk:
      consume_cost: {value: 51.04 ns, origin: estimated, source: "spark-2026-07.csv, spark-perftest.csv, spark-shared-core.csv, spark-2026-06-03.csv"}
    roce:
      doorbell_cost: {value: 357.2 ns, origin: estimated, source: "spark-2026-07.csv, spark-perftest.csv, spark-nccl.csv, spark-shared-core.csv, spark-2026-06-03.csv"}
      worker_cost: {value: 246.7 ns, origin: estimated, source: "spark-2026-07.csv, spark-perftest.csv, spark-shared-core.csv, spark-2026-06-03.csv"}
    tcp:
      read_copy: {value: 49.6 Gb/s, origin: estimated, source: "spark-2026-07.csv, spark-perftest.csv, spark-shared-core.csv, spark-2026-06-03.csv"}
      send_call_cost: {value: 438.4 ns, origin: estimated, source: "spark-2026-07.csv, spark-perftest.csv, spark-shared-core.csv, spark-2026-06-03.csv"}
    udp:
      read_copy: {value: 21.04 Gb/s, origin: estimated, source: "spark-2026-07.csv, spark-perftest.csv, spark-shared-core.csv, spark-2026-06-03.csv"}
      read_datagram_cost: {value: 1102 ns, origin: estimated, source: "spark-2026-07.csv, spark-perftest.csv, spark-shared-core.csv, spark-2026-06-03.csv"}
  mscclpp:
    collective:
      fence_cost: {value: 32.3 us, origin: fitted, uncertainty: 12.1 %, source: ndv4-mscclpp.csv}
      launch_cost: {value: 2.951 us, origin: fitted, uncertainty: 38.3 %, source: ndv4-mscclpp.csv}
  nccl:
    collective:
      channel_size: {value: 16 KiB, origin: estimated, source: suits an all-reduce on eight A100s in SuperBench's test data}
      channels: {value: 24, origin: estimated, source: two for each NVLink}
      copy_rate: {value: 11 GB/s, origin: estimated, source: the same}
      fence_cost: {value: 4 us, origin: estimated, source: the same}
      low_latency_rate: {value: 4 GB/s, origin: estimated, source: the same}
      proxy_latency: {value: 4 us, origin: estimated}
      reduce_rate: {value: 11 GB/s, origin: estimated, source: the same}
fitted_cells:
  - software: mscclpp
    transport: roce
    error: 6.4 %
    algorithm: [all-pairs]
    batch: [1]
    collective: [all_reduce]
    direction: [one-way]
    fft_length: [1024]
    gemm_n: [1024]
    hosts: [1]
    link_gbps: [200]
    mtu: [9000]
    overlap: [true]
    pairs: [1]
    payload_bytes: [8192, 24576, 49152, 73728, 16777216, 33554432, 50331648, 1073741824]
    placement: [split]
    rails: [1]
    ranks: [8]
    roce_op: [send]
    rx_queues: [1]
    target_gbps: [0]
    tx_queues: [1]
    workload: [none]
    workload_device: [gpu]
