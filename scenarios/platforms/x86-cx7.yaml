# Written by `./bazelw run //scenarios:fit`. Change the priors, and not this file.
version: 1
description: x86 with ConnectX-7, fitted to published measurements
base: priors/x86-cx7
error:
  link: {value: 1.1 %, origin: fitted, source: x86-cx7-daqiri.csv}
pcie:
  packet_time: {value: 18.11 ns, origin: fitted, uncertainty: 2.5 %, source: x86-cx7-daqiri.csv}
software:
  daqiri:
    dpdk:
      build_cost: {value: 14.46 ns, origin: fitted, uncertainty: 46.6 %, source: x86-cx7-daqiri.csv}
      consume_cost: {value: 26.73 ns, origin: fitted, uncertainty: 1.8 %, source: x86-cx7-daqiri.csv}
    tcp:
      read_copy: {value: 95.95 Gb/s, origin: fitted, uncertainty: 34.8 %, source: x86-cx7-daqiri.csv}
      send_copy: {value: 103.9 Gb/s, origin: fitted, uncertainty: 48.9 %, source: x86-cx7-daqiri.csv}
    udp:
      read_copy: {value: 45.02 Gb/s, origin: fitted, uncertainty: 7.3 %, source: x86-cx7-daqiri.csv}
      send_copy: {value: 82.95 Gb/s, origin: fitted, uncertainty: 29.7 %, source: x86-cx7-daqiri.csv}
  perftest:
    roce:
      doorbell_cost: {value: 192.9 ns, origin: fitted, uncertainty: 0.7 %, source: x86-cx7-perftest.csv}
      post_cost: {value: 30.88 ns, origin: fitted, uncertainty: 3.1 %, source: x86-cx7-perftest.csv}
fitted_cells:
  - software: perftest
    transport: roce
    error: 2.3 %
    batch: [1]
    direction: [one-way]
    fft_length: [1024]
    gemm_n: [1024]
    hosts: [2]
    link_gbps: [400]
    mtu: [9000]
    overlap: [true]
    pairs: [1, 8]
    payload_bytes: [2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096]
    placement: [split]
    rails: [1]
    roce_op: [read, write]
    rx_queues: [1]
    target_gbps: [0]
    tx_queues: [1]
    workload: [none]
    workload_device: [gpu]
  - software: daqiri
    transport: dpdk
    error: 4.4 %
    batch: [10240]
    direction: [one-way]
    fft_length: [1024]
    gemm_n: [1024]
    hosts: [1]
    link_gbps: [400]
    mtu: [9000]
    overlap: [true]
    pairs: [1]
    payload_bytes: [64]
    placement: [split]
    rails: [1]
    roce_op: [send]
    rx_queues: [1, 2]
    target_gbps: [0]
    tx_queues: [1, 2]
    workload: [none]
    workload_device: [gpu]
  - software: daqiri
    transport: roce
    batch: [1]
    direction: [one-way]
    fft_length: [1024]
    gemm_n: [1024]
    hosts: [1]
    link_gbps: [400]
    mtu: [9000]
    overlap: [true]
    pairs: [1]
    payload_bytes: [8000000]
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
    error: 21.2 %
    batch: [1]
    direction: [one-way]
    fft_length: [1024]
    gemm_n: [1024]
    hosts: [1]
    link_gbps: [400]
    mtu: [9000]
    overlap: [true]
    pairs: [1]
    payload_bytes: [1048576]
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
    error: 26.0 %
    batch: [1]
    direction: [one-way]
    fft_length: [1024]
    gemm_n: [1024]
    hosts: [1]
    link_gbps: [400]
    mtu: [9000]
    overlap: [true]
    pairs: [1]
    payload_bytes: [65507]
    placement: [split]
    rails: [1]
    roce_op: [send]
    rx_queues: [1]
    target_gbps: [0, 5, 10, 20, 25, 28, 30, 35]
    tx_queues: [1]
    workload: [none]
    workload_device: [gpu]
