# Written by `./bazelw run //scenarios:fit`. Change the priors, and not this file.
version: 1
description: IGX Thor, fitted to published measurements
base: priors/igx-thor
cpu:
  fast_speed: {value: 0.5839, origin: fitted, uncertainty: 24.5 %, source: igx-thor.csv}
pcie:
  cold_page_stall: {value: 19.88 ns, origin: fitted, uncertainty: 13.2 %, source: igx-thor.csv}
  packet_time: {value: 32.24 ns, origin: fitted, uncertainty: 60.0 %, source: igx-thor.csv}
software:
  daqiri:
    dpdk:
      consume_cost: {value: 29.91 ns, origin: fitted, uncertainty: 24.5 %, source: igx-thor.csv}
    roce:
      doorbell_cost: {value: 968.6 ns, origin: fitted, uncertainty: 101.8 %, source: igx-thor.csv}
    tcp:
      read_copy: {value: 62.62 Gb/s, origin: fitted, uncertainty: 27.4 %, source: igx-thor.csv}
      send_call_cost: {value: 603.9 ns, origin: fitted, uncertainty: 27.0 %, source: igx-thor.csv}
fitted_cells:
  - software: daqiri
    transport: dpdk
    error: 3.9 %
    batch: [10240]
    direction: [one-way]
    fft_length: [1024]
    gemm_n: [1024]
    hosts: [1]
    link_gbps: [200]
    mtu: [9000]
    overlap: [true]
    pairs: [1]
    payload_bytes: [64, 256, 8000]
    placement: [split]
    rails: [1]
    roce_op: [send]
    rx_queues: [1]
    target_gbps: [0, 20, 50]
    tx_queues: [1]
    workload: [none]
    workload_device: [gpu]
  - software: daqiri
    transport: roce
    error: 5.0 %
    batch: [1]
    direction: [one-way]
    fft_length: [1024]
    gemm_n: [1024]
    hosts: [1]
    link_gbps: [200]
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
    link_gbps: [200]
    mtu: [9000]
    overlap: [true]
    pairs: [1, 3]
    payload_bytes: [1000, 1048576]
    placement: [split]
    rails: [1]
    roce_op: [send]
    rx_queues: [1]
    target_gbps: [0]
    tx_queues: [1]
    workload: [none]
    workload_device: [gpu]
