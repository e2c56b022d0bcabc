# What receiving while computing gains, up to a GEMM so large that the GPU is the limit either way.
version: 1
platform: dgx-spark
link_gbps: 100
transport: roce
payload_bytes: 4MiB
workload: gemm
gemm_n: [512, 1024, 2048]
overlap: [true, false]
