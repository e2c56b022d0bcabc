# Written by `./bazelw run //scenarios:fit`. Change the priors, and not this file.
version: 1
description: "Eight A100s: Azure NDv4 and DGX A100, fitted to published measurements"
base: priors/ndv4
error:
  link: {value: 2.8 %, origin: fitted, source: infiniband-perftest.csv}
node:
  nvlink: {value: 1908 Gb/s, origin: fitted, uncertainty: 2.5 %, source: hgx-nccl.csv}
  nvlink_latency: {value: 781.4 ns, origin: fitted, uncertainty: 3.8 %, source: hgx-nccl.csv}
software:
  mscclpp:
    collective:
      launch_cost: {value: 3.386 us, origin: fitted, uncertainty: 25.0 %, source: ndv4-mscclpp.csv}
  nccl:
    collective:
      barrier_cost: {value: 2.82 us, origin: fitted, uncertainty: 14.8 %, source: hgx-nccl.csv}
      enqueue_channel_cost: {value: 0.2177 us, origin: fitted, uncertainty: 1.6 %, source: ndv4-nccl-one-thread.csv}
      enqueue_cost: {value: 4.37 us, origin: fitted, uncertainty: 0.4 %, source: ndv4-nccl-one-thread.csv}
      enqueue_peer_cost: {value: 0.8243 us, origin: fitted, uncertainty: 1.1 %, source: ndv4-nccl-one-thread.csv}
      ll128_cost: {value: 0.9759 us, origin: fitted, uncertainty: 32.4 %, source: hgx-nccl.csv}
      ll128_slowdown: {value: 1.709, origin: fitted, uncertainty: 4.7 %, source: hgx-nccl.csv}
      low_latency_slowdown: {value: 2.896, origin: fitted, uncertainty: 4.5 %, source: hgx-nccl.csv}
      proxy_latency: {value: 7.745 us, origin: fitted, uncertainty: 7.1 %, source: hgx-nccl-nodes.csv}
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
  - software: nccl
    transport: roce
    error: 8.4 %
    algorithm: [all-pairs, ring, tree]
    batch: [1]
    collective: [all_gather, all_reduce, all_to_all, broadcast, reduce_scatter]
    direction: [one-way]
    fft_length: [1024]
    gemm_n: [1024]
    hosts: [1, 2]
    link_gbps: [200]
    mtu: [9000]
    overlap: [true]
    pairs: [1]
    payload_bytes: [4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768, 65536, 131072, 262144, 524288, 1048576, 2097152, 4194304, 8388608, 16777216, 33554432, 67108864, 134217728, 268435456, 536870912, 1073741824, 2147483648, 4294967296, 8589934592]
    placement: [split]
    rails: [1]
    ranks: [8, 16]
    roce_op: [send]
    rx_queues: [1]
    target_gbps: [0]
    tx_queues: [1]
    workload: [none]
    workload_device: [gpu]
  - software: mscclpp
    transport: roce
    error: 6.4 %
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
