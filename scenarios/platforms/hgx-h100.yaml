# Written by `./bazelw run //scenarios:fit`. Change the priors, and not this file.
version: 1
description: HGX H100, fitted to published measurements
base: priors/hgx-h100
gpu:
  sm_copy: {value: 396.4 Gb/s, origin: fitted, uncertainty: 21.3 %, source: hgx-nccl.csv}
node:
  nvlink: {value: 2784 Gb/s, origin: fitted, uncertainty: 1.3 %, source: hgx-nccl.csv}
  nvlink_latency: {value: 432.7 ns, origin: fitted, uncertainty: 25.5 %, source: hgx-nccl.csv}
software:
  nccl:
    collective:
      enqueue_cost: {value: 3.252 us, origin: fitted, uncertainty: 48.2 %, source: hgx-nccl.csv}
      enqueue_peer_cost: {value: 0.5499 us, origin: fitted, uncertainty: 35.8 %, source: hgx-nccl.csv}
      exchange_cost: {value: 1.61 us, origin: fitted, uncertainty: 30.2 %, source: hgx-nccl.csv}
      ll128_cost: {value: 1.472 us, origin: fitted, uncertainty: 16.5 %, source: hgx-nccl.csv}
      ll128_slowdown: {value: 1.368, origin: fitted, uncertainty: 51.2 %, source: hgx-nccl.csv}
      low_latency_slowdown: {value: 3.181, origin: fitted, uncertainty: 11.6 %, source: hgx-nccl.csv}
fitted_cells:
  - software: nccl
    transport: roce
    error: 8.0 %
    algorithm: [all-pairs, nvls, ring]
    batch: [1]
    collective: [all_gather, all_reduce, all_to_all, reduce_scatter]
    direction: [one-way]
    fft_length: [1024]
    gemm_n: [1024]
    hosts: [1]
    link_gbps: [400]
    mtu: [9000]
    overlap: [true]
    pairs: [1]
    payload_bytes: [512, 1024, 2048, 4096, 8192, 16384, 32768, 65536, 131072, 262144, 524288, 1048576, 2097152, 4194304, 8388608, 16777216, 33554432, 67108864, 134217728, 268435456, 536870912]
    placement: [split]
    rails: [1]
    ranks: [8]
    roce_op: [send]
    rx_queues: [1]
    target_gbps: [0]
    tx_queues: [1]
    workload: [none]
    workload_device: [gpu]
