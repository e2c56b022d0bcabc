version: 1
description: Written by wiretwin calibrate, from priors/igx-orin.yaml and the cells of igx-orin.csv
cpu:
  cluster_crossing: {value: 50 ns, origin: estimated, source: DAQIRI says that it about halves the small-packet rate}
  clusters: {value: 3, origin: spec, source: Orin}
  copy_contention: {value: 200 Gb/s, origin: estimated}
  fast_cores: {value: 4, origin: spec, source: Cortex-A78AE at 1.97 GHz}
  fast_speed: {value: 0.3503, origin: fitted, uncertainty: 17.8 %, source: igx-orin.csv}
  sleep_jitter: {value: 25 us, origin: estimated, source: half of Linux's timer slack}
  sleep_overshoot: {value: 98 us, origin: estimated, source: timer slack and leaving the idle state; suits July's small RoCE cells}
  slow_cores: {value: 0, origin: spec}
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
  copy: {value: 12 GB/s, origin: estimated, source: eight PCIe 4 lanes between the switch and the CPU}
  dma_slowdown: {value: 0.5, origin: estimated}
  fp16_tflops: {value: 200, origin: estimated}
  fp32_tflops: {value: 30, origin: estimated, source: a third of its peak as on the Spark}
  gpudirect: {value: true, origin: spec, source: DAQIRI's report}
  integrated: {value: false, origin: spec}
  launch_cost: {value: 2.5 us, origin: estimated, source: half of the 5 us to launch and synchronise}
  memory: {value: 840 GB/s, origin: estimated, source: seven eighths of its peak of 960}
  shortest_kernel: {value: 2 us, origin: estimated, source: an empty CUDA kernel runs for 1 to 3 us}
  sms: {value: 142, origin: spec, source: RTX 6000 Ada}
  sync_latency: {value: 2.5 us, origin: estimated, source: the other half}
nic:
  ack_timeout: {value: 67109 us, origin: estimated, source: the timeout of 14 that perftest asks for}
  first_timeout: {value: 4194 us, origin: estimated, source: a ConnectX-6 Dx after Yu et al. at SIGCOMM 2023; not checked against the paper}
  slow_restart: {value: true, origin: estimated, source: on by default in a ConnectX}
  buffer: {value: 512 KiB, origin: estimated}
  burst_packets: {value: 64, origin: estimated}
  duplex_time: {value: 24.51 ns, origin: estimated, source: spark-nccl.csv}
  interrupt_cores: {value: 1, origin: spec, source: DAQIRI found all receive softirqs on core 0}
  latency: {value: 350 ns, origin: estimated, source: a share of the 1.47 us that a small RDMA write takes}
  layer: {value: ethernet, origin: estimated}
  link: {value: 100 Gb/s, origin: estimated, source: inferred from DAQIRI's rates}
  outstanding_reads: {value: 16, origin: estimated, source: usual on a ConnectX}
  packet_time: {value: 38.56 ns, origin: estimated, source: "spark-2026-07.csv, spark-perftest.csv, spark-shared-core.csv, spark-2026-06-03.csv"}
  pause_frames: {value: true, origin: estimated, source: the mlx5 driver's default}
node:
  gpus: {value: 1, origin: estimated}
  nvlink: {value: 240 GB/s, origin: estimated, source: unused with one GPU}
  nvlink_latency: {value: 1000 ns, origin: estimated, source: unused with one GPU}
  port_only: {value: false, origin: estimated}
pcie:
  cold_page_stall: {value: 13.02 ns, origin: fitted, uncertainty: 23.4 %, source: igx-orin.csv}
  gen: {value: 5, origin: spec, source: DAQIRI's report}
  lanes: {value: 8, origin: estimated, source: not stated; four would not carry the measured rates}
  max_payload: {value: 128 B, origin: spec, source: DAQIRI's report}
  max_read_request: {value: 4096 B, origin: estimated, source: as DAQIRI sets it}
  rails: {value: 1, origin: spec}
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
      consume_cost: {value: 22 ns, origin: estimated, source: one worker keeps up with that sender}
      send_cost: {value: 24.66 ns, origin: fitted, uncertainty: 17.8 %, source: igx-orin.csv}
    roce:
      doorbell_cost: {value: 1721 ns, origin: fitted, uncertainty: 23.5 %, source: igx-orin.csv}
      rx_depth: {value: 128, origin: spec, source: DAQIRI's report}
      worker_cost: {value: 246.7 ns, origin: estimated, source: "spark-2026-07.csv, spark-perftest.csv, spark-shared-core.csv, spark-2026-06-03.csv"}
    tcp:
      read_copy: {value: 49.6 Gb/s, origin: estimated, source: "spark-2026-07.csv, spark-perftest.csv, spark-shared-core.csv, spark-2026-06-03.csv"}
      send_call_cost: {value: 438.4 ns, origin: estimated, source: "spark-2026-07.csv, spark-perftest.csv, spark-shared-core.csv, spark-2026-06-03.csv"}
      softirq_packet_cost: {value: 1400 ns, origin: estimated, source: four pairs carry no more than one so the softirqs' core is full}
    udp:
      read_copy: {value: 25.11 Gb/s, origin: fitted, uncertainty: 30.8 %, source: igx-orin.csv}
      read_datagram_cost: {value: 1102 ns, origin: estimated, source: "spark-2026-07.csv, spark-perftest.csv, spark-shared-core.csv, spark-2026-06-03.csv"}
      send_copy: {value: 52.83 Gb/s, origin: fitted, uncertainty: 19.4 %, source: igx-orin.csv}
      softirq_packet_cost: {value: 1361 ns, origin: fitted, uncertainty: 18.8 %, source: igx-orin.csv}
  nccl:
    collective:
      low_latency_rate: {value: 20.61 Gb/s, origin: estimated, source: spark-nccl.csv}
      proxy_latency: {value: 6.229 us, origin: estimated, source: spark-nccl.csv}
fitted_cells:
  - software: daqiri
    transport: dpdk
    error: 4.1 %
    batch: [10240]
    direction: [one-way]
    fft_length: [1024]
    gemm_n: [1024]
    hosts: [1]
    link_gbps: [100]
    mtu: [9000]
    overlap: [true]
    pairs: [1]
    payload_bytes: [64, 8000]
    placement: [split]
    rails: [1]
    roce_op: [send]
    rx_queues: [1, 2]
    target_gbps: [0]
    tx_queues: [1]
    workload: [none]
    workload_device: [gpu]
  - software: daqiri
    transport: roce
    error: 5.0 %
    batch: [1]
    direction: [both]
    fft_length: [1024]
    gemm_n: [1024]
    hosts: [1]
    link_gbps: [100]
    mtu: [9000]
    overlap: [true]
    pairs: [1]
    payload_bytes: [4096, 8000000]
    placement: [split]
    rails: [1]
    roce_op: [send]
    rx_queues: [1]
    target_gbps: [0]
    tx_queues: [1]
    workload: [none]
    workload_device: [gpu]
  - software: daqiri
    transport: tcp
    error: 15.0 %
    batch: [1]
    direction: [one-way]
    fft_length: [1024]
    gemm_n: [1024]
    hosts: [1]
    link_gbps: [100]
    mtu: [9000]
    overlap: [true]
    pairs: [1, 4]
    payload_bytes: [1000, 1048576]
    placement: [shared]
    rails: [1]
    roce_op: [send]
    rx_queues: [1]
    target_gbps: [0]
    tx_queues: [1]
    workload: [none]
    workload_device: [gpu]
  - software: daqiri
    transport: udp
    error: 14.7 %
    batch: [1]
    direction: [one-way]
    fft_length: [1024]
    gemm_n: [1024]
    hosts: [1]
    link_gbps: [100]
    mtu: [9000]
    overlap: [true]
    pairs: [1]
    payload_bytes: [1000, 8000]
    placement: [shared]
    rails: [1]
    roce_op: [send]
    rx_queues: [1]
    target_gbps: [0]
    tx_queues: [1]
    workload: [none]
    workload_device: [gpu]
