# One cell: DAQIRI's DPDK benchmark at its native packet size.
version: 1
platform: dgx-spark
software: daqiri
link_gbps: 100
transport: dpdk
payload_bytes: 8000
batch: 10240
