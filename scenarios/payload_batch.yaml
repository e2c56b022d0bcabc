# Where DPDK turns from packet-bound to wire-bound.
version: 1
platform: dgx-spark
software: daqiri
link_gbps: 100
transport: dpdk
payload_bytes: [64, 256, 1024, 4096, 8000]
batch: [256, 1024, 4096, 10240]
