# Written by `./bazelw run //scenarios:fit`. Change the priors, and not this file.
version: 1
description: x86 with ConnectX-5, fitted to published measurements
base: priors/x86-cx5
nic:
  latency: {value: 1097 ns, origin: fitted, uncertainty: 8.6 %, source: infiniband-perftest.csv}
pcie:
  read_latency: {value: 882.7 ns, origin: fitted, uncertainty: 8.8 %, source: infiniband-perftest.csv}
  read_spread: {value: 2277 ns, origin: fitted, uncertainty: 60.0 %, source: infiniband-perftest.csv}
software:
  perftest:
    roce:
      doorbell_cost: {value: 98.32 ns, origin: fitted, uncertainty: 4.4 %, source: infiniband-perftest.csv}
      post_cost: {value: 24.87 ns, origin: fitted, uncertainty: 5.8 %, source: infiniband-perftest.csv}
fitted_cells:
  - software: perftest
    transport: roce
    error: 6.1 %
    batch: [1]
    direction: [one-way, ping-pong]
    fft_length: [1024]
    gemm_n: [1024]
    hosts: [2]
    link_gbps: [100]
    mtu: [9000]
    overlap: [true]
    pairs: [1]
    payload_bytes: [2, 16, 128, 1024, 8192, 65536, 524288, 4194304]
    placement: [split]
    rails: [1]
    roce_op: [send]
    rx_queues: [1]
    target_gbps: [0]
    tx_queues: [1]
    workload: [none]
    workload_device: [gpu]
