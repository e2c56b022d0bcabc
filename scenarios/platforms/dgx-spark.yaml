version: 1
description: Written by wiretwin calibrate, from platforms/dgx-spark.yaml and the cells of spark-nccl.csv
cpu:
  cluster_crossing: {value: 50 ns, origin: estimated, source: DAQIRI says that it about halves the small-packet rate}
  clusters: {value: 2, origin: spec, source: GB10}
  copy_contention: {value: 200 Gb/s, origin: estimated}
  fast_cores: {value: 5, origin: spec, source: Cortex-X925 at 3.9 GHz}
  fast_speed: {value: 1, origin: spec, source: the reference core}
  sleep_jitter: {value: 25 us, origin: estimated, source: half of Linux's timer slack}
  sleep_overshoot: {value: 98 us, origin: estimated, source: timer slack and leaving the idle state; suits July's small RoCE cells}
  slow_cores: {value: 5, origin: spec, source: Cortex-A725 at 2.8 GHz}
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
  link: {value: 1.2 %, origin: fitted, source: "spark-2026-07.csv, spark-perftest.csv, spark-shared-core.csv, spark-2026-06-03.csv"}
  polled: {value: 5 %, origin: estimated}
  sockets: {value: 15 %, origin: estimated}
  stalls: {value: 70 %, origin: estimated}
gpu:
  copy: {value: 59 GB/s, origin: spec, source: published host-to-device bandwidth}
  dma_slowdown: {value: 0.5, origin: estimated}
  fp16_tflops: {value: 71.5, origin: estimated, source: 47.7 TFLOP/s in BF16 at n = 1024 in the same way}
  fp32_tflops: {value: 9.56, origin: estimated, source: 337 us for a GEMM at n = 1024 whose 64 tiles take two waves}
  gpudirect: {value: false, origin: spec}
  integrated: {value: true, origin: spec}
  launch_cost: {value: 2.5 us, origin: estimated, source: half of the 5 us to launch and synchronise}
  memory: {value: 238 GB/s, origin: spec, source: published read bandwidth; the memory's peak is 273}
  shortest_kernel: {value: 2 us, origin: estimated, source: an empty CUDA kernel runs for 1 to 3 us}
  sms: {value: 48, origin: spec}
  sync_latency: {value: 2.5 us, origin: estimated, source: the other half}
nic:
  ack_timeout: {value: 67109 us, origin: estimated, source: the timeout of 14 that perftest asks for}
  first_timeout: {value: 4194 us, origin: estimated, source: a ConnectX-6 Dx after Yu et al. at SIGCOMM 2023; not checked against the paper}
  slow_restart: {value: true, origin: estimated, source: on by default in a ConnectX}
  buffer: {value: 512 KiB, origin: estimated}
  burst_packets: {value: 64, origin: estimated}
  duplex_time: {value: 24.51 ns, origin: fitted, uncertainty: 1.8 %, source: spark-nccl.csv}
  interrupt_cores: {value: 20, origin: estimated, source: a receive queue on each core}
  latency: {value: 350 ns, origin: estimated, source: a share of the 1.47 us that a small RDMA write takes}
  layer: {value: ethernet, origin: spec}
  link: {value: 200 Gb/s, origin: spec}
  outstanding_reads: {value: 16, origin: estimated, source: usual on a ConnectX}
  packet_time: {value: 38.56 ns, origin: fitted, uncertainty: 1.0 %, source: "spark-2026-07.csv, spark-perftest.csv, spark-shared-core.csv, spark-2026-06-03.csv"}
  pause_frames: {value: true, origin: estimated, source: the mlx5 driver's default}
node:
  gpus: {value: 1, origin: spec}
  nvlink: {value: 240 GB/s, origin: estimated, source: unused with one GPU}
  nvlink_latency: {value: 1000 ns, origin: estimated, source: unused with one GPU}
  port_only: {value: false, origin: spec}
pcie:
  cold_page_stall: {value: 35.29 ns, origin: fitted, uncertainty: 11.8 %, source: "spark-2026-07.csv, spark-perftest.csv, spark-shared-core.csv, spark-2026-06-03.csv"}
  gen: {value: 5, origin: spec}
  lanes: {value: 4, origin: spec}
  max_payload: {value: 256 B, origin: estimated, source: the only size that allows perftest's 111.7 Gb/s on one rail}
  max_read_request: {value: 4096 B, origin: spec, source: as DAQIRI sets it}
  rails: {value: 2, origin: spec}
  read_latency: {value: 700 ns, origin: estimated, source: a share of the 1.47 us that a small RDMA write takes}
  write_latency: {value: 250 ns, origin: estimated, source: a share of the same}
switch:
  buffer: {value: 12 MiB, origin: estimated, source: a small data-centre switch}
  cable_delay: {value: 10 ns, origin: estimated, source: two metres}
  ecn_max: {value: 1500 kB, origin: estimated, source: usual for RoCE}
  ecn_min: {value: 150 kB, origin: estimated, source: usual for RoCE}
  ecn_probability: {value: 0.2, origin: estimated}
  latency: {value: 700 ns, origin: estimated, source: a small RDMA write takes 2.1 to 2.4 us through one and 1.47 without}
  pause_share: {value: 0.125, origin: estimated}
  queue_share: {value: 1, origin: estimated}
software:
  daqiri:
    dpdk:
      consume_cost: {value: 51.04 ns, origin: fitted, uncertainty: 0.6 %, source: "spark-2026-07.csv, spark-perftest.csv, spark-shared-core.csv, spark-2026-06-03.csv"}
    roce:
      doorbell_cost: {value: 357.2 ns, origin: estimated, source: "spark-2026-07.csv, spark-perftest.csv, spark-nccl.csv, spark-shared-core.csv, spark-2026-06-03.csv"}
      worker_cost: {value: 246.7 ns, origin: fitted, uncertainty: 50.1 %, source: "spark-2026-07.csv, spark-perftest.csv, spark-shared-core.csv, spark-2026-06-03.csv"}
    tcp:
      read_copy: {value: 49.6 Gb/s, origin: fitted, uncertainty: 13.1 %, source: "spark-2026-07.csv, spark-perftest.csv, spark-shared-core.csv, spark-2026-06-03.csv"}
      send_call_cost: {value: 438.4 ns, origin: fitted, uncertainty: 14.1 %, source: "spark-2026-07.csv, spark-perftest.csv, spark-shared-core.csv, spark-2026-06-03.csv"}
    udp:
      read_copy: {value: 21.04 Gb/s, origin: fitted, uncertainty: 12.3 %, source: "spark-2026-07.csv, spark-perftest.csv, spark-shared-core.csv, spark-2026-06-03.csv"}
      read_datagram_cost: {value: 1102 ns, origin: fitted, uncertainty: 7.6 %, source: "spark-2026-07.csv, spark-perftest.csv, spark-shared-core.csv, spark-2026-06-03.csv"}
  nccl:
    collective:
      low_latency_rate: {value: 20.61 Gb/s, origin: fitted, uncertainty: 6.2 %, source: spark-nccl.csv}
      proxy_latency: {value: 6.229 us, origin: fitted, uncertainty: 27.1 %, source: spark-nccl.csv}
fitted_cells:
  - software: daqiri
    transport: dpdk
    error: 2.3 %
    batch: [256, 1024, 4096, 10240]
    direction: [one-way]
    fft_length: [1024]
    gemm_n: [1024]
    hosts: [1]
    link_gbps: [100, 200]
    mtu: [9000]
    overlap: [true]
    pairs: [1]
    payload_bytes: [64, 256, 1024, 4096, 8000]
    placement: [split, unpinned]
    rails: [1]
    roce_op: [send]
    rx_queues: [1, 2]
    target_gbps: [0]
    tx_queues: [1, 2]
    workload: [fft, gemm, none]
    workload_device: [gpu]
  - software: daqiri
    transport: roce
    error: 4.1 %
    batch: [1]
    direction: [one-way]
    fft_length: [1024]
    gemm_n: [1024]
    hosts: [1]
    link_gbps: [100]
    mtu: [9000]
    overlap: [true]
    pairs: [1]
    payload_bytes: [4096, 8192, 65536, 1048576, 8000000]
    placement: [split]
    rails: [1]
    roce_op: [send]
    rx_queues: [1]
    target_gbps: [0]
    tx_queues: [1]
    workload: [fft, gemm, none]
    workload_device: [gpu]
  - software: daqiri
    transport: tcp
    error: 11.1 %
    batch: [1]
    direction: [one-way]
    fft_length: [1024]
    gemm_n: [1024]
    hosts: [1]
    link_gbps: [100]
    mtu: [9000]
    overlap: [true]
    pairs: [1, 2, 4]
    payload_bytes: [1000, 8000, 1048576]
    placement: [split]
    rails: [1]
    roce_op: [send]
    rx_queues: [1]
    target_gbps: [0]
    tx_queues: [1]
    workload: [none]
    workload_device: [gpu]
  - software: daqiri
    transport: udp
    error: 12.7 %
    batch: [1]
    direction: [one-way]
    fft_length: [1024]
    gemm_n: [1024]
    hosts: [1]
    link_gbps: [100]
    mtu: [9000]
    overlap: [true]
    pairs: [1, 2, 4]
    payload_bytes: [1000, 8000]
    placement: [shared, split]
    rails: [1]
    roce_op: [send]
    rx_queues: [1]
    target_gbps: [0]
    tx_queues: [1]
    workload: [none]
    workload_device: [gpu]
  - software: perftest
    transport: roce
    batch: [1]
    direction: [one-way]
    fft_length: [1024]
    gemm_n: [1024]
    hosts: [2]
    link_gbps: [200]
    mtu: [1500, 9000]
    overlap: [true]
    pairs: [4, 8]
    payload_bytes: [65536, 1048576]
    placement: [split]
    rails: [1, 2]
    roce_op: [write]
    rx_queues: [1]
    target_gbps: [0]
    tx_queues: [1]
    workload: [none]
    workload_device: [gpu]
  - software: nccl
    transport: roce
    error: 8.7 %
    algorithm: [ring]
    batch: [1]
    collective: [all_reduce]
    direction: [one-way]
    fft_length: [1024]
    gemm_n: [1024]
    hosts: [2]
    link_gbps: [200]
    mtu: [1500]
    overlap: [true]
    pairs: [1]
    payload_bytes: [8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768, 65536, 131072, 262144, 524288, 1048576, 2097152, 4194304, 8388608, 16777216, 33554432, 67108864, 134217728, 268435456, 536870912]
    placement: [split]
    rails: [1, 2]
    ranks: [2]
    roce_op: [send]
    rx_queues: [1]
    target_gbps: [0]
    tx_queues: [1]
    workload: [none]
    workload_device: [gpu]
