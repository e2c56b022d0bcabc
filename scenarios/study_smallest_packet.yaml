# The smallest packet that a DPDK pipeline carries to the GPU without loss, on a 100 Gb/s cable.
version: 1
platform: dgx-spark
software: daqiri
transport: dpdk
link_gbps: 100
rx_queues: [1, 2]
cells:
  - workload: fft
    payload_bytes: [64, 256, 512, 640, 1024]
  - workload: gemm
    payload_bytes: [1024, 4096, 4608, 5120, 8000]
