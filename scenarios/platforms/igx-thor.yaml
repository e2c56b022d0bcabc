# Written by `./bazelw run //scenarios:fit`. Change the priors, and not this file.
version: 1
description: IGX Thor, fitted to published measurements
base: priors/igx-thor
pcie:
  cold_page_stall: {value: 23.4 ns, origin: fitted, uncertainty: 13.5 %, source: igx-thor.csv}
software:
  daqiri:
    dpdk:
      consume_cost: {value: 30.76 ns, origin: fitted, uncertainty: 1.1 %, source: igx-thor.csv}
    roce:
      doorbell_cost: {value: 1004 ns, origin: fitted, uncertainty: 105.4 %, source: igx-thor.csv}
    tcp:
      send_call_cost: {value: 617.4 ns, origin: fitted, uncertainty: 13.0 %, source: igx-thor.csv}
fitted_cells:
  - software: daqiri
    transport: dpdk
    error: 3.7 %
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
    error: 17.8 %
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
    error: 17.9 %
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
