# Written by `./bazelw run //scenarios:fit`. Change the priors, and not this file.
version: 1
description: DGX Spark, fitted to published measurements
base: priors/dgx-spark
error:
  link: {value: 1.2 %, origin: fitted, source: "spark-2026-06-03.csv, spark-2026-07.csv, spark-shared-core.csv"}
gpu:
  dma_slowdown: {value: 0.4675, origin: fitted, uncertainty: 20.1 %, source: spark-2026-07.csv}
nic:
  duplex_time: {value: 23.87 ns, origin: fitted, uncertainty: 0.9 %, source: "spark-nccl-owners.csv, spark-nccl.csv"}
  latency: {value: 914.8 ns, origin: fitted, uncertainty: 3.8 %, source: "spark-latency.csv, spark-perftest-sizes.csv, spark-perftest.csv"}
pcie:
  cold_page_stall: {value: 29.53 ns, origin: fitted, uncertainty: 9.2 %, source: "spark-2026-06-03.csv, spark-2026-07.csv, spark-shared-core.csv"}
  packet_time: {value: 38.56 ns, origin: fitted, uncertainty: 1.0 %, source: "spark-2026-06-03.csv, spark-2026-07.csv, spark-shared-core.csv"}
  read_latency: {value: 624.9 ns, origin: fitted, uncertainty: 1.3 %, source: "spark-latency.csv, spark-perftest-sizes.csv, spark-perftest.csv"}
  read_spread: {value: 1690 ns, origin: fitted, uncertainty: 8.4 %, source: "spark-latency.csv, spark-perftest-sizes.csv, spark-perftest.csv"}
  write_latency: {value: 172.5 ns, origin: fitted, uncertainty: 13.5 %, source: "spark-latency.csv, spark-perftest-sizes.csv, spark-perftest.csv"}
switch:
  latency: {value: 738.9 ns, origin: fitted, uncertainty: 5.1 %, source: "spark-latency.csv, spark-perftest-sizes.csv, spark-perftest.csv"}
software:
  daqiri:
    dpdk:
      consume_cost: {value: 51.04 ns, origin: fitted, uncertainty: 0.6 %, source: "spark-2026-06-03.csv, spark-2026-07.csv, spark-shared-core.csv"}
    roce:
      doorbell_cost: {value: 417.2 ns, origin: fitted, uncertainty: 4.4 %, source: "spark-2026-06-03.csv, spark-2026-07.csv, spark-shared-core.csv"}
    tcp:
      read_copy: {value: 49.72 Gb/s, origin: fitted, uncertainty: 4.8 %, source: "spark-2026-06-03.csv, spark-2026-07.csv, spark-shared-core.csv"}
      send_call_cost: {value: 438.7 ns, origin: fitted, uncertainty: 14.1 %, source: "spark-2026-06-03.csv, spark-2026-07.csv, spark-shared-core.csv"}
    udp:
      read_copy: {value: 21.03 Gb/s, origin: fitted, uncertainty: 7.7 %, source: "spark-2026-06-03.csv, spark-2026-07.csv, spark-shared-core.csv"}
      read_datagram_cost: {value: 1102 ns, origin: fitted, uncertainty: 7.2 %, source: "spark-2026-06-03.csv, spark-2026-07.csv, spark-shared-core.csv"}
  daqiri-late-2026:
    dpdk:
      consume_cost: {value: 52.72 ns, origin: fitted, uncertainty: 1.3 %, source: spark-daqiri-late-2026.csv}
    roce:
      doorbell_cost: {value: 377 ns, origin: fitted, uncertainty: 21.5 %, source: spark-daqiri-late-2026.csv}
    tcp:
      read_copy: {value: 95.79 Gb/s, origin: fitted, uncertainty: 3.5 %, source: spark-daqiri-late-2026.csv}
      send_call_cost: {value: 515.6 ns, origin: fitted, uncertainty: 5.4 %, source: spark-daqiri-late-2026.csv}
      send_copy: {value: 132.8 Gb/s, origin: fitted, uncertainty: 15.3 %, source: spark-daqiri-late-2026.csv}
  nccl:
    collective:
      flag_cost: {value: 19.04 ns, origin: fitted, uncertainty: 3.4 %, source: "spark-nccl-owners.csv, spark-nccl.csv"}
      proxy_latency: {value: 5.873 us, origin: fitted, uncertainty: 30.1 %, source: "spark-nccl-owners.csv, spark-nccl.csv"}
    llm:
      arithmetic_share: {value: 0.6511, origin: fitted, uncertainty: 2.0 %, source: spark-llm.csv}
      tiled_share: {value: 0.8571, origin: fitted, uncertainty: 1.0 %, source: spark-llm.csv}
  perftest:
    roce:
      doorbell_cost: {value: 87.3 ns, origin: fitted, uncertainty: 5.0 %, source: "spark-latency.csv, spark-perftest-sizes.csv, spark-perftest.csv"}
      post_cost: {value: 23.69 ns, origin: fitted, uncertainty: 18.3 %, source: "spark-latency.csv, spark-perftest-sizes.csv, spark-perftest.csv"}
fitted_cells:
  - software: perftest
    transport: roce
    error: 4.6 %
    batch: [1]
    direction: [both, one-way, ping-pong]
    fft_length: [1024]
    gemm_n: [1024]
    hosts: [2]
    link_gbps: [200]
    mtu: [1500, 9000]
    overlap: [true]
    pairs: [1, 4, 8]
    pattern: [pairs]
    payload_bytes: [2, 8, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768, 65536, 131072, 262144, 1048576, 8388608]
    placement: [split]
    rails: [1, 2]
    roce_op: [read, send, write]
    rx_queues: [1]
    target_gbps: [0]
    tx_queues: [1]
    workload: [none]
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
    error: 18.1 %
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
  - software: daqiri
    transport: dpdk
    error: 2.8 %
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
    error: 8.8 %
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
  - software: daqiri-late-2026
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
    payload_bytes: [256]
    placement: [split]
    rails: [1]
    roce_op: [send]
    rx_queues: [1, 2]
    target_gbps: [0]
    tx_queues: [1, 2]
    workload: [none]
    workload_device: [gpu]
  - software: daqiri-late-2026
    transport: roce
    error: 5.7 %
    batch: [1]
    direction: [one-way]
    fft_length: [1024]
    gemm_n: [1024]
    hosts: [1]
    link_gbps: [100]
    mtu: [9000]
    overlap: [true]
    pairs: [1]
    payload_bytes: [4096, 8192, 65536, 1048576, 8388608]
    placement: [split]
    rails: [1]
    roce_op: [send]
    rx_queues: [1]
    target_gbps: [0]
    tx_queues: [1]
    workload: [none]
    workload_device: [gpu]
  - software: daqiri-late-2026
    transport: tcp
    error: 13.5 %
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
  - software: daqiri-late-2026
    transport: udp
    error: 12.2 %
    batch: [1]
    direction: [one-way]
    fft_length: [1024]
    gemm_n: [1024]
    hosts: [2]
    link_gbps: [100]
    mtu: [9000]
    overlap: [true]
    pairs: [1]
    payload_bytes: [8000]
    placement: [split]
    rails: [1]
    roce_op: [send]
    rx_queues: [1]
    target_gbps: [25]
    tx_queues: [1]
    workload: [none]
    workload_device: [gpu]
  - software: nccl
    transport: roce
    error: 9.4 %
    algorithm: [ring]
    batch: [1]
    collective: [all_gather, all_reduce, sendrecv]
    direction: [one-way]
    fft_length: [1024]
    gemm_n: [1024]
    hosts: [1, 2, 3, 4]
    link_gbps: [200]
    mtu: [1500, 4096, 9000]
    overlap: [true]
    pairs: [1]
    payload_bytes: [8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768, 65536, 131072, 262144, 524288, 1048576, 2097152, 4194304, 8388608, 16777216, 33554432, 67108864, 134217728, 268435456, 536870912, 17179869184]
    placement: [split]
    rails: [1, 2]
    ranks: [1, 2, 3, 4]
    roce_op: [send]
    rx_queues: [1]
    target_gbps: [0]
    tx_queues: [1]
    workload: [none]
    workload_device: [gpu]
