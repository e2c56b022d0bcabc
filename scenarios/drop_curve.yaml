# Delivered rate and loss as the offered rate rises; 0 is unpaced.
version: 1
platform: dgx-spark
software: daqiri
link_gbps: 100
transport: dpdk
payload_bytes: 8000
batch: 10240
target_gbps: [1, 5, 10, 25, 50, 75, 100, 0]
