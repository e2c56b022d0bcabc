# The drop curve at every packet size; 0 is unpaced.
version: 1
platform: dgx-spark
software: daqiri
link_gbps: 100
transport: dpdk
batch: 10240
payload_bytes: [64, 256, 1024, 4096, 8000]
target_gbps: [1, 5, 10, 25, 50, 75, 100, 0]
