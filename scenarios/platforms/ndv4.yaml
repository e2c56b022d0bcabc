# Written by `./bazelw run //scenarios:fit`. Change the priors, and not this file.
version: 1
description: Azure NDv4, fitted to published measurements
base: priors/ndv4
error:
  link: {value: 2.8 %, origin: fitted, source: infiniband-perftest.csv}
node:
  nvlink: {value: 2024 Gb/s, origin: fitted, uncertainty: 3.3 %, source: ndv4-mscclpp.csv}
software:
  mscclpp:
    collective:
      fence_cost: {value: 32.16 us, origin: fitted, uncertainty: 12.2 %, source: ndv4-mscclpp.csv}
      launch_cost: {value: 2.952 us, origin: fitted, uncertainty: 38.3 %, source: ndv4-mscclpp.csv}
  perftest:
    roce:
      doorbell_cost: {value: 187.2 ns, origin: fitted, uncertainty: 8.3 %, source: infiniband-perftest.csv}
fitted_cells:
  - software: perftest
    transport: roce
    error: 2.3 %
    batch: [1]
    direction: [one-way]
    fft_length: [1024]
    gemm_n: [1024]
    hosts: [2]
    link_gbps: [200]
    mtu: [9000]
    overlap: [true]
    pairs: [1]
    payload_bytes: [2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 32768, 65536, 131072, 262144, 524288, 1048576, 2097152, 4194304, 8388608]
    placement: [split]
    rails: [1]
    roce_op: [write]
    rx_queues: [1]
    target_gbps: [0]
    tx_queues: [1]
    workload: [none]
    workload_device: [gpu]
  - software: mscclpp
    transport: roce
    error: 6.6 %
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
