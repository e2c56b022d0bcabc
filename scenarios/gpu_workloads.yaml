# DAQIRI's GPU table: each transport at its native size, alone and feeding an FFT or a GEMM.
version: 1
platform: dgx-spark
software: daqiri
link_gbps: 100
cells:
  - transport: dpdk
    payload_bytes: 8000
    batch: 10240
    workload: [none, fft, gemm]
  - transport: roce
    payload_bytes: 8MB
    workload: [none, fft, gemm]
