# Written by `./bazelw run //scenarios:fit`. Change the priors, and not this file.
version: 1
description: IGX Orin, fitted to published measurements
base: priors/igx-orin
cpu:
  fast_speed: {value: 0.3498, origin: fitted, uncertainty: 17.8 %, source: igx-orin.csv}
software:
  daqiri:
    dpdk:
      send_cost: {value: 24.62 ns, origin: fitted, uncertainty: 17.9 %, source: igx-orin.csv}
    roce:
      doorbell_cost: {value: 1718 ns, origin: fitted, uncertainty: 23.5 %, source: igx-orin.csv}
    udp:
      read_copy: {value: 25.16 Gb/s, origin: fitted, uncertainty: 31.1 %, source: igx-orin.csv}
      send_copy: {value: 52.98 Gb/s, origin: fitted, uncertainty: 20.2 %, source: igx-orin.csv}
      softirq_packet_cost: {value: 1359 ns, origin: fitted, uncertainty: 18.2 %, source: igx-orin.csv}
fitted_cells:
  - software: daqiri
    transport: dpdk
    error: 3.7 %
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
    error: 17.8 %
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
    error: 13.9 %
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
    error: 14.8 %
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
